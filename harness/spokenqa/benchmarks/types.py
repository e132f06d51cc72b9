"""What a benchmark is: a record that says how to load its questions, and a task that says how to score them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import msgspec

from spokenqa.errors import InputError, some, unknown
from spokenqa.files import fingerprint
from spokenqa_leaderboard.model import DataSet
from spokenqa_metrics.answers import Offsets
from spokenqa_metrics.judging import Scorer, is_answerable
from spokenqa_metrics.meeting import Corrected, Paper
from spokenqa_metrics.resampling import Resampler
from spokenqa_metrics.scores import Judge, Slices
from spokenqa_metrics.squad import Squad, SquadLeaveOneOut
from spokenqa_metrics.transcription import WordErrors

AUDIO = "audio"
"""The input of a system that made its own use of the audio."""


GoldAnswer = tuple[Offsets | str, ...]


class Question(msgspec.Struct, gc=False):
    id: str
    question: str
    context: str
    group: str
    """The meeting or passage. Intervals resample these."""
    judges: tuple[GoldAnswer, ...]
    labels: dict[str, str] = {}

    def asked(self) -> dict[str, str]:
        """What a system is given."""
        return {"id": self.id, "question": self.question, "context": self.context}


@dataclass(frozen=True, eq=False)
class Task:
    """A kind of question answering: its protocols (the default first) and how models read it by default."""

    name: str
    protocols: Mapping[str, type[Scorer[Any]]]
    groups: str
    max_answer_tokens: int
    all_windows: bool
    aliases: Mapping[str, str] = field(default_factory=dict)

    def protocol(self, name: str | None) -> str:
        name = self.aliases.get(name, name) if name else next(iter(self.protocols))
        if name not in self.protocols:
            raise unknown("protocol", name, self.protocols)
        return name


MEETING = Task("meeting", {"corrected": Corrected, "paper": Paper}, "meetings", 200, all_windows=False)
PASSAGE = Task(
    "passage",
    {"squad": Squad, "n-1": SquadLeaveOneOut},
    "passages",
    30,
    all_windows=True,
    aliases={"corrected": "squad", "paper": "squad"},  # The HeySQuAD paper uses SQuAD's metric unchanged.
)


Loaded = tuple[list[Question], str]
"""Questions, and a checksum of the data that they came from."""


@dataclass(frozen=True, eq=False)
class Benchmark:
    name: str
    dataset: DataSet
    """Benchmarks that share one ask the same questions, and stand side by side in one table."""
    task: Task
    read: Callable[[str, str | None], Loaded]
    """Takes a split and a representation."""
    input: str
    splits: Sequence[str] = ("dev",)
    """The evaluation splits, with the headline one last."""
    split_aliases: Mapping[str, str] = field(default_factory=dict)
    trainable: bool = False
    """Whether `read` also knows the split "train"."""
    representations: Mapping[str, str] = field(default_factory=dict)
    """Each accepted name, to its short name. The first is the default."""
    typed: Callable[["Gold"], list[str]] | None = None
    """Where questions are spoken: each question as it was typed."""
    slices: Callable[["Gold"], Slices] | None = None

    def split(self, name: str) -> str:
        name = {"validation": "dev", **self.split_aliases}.get(name.lower(), name.lower())
        if name not in self.splits:
            raise unknown(f"split of {self.name}", name, self.splits)
        return name

    def representation(self, name: str | None) -> str | None:
        if name is None:
            return next(iter(self.representations.values()), None)
        if not self.representations:
            raise InputError(f"{self.name} has only one representation. Leave out --representation.")
        if name.lower() not in self.representations:
            raise unknown("representation", name, dict.fromkeys(self.representations.values()))
        return self.representations[name.lower()]


@dataclass(frozen=True, eq=False)
class Gold:
    """One split of a benchmark, loaded."""

    benchmark: Benchmark
    split: str
    representation: str | None
    questions: list[Question]
    checksum: str
    whole: "Gold | None" = None
    """The full split, if this is a subset of it."""
    _judges: dict[str, Judge] = field(default_factory=dict, init=False, repr=False)

    def __str__(self) -> str:
        return f"{self.benchmark.name} {self.split}"

    @property
    def task(self) -> Task:
        return self.benchmark.task

    @cached_property
    def by_id(self) -> dict[str, Question]:
        return {question.id: question for question in self.questions}

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler([question.group for question in self.questions])

    @cached_property
    def has_unanswerable(self) -> bool:
        everything = (self.whole or self).questions
        return self.task is MEETING or not all(is_answerable(question.judges) for question in everything)

    @cached_property
    def slices(self) -> Slices:
        return self.benchmark.slices(self) if self.benchmark.slices else {}

    def slices_for(self, given: str) -> Slices:
        """Slices by the quality of the released transcripts say nothing of a system that did not read them."""
        return {k: v for k, v in self.slices.items() if given != AUDIO or k not in ("wer_band", "similarity")}

    @cached_property
    def word_errors(self) -> WordErrors:
        return WordErrors(self.typed, [question.question for question in self.questions])

    @cached_property
    def typed(self) -> list[str]:
        if not self.benchmark.typed:
            raise InputError(f"{self.benchmark.name} has no spoken questions. Use a HeySQuAD benchmark.")
        return self.benchmark.typed(self)

    @property
    def subset_tag(self) -> str | None:
        return f"{len(self.questions)}-{fingerprint(sorted(self.by_id))[:8]}" if self.whole else None

    def judge(self, protocol: str) -> Judge:
        if protocol not in self._judges:
            contexts, judges = [q.context for q in self.questions], [q.judges for q in self.questions]
            self._judges[protocol] = Judge(self.task.protocols[protocol], contexts, judges, self.resampler)
        return self._judges[protocol]

    def subset(self, ids: Collection[str]) -> "Gold":
        whole = self.whole or self
        if strangers := [key for key in ids if key not in whole.by_id]:
            raise InputError(f"Not questions of {self}: {some(strangers)}.")
        if not (wanted := set(ids)):
            raise InputError("The subset holds no questions.")
        if len(wanted) == len(whole.questions):
            return whole
        return replace(whole, questions=[q for q in whole.questions if q.id in wanted], whole=whole)
