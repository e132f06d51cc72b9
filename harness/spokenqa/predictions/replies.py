"""From a reply to an answer. Local models, endpoints and files of replies all go through here."""

from collections.abc import Mapping

from spokenqa.benchmarks.gold import Gold
from spokenqa.inputs.answer_values import parse_answer
from spokenqa.inputs.completions import Reply
from spokenqa.tasks.task import Task
from spokenqa_metrics.answers import Answer
from spokenqa_metrics.replies import THOUGHT_CLOSES, THOUGHT_OPENS, after_reasoning, declines, undressed, unquoted
from spokenqa_metrics.words import folded_words


def answer_of(reply: Reply, context: str, task: Task) -> Answer | None:
    """None if the reply ends before its answer. It sees the context, and never the gold."""
    aloud = after_reasoning(reply.text)
    said = unquoted(aloud)
    # What stands in the context word for word is an answer, however much it looks like a label or a refusal.
    text = said if said in context else undressed(said)
    if not text and reply.cut and _goes_round(said):
        text = said  # More tokens would bring no answer.
    if not text:
        return None if reply.cut or (reply.text.strip() and not aloud) else ()
    if not parse_answer(text, context, task.answers.multi_span) or (declines(text) and not _spoken_in(context, text)):
        return ()
    return task.answers.quote(context, text)


def _goes_round(text: str) -> bool:
    words = text.split()
    return len(words) > 3 * len(set(words))


def _spoken_in(context: str, text: str) -> bool:
    """Someone in a meeting may well have said "I don't know"."""
    letters = "".join(folded_words(text))
    return len(letters) > 2 and letters in "".join(folded_words(context))


def answers_of(replies: Mapping[str, Reply], gold: Gold) -> dict[str, Answer]:
    """Replies that end before their answers are left out."""
    # Where the chat template opens the thought, only its end shows. A cut reply with no such end is all thought.
    opened = any(THOUGHT_CLOSES.search(text) and not THOUGHT_OPENS.search(text) for text, *_ in replies.values())
    answers = {
        key: answer_of(reply, gold.by_id[key].context, gold.task)
        for key, reply in replies.items()
        if not (opened and reply.cut and not THOUGHT_CLOSES.search(reply.text))
    }
    return {key: answer for key, answer in answers.items() if answer is not None}
