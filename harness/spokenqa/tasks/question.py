"""A question with its judges' answers."""

from collections.abc import Sequence
from typing import Any

import msgspec

from spokenqa.common.files import fingerprint
from spokenqa.conditions.item import Item
from spokenqa_metrics.answers import Answer, Offsets, span_text

GoldAnswer = tuple[Offsets | str, ...]


class Question(msgspec.Struct, gc=False):
    id: str
    question: str
    context: str
    group: str
    """The meeting or passage. Intervals treat these as the unit. It is empty if the file does not say."""
    judges: tuple[GoldAnswer, ...]
    labels: dict[str, str] = {}

    def item(self) -> Item:
        """The question as it is written, without its answers."""
        return Item(self.id, self.question, self.context)

    def hub_layout(self, answer: Answer) -> dict[str, Any]:
        starts = [span.start if isinstance(span, Offsets) else -1 for span in answer]
        return {"text": [span_text(self.context, span) for span in answer], "answer_start": starts}


def passage_of(context: str) -> str:
    """A passage's name, which is the same in every file that holds this passage."""
    return fingerprint(context.encode())[:12]


def gold_span(context: str, text: str, start: int) -> Offsets | str:
    """Offsets where they are right. Otherwise the text is placed as a prediction's would be."""
    return Offsets(start, start + len(text)) if start >= 0 and context.startswith(text, start) else text


def gold_answer(context: str, texts: Sequence[str], starts: Sequence[int]) -> GoldAnswer:
    return tuple([gold_span(context, text, start) for text, start in zip(texts, starts, strict=True) if text])
