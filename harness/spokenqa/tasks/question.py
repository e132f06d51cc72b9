"""A question with its judges' answers."""

from collections.abc import Sequence
from typing import Any

import msgspec

from spokenqa.common.files import fingerprint
from spokenqa.conditions.item import Item
from spokenqa_metrics.answers import Answer, Offsets, span_text

GoldAnswer = tuple[Offsets | str, ...]


class Options(msgspec.Struct, frozen=True, gc=False):
    """The options of a multiple-choice question, from A onwards. An empty one is a letter that is left out."""

    texts: tuple[str, ...]
    stem: str | None = None
    """Where the question's own text lists them: what it asks before that."""


class Question(msgspec.Struct, gc=False):
    id: str
    question: str
    context: str
    group: str
    """The meeting or passage. Intervals treat these as the unit. It is empty if the file does not say."""
    judges: tuple[GoldAnswer, ...]
    labels: dict[str, str] = {}
    options: Options | msgspec.UnsetType = msgspec.UNSET
    """Unset for other kinds of question, which keeps it out of their checksums."""

    @property
    def choices(self) -> tuple[str, ...]:
        """The text of each option, wherever the file has it."""
        if self.options is msgspec.UNSET:
            return ()
        return self.options.texts

    def item(self) -> Item:
        """The question as it is written, without its answers. Options that its text lists are not given again."""
        if self.options is not msgspec.UNSET and self.options.stem is None:
            return Item(self.id, self.question, self.context, choices=self.choices)
        return Item(self.id, self.question, self.context)

    def hub_layout(self, answer: Answer) -> dict[str, Any]:
        starts = [span.start if isinstance(span, Offsets) else -1 for span in answer]
        return {"text": [span_text(self.context, span) for span in answer], "answer_start": starts}


def passage_of(context: str) -> str:
    """A passage's name, which is the same in every file that holds this passage."""
    return fingerprint(context.encode())[:12]


def gold_span(context: str, text: str, start: int) -> Offsets | str:
    """A gold answer as offsets, where those are right. Otherwise it is text, which is placed as a prediction's is."""
    if start >= 0 and context.startswith(text, start):
        return Offsets(start, start + len(text))
    return text


def gold_answer(context: str, texts: Sequence[str], starts: Sequence[int]) -> GoldAnswer:
    return tuple([gold_span(context, text, start) for text, start in zip(texts, starts, strict=True) if text])
