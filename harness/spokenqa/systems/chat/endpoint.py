"""A chat model behind any server that speaks OpenAI's API. The user names the server: there is no default."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from spokenqa.benchmarks.gold import Gold
from spokenqa.systems.chat.prompting import Prompt
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa.systems.server import Server
from spokenqa.systems.worker import Failure
from spokenqa.tasks.question import Question


class Endpoint:
    def __init__(self, request: Request, gold: Gold) -> None:
        request.settings.only("an endpoint", "max_answer_tokens")
        self.server, self.prompt, self.model = Server(request.server), Prompt(request, gold), request.system
        self.limit_field = "max_completion_tokens" if self.server.url.hostname == "api.openai.com" else "max_tokens"
        settings = replace(self.prompt.settings, endpoint=self.server.address)
        self.record = RunRecord(format=1, system=request.system, kind="endpoint", settings=settings)

    async def _ask(self, question: Question) -> str | Failure:
        messages = [{"role": "user", "content": self.prompt.fill(question.question, question.context)}]
        body = {
            "model": self.model,
            "messages": messages,
            "temperature": 0,
            self.limit_field: self.prompt.max_answer_tokens,
        }
        response = await self.server.post("chat/completions", json=body)
        if isinstance(response, Failure):
            return response
        if not response.is_success:
            return self.server.failure(response)
        try:
            text = response.json()["choices"][0]["message"]["content"]
        except (LookupError, TypeError, ValueError):
            return Failure("the reply is not a chat completion", passing=False)
        if not isinstance(text, str) or not text.strip():
            return Failure("empty reply", passing=False)
        return text.encode(errors="replace").decode()

    def work(self, items: Sequence[Question]) -> Iterator[Mapping[str, Any]]:
        # In a fixed order, questions that always fail could use up every run's patience before the rest are asked.
        return self.server.each(((item.id, item) for item in random.sample(items, len(items))), self._ask)
