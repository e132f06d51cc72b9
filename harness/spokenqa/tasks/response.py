"""All that came back from a system for one item."""

import msgspec

from spokenqa.common.failure import Failure
from spokenqa_metrics.answers import Answer


class Candidate(msgspec.Struct, frozen=True, gc=False):
    """What a system would answer if it had to, and how much it would rather not."""

    answer: Answer
    no_answer: float


class Response(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True, gc=False):
    """A reply, an answer or a failure. Runs store it, so a field's name and meaning must not change."""

    reply: str | None = None
    """A generator's or a recogniser's text, as it came."""
    answer: Answer | None = None
    """An answer that the system gave as such, which needs no reading."""
    candidate: Candidate | None = None
    audio: bytes | None = None
    """A spoken reply as it came. A run moves it into a file before it saves the response."""
    audio_file: str | None = None
    """The name of that file, in the folder of audio beside the run's output."""
    transcribed: bool = False
    """Whether `reply` is what a recogniser heard in that audio."""
    cut: bool = False
    """Whether the reply was stopped before the model had ended it."""
    prompt_cut: bool = False
    """Whether the item was shortened to fit the model."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float | None = None
    """How long the reply took, without our own queue and the waits between tries."""
    concurrency: int | None = None
    """How many requests were in flight when this one was sent, itself included."""
    model: str | None = None
    """The model that the server says answered, if that is not the one that was named."""
    failure: Failure | None = None


def failed(reason: str, detail: str = "", *, passing: bool = True) -> Response:
    return Response(failure=Failure(reason, detail, passing=passing))
