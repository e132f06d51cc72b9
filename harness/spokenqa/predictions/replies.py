"""From the responses of a whole run or file to its answers."""

from collections.abc import Iterable, Mapping

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.failure import Failure
from spokenqa.tasks.response import Response
from spokenqa.tasks.task import CUT_OFF
from spokenqa_metrics.answers import Answer
from spokenqa_metrics.thoughts import THOUGHT_CLOSES, THOUGHT_OPENS


def answers_of(responses: Mapping[str, Response], gold: Gold) -> tuple[dict[str, Answer], dict[str, Failure]]:
    """The answers, and why each other response has none. `responses` must be all that the system gave."""
    starts_in_a_thought = _template_opens_thoughts(responses.values())
    answers, failures = {}, {}
    for key, response in responses.items():
        found: Answer | Failure
        if starts_in_a_thought and response.cut and not THOUGHT_CLOSES.search(response.reply or ""):
            found = CUT_OFF
        else:
            found = gold.task.answer(gold.by_id[key].item(), response)
        if isinstance(found, Failure):
            failures[key] = found
        else:
            answers[key] = found
    return answers, failures


def _template_opens_thoughts(responses: Iterable[Response]) -> bool:
    """Whether some reply ends a thought that it never began. A cut reply with no such end is then all thought."""
    replies = (response.reply for response in responses if response.reply)
    return any(THOUGHT_CLOSES.search(reply) and not THOUGHT_OPENS.search(reply) for reply in replies)
