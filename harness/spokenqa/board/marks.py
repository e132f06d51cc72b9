"""What a board needs of a stored prediction file. It is kept until the file, the gold or the code changes."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import spokenqa_metrics
from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.input import Input
from spokenqa.common.caching import cached, code_version
from spokenqa.common.files import file_checksum, fingerprint
from spokenqa.predictions.predictions import Predictions
from spokenqa.results.per_gold import answer_key
from spokenqa_metrics.answers import Answer
from spokenqa_metrics.scorer import Scorer
from spokenqa_metrics.scores import Scores

_CODE = (Path(__file__).parent.parent, Path(spokenqa_metrics.__file__).parent)
_SAMPLE = 600


class Marks(msgspec.Struct, frozen=True):
    rows: dict[str, bytes]
    """By protocol: the table that `AnswerKey.marks` gives."""
    sample: list[int]
    """A checksum of each sampled answer, to find copies by."""
    encoded: str
    """The checksum of the file as spokenqa would write it."""
    holds_text: bool
    input: Input
    replies: bool
    aligned: bool

    def scores(self, gold: Gold) -> dict[str, Scores]:
        tables = {name: np.frombuffer(rows).reshape(len(gold.questions), -1) for name, rows in self.rows.items()}
        return {protocol: answer_key(gold, protocol).scores(table) for protocol, table in tables.items()}


def sample(predictions: Predictions) -> list[tuple[Scorer[Any], Any]]:
    """Evenly spread answers as their scorers see them, so that reformatting does not hide a copy."""
    gold, answers = predictions.gold, predictions.answers
    pairs = list(zip(answer_key(gold, gold.task.protocol()).scorers, gold.by_id, strict=True))
    return [(scorer, scorer.form(answers[key])) for scorer, key in pairs[:: 1 + len(pairs) // _SAMPLE]]


def mark(predictions: Predictions) -> Marks:
    gold, task = predictions.gold, predictions.gold.task
    answers = [predictions.answers[key] for key in gold.by_id]
    protocols = dict.fromkeys([*task.reported_with(), *map(task.beside_people, task.reported_with())])
    return Marks(
        rows={protocol: answer_key(gold, protocol).marks(answers).tobytes() for protocol in protocols},
        sample=[zlib.crc32(scorer.spelled(form).encode()) for scorer, form in sample(predictions)],
        encoded=fingerprint(predictions.encode()),
        holds_text=any(str in map(type, answer) for answer in answers),
        input=predictions.input,
        replies=predictions.replies,
        aligned=predictions.aligned,
    )


class _Unread(Mapping[str, Answer]):
    """The answers to all of a split's questions. Their file is read when one is first asked for."""

    def __init__(self, gold: Gold, read: Callable[[], Predictions]) -> None:
        self.ids, self.read = gold.by_id, read

    @cached_property
    def answers(self) -> Mapping[str, Answer]:
        return self.read().answers

    def __getitem__(self, key: str) -> Answer:
        return self.answers[key]

    def __contains__(self, key: object) -> bool:
        return key in self.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)


def marked(path: Path, gold: Gold, listed: object, read: Callable[[], Predictions]) -> tuple[Predictions, Marks, bool]:
    """`read` refuses a faulty file, so only sound ones are kept. The last value says whether this one was new."""
    benchmark, new = gold.benchmark, False

    def make() -> Marks:
        nonlocal new
        new = True
        return mark(read())  # The answers are let go, or a large board would hold millions.

    name = fingerprint(path.parts[-3:])[:32]
    rules = [benchmark.dataset.open_text, bool(benchmark.card), listed]
    version = fingerprint([code_version(*_CODE), file_checksum(path), gold.checksum, rules])
    marks = cached(f"marks/{name}", version, Marks, make)
    blank = Predictions(gold, _Unread(gold, read), marks.input, name=f"{path.parent.name}/{path.name}", described=True)
    return replace(blank, replies=marks.replies, aligned=marks.aligned), marks, new
