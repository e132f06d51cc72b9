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
    """Those words, where they are still known. The text is shown, and never stored or scored."""


Span = str | Offsets | Unplaced
Answer = tuple[Span, ...]
"""The spans of an answer. The empty tuple is "no answer"."""


def span_text(context: str, span: Span) -> str:
    if isinstance(span, Offsets):
        return context[span.start : span.end]
    if isinstance(span, str):
        return span
    return span.text or f"[{span.words} unplaced words]"


def answer_text(context: str, answer: Answer) -> str:
    return " ".join([span_text(context, span) for span in answer])


def locate(context: str, answer: Answer) -> Answer:
    """The same answer, with offsets for each text that the context holds verbatim."""
    spans: list[Span] = []
    for span in answer:
        if isinstance(span, str) and (at := context.find(span)) >= 0:
            spans.append(Offsets(at, at + len(span)))
        else:
            spans.append(span)
    return tuple(spans)
