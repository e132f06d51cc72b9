"""A system's predictions: what every system ends in, the one thing that the scorer takes, and how it is stored."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.input import AUDIO, Input
from spokenqa.common.errors import InputError, first_few
from spokenqa.inputs.answer_values import plain_answer
from spokenqa_metrics.answers import Answer

FORMAT = 1


class Candidate(NamedTuple):
    """What a system would answer if it had to, and how much it would rather not."""

    answer: Answer
    no_answer: float


class Header(msgspec.Struct, omit_defaults=True):
    """What a file that spokenqa wrote says about itself."""

    format: int
    benchmark: str
    split: str
    representation: str | None
    input: str
    clips: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-z]{1,16}$")] | None = None
    noise: float | None = None
    closed_book: bool = False
    replies: bool = False
    aligned: bool = False
    subset: list[str] | None = None
    shard: Annotated[str, msgspec.Meta(pattern=r"^[1-9][0-9]{0,3}/[1-9][0-9]{0,3}$")] | None = None
    transcripts: dict[str, str] | None = None


@dataclass(frozen=True)
class Predictions:
    gold: Gold
    answers: Mapping[str, Answer]
    input: Input
    name: str = "the predictions"
    aligned: bool = False
    replies: bool = False
    """Whether the answers were taken out of a file of replies."""
    unfinished: int = 0
    """How many of those ended before their answers."""
    ignored: int = 0
    shard: str | None = None
    raw: Mapping[str, str] = field(default_factory=dict)
    """The replies that the answers came from."""
    candidates: Mapping[str, Candidate] = field(default_factory=dict)
    threshold: float | None = None
    tuned_on: str | None = None
    """A threshold that was applied afterwards, and the split that it was chosen on."""
    described: bool = False
    """Whether the file itself said what it answers."""

    @property
    def missing(self) -> list[str]:
        whole = len(self.answers) == len(self.gold.by_id)
        return [] if whole else [key for key in self.gold.by_id if key not in self.answers]

    def require_complete(self, remedy: str) -> None:
        if self.shard:
            raise InputError(f"{self.name} is shard {self.shard} of a run. Join the shards with: spokenqa merge")
        if missing := self.missing:
            total = len(self.gold.questions)
            if self.unfinished:
                remedy = f"{self.unfinished:,} replies end before their answers, or are failed requests. {remedy}"
            raise InputError(
                f"{self.name}: {len(missing):,} of the {total:,} questions of {self.gold} have no prediction: "
                f"{first_few(missing)}. {remedy}"
            )

    def with_input(self, name: str | None, closed_book: bool = False) -> "Predictions":
        """A file that does not say what its system was given takes the user's word."""
        if closed_book and not self.input.closed_book:
            if self.described:
                raise InputError(f"{self.name} says that its system was given the passage. Leave out --closed-book.")
            self.gold.require_closed_book()
            return replace(self, input=replace(self.input, closed_book=True)).with_input(name)
        if name in (None, self.input.name):
            return self
        if self.described or self.input.transcripts:
            raise InputError(f"{self.name} says that its input was {self.input.name}, not {name}.")
        if name != AUDIO:
            raise InputError(f"--input takes {AUDIO}. Each other input has a benchmark of its own.")
        self.gold.require_speech()
        return replace(self, input=self.input.heard())

    def with_no_answer_scores(self, scores: Mapping[str, float]) -> "Predictions":
        if lacking := [key for key in self.answers if key not in scores]:
            raise InputError(f"{len(lacking):,} answers of {self.name} have no no-answer score: {first_few(lacking)}.")
        return replace(self, candidates={key: Candidate(answer, scores[key]) for key, answer in self.answers.items()})

    def at_threshold(self, threshold: float, tuned_on: str | None = None) -> "Predictions":
        self.require_candidates()
        if not math.isfinite(threshold):
            raise InputError("--null-threshold takes a finite number.")
        answers = {key: answer if score <= threshold else () for key, (answer, score) in self.candidates.items()}
        return replace(self, answers=answers, threshold=threshold, tuned_on=tuned_on)

    def require_candidates(self) -> None:
        if not self.candidates:
            raise InputError(
                f"{self.name} has no no-answer scores. They come from the .spans.json beside a span model's run, a "
                "column no_answer_probability, or --no-answer-scores FILE."
            )

    def align(self) -> "Predictions":
        """Move loose quotes onto the transcript."""
        if (align := self.gold.task.answers.align) is None:
            raise InputError(f"--align is for meeting transcripts. {self.gold} compares answers as text.")
        aligned = {key: align(self.gold.by_id[key].context, answer) for key, answer in self.answers.items()}
        return replace(self, answers=aligned, aligned=True)

    def stored_for(self, target: Gold) -> "Predictions":
        """As an entry stores them, for the same questions in the target's representation."""
        answers = {
            key: target.task.answers.store(answer, self.gold.by_id[key].context, target.by_id[key].context)
            for key, answer in self.answers.items()
            if key in target.by_id
        }
        return replace(self, gold=target, answers=answers, ignored=0)

    def encode(self) -> bytes:
        """Our format, with one question to a line so that changes read well in git."""
        gold, heard = self.gold, self.input.transcripts
        header = Header(
            format=FORMAT,
            benchmark=gold.benchmark.name,
            split=gold.split,
            representation=gold.representation,
            input=self.input.name,
            clips=self.input.clips,
            noise=self.input.noise,
            closed_book=self.input.closed_book,
            replies=self.replies,
            aligned=self.aligned,
            subset=list(gold.by_id) if gold.whole else None,
            shard=self.shard,
        )
        tables = {"predictions": {key: plain_answer(self.answers[key]) for key in gold.by_id if key in self.answers}}
        if heard is not None:
            tables["transcripts"] = {key: heard[key] for key in gold.by_id if key in heard}
        body = b"".join(b',\n"%s":%s' % (name.encode(), encode_table(table)) for name, table in tables.items())
        return msgspec.json.encode(header)[:-1] + body + b"}\n"


def encode_table(table: Mapping[str, Any]) -> bytes:
    encode = msgspec.json.Encoder().encode
    return b"{\n" + b",\n".join([encode(key) + b":" + encode(value) for key, value in table.items()]) + b"\n}"
