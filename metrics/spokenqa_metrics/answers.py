"""What an answer is: zero or more spans, each given as text, as offsets or as a count of unplaced words."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Offsets(NamedTuple):
    """Characters of the context, end exclusive."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Unplaced:
    """Stands for text of this many words that is nowhere in the context."""

    words: int
    text: str = field(default="", compare=False)
    """Where it is still known. It is shown, and never stored or scored."""


Span = str | Offsets | Unplaced
Answer = tuple[Span, ...]
"""The empty tuple is "no answer"."""


def span_text(context: str, span: Span) -> str:
    if isinstance(span, Offsets):
        return context[span.start : span.end]
    return span if isinstance(span, str) else span.text or f"[{span.words} unplaced words]"


def answer_text(context: str, answer: Answer) -> str:
    return " ".join([span_text(context, span) for span in answer])


def locate(context: str, answer: Answer) -> Answer:
    """The same answer, with offsets for each text that the context holds verbatim."""
    return tuple(
        Offsets(at, at + len(span)) if isinstance(span, str) and (at := context.find(span)) >= 0 else span
        for span in answer
    )
