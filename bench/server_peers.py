"""Other harnesses, at their defaults, against a chat server. Run it as: server_peers.py NAME URL QUESTIONS"""

import json
import os
import sys
from pathlib import Path


def inspect(url: str, rows: list[dict[str, str]]) -> None:
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser, ContentAudio, ContentText
    from inspect_ai.scorer import includes

    samples = []
    for row in rows:
        content: list[ContentText | ContentAudio] = [ContentText(text=f"{row['context']}\n{row.get('question', '')}")]
        if "audio" in row:
            content.append(ContentAudio(audio=row["audio"], format="wav"))
        samples.append(Sample([ChatMessageUser(content=content)], target="mauve"))
    os.environ.update(LOCAL_BASE_URL=url, LOCAL_API_KEY="none")
    (log,) = eval(Task(samples, scorer=includes()), model="openai-api/local/any", display="none")
    assert log.status == "success", log.error


def lm_eval(url: str, rows: list[dict[str, str]]) -> None:
    """Only its requests are made, which spares it the time of loading a task and of scoring."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.openai_completions import LocalChatCompletion

    model = LocalChatCompletion(base_url=f"{url}/chat/completions", model="any")
    chats = [[{"role": "user", "content": f"{row['context']}\n{row['question']}"}] for row in rows]
    prompts = map(model.apply_chat_template, chats)
    model.generate_until([Instance("generate_until", {}, (prompt, {"until": []}), 0) for prompt in prompts])


if __name__ == "__main__":
    name, url, questions = sys.argv[1:]
    globals()[name](url, [json.loads(line) for line in Path(questions).read_text().splitlines()])
