"""All that came back from a system for one item."""

import msgspec

from spokenqa.common.failure import Failure
from spokenqa_metrics.answers import Answer


class Candidate(msgspec.Struct, frozen=True, gc=False):
    """What a system would answer if it had to, and how much it would rather not."""

    answer: Answer
    no_answer: float


class Response(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    """It has a reply, an answer or a failure. Runs store it, so a field's name and meaning must not change."""

    reply: str | None = None
    """A generator's or a recogniser's text, as it came."""
    answer: Answer | None = None
    """An answer that the system gave as such, which needs no reading."""
    candidate: Candidate | None = None
    cut: bool = False
    """Whether the reply was stopped before the model had ended it."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    failure: Failure | None = None


def failed(reason: str, detail: str = "", *, passing: bool = True) -> Response:
    return Response(failure=Failure(reason, detail, passing=passing))
