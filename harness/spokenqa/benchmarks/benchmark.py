"""A benchmark is a record that says where its questions are, and which task they belong to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from spokenqa.benchmarks.clips import Clips
from spokenqa.common.errors import InputError, unknown
from spokenqa.conditions.source import Source
from spokenqa.conditions.step import Step
from spokenqa.tasks.question import Question
from spokenqa.tasks.task import Task
from spokenqa_leaderboard.dataset import Dataset
from spokenqa_metrics.scorer import Scorer

OWN_PREFIX = "own-"


class SplitFile(NamedTuple):
    questions: list[Question]
    checksum: str
    revision: str | None = None
    """For data from the Hub, its name and the commit that was read."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Benchmark:
    name: str
    dataset: Dataset
    task: Task
    read: Callable[[str, str | None], SplitFile]
    """Reads the questions of a split in a representation."""
    source: Source
    """What the text of its questions is."""
    heard: bool = False
    """Whether systems hear the clips in `audio`, unless they say otherwise."""
    steps: tuple[Step, ...] = ()
    """What is done to every question, unless a system says otherwise."""
    language: str | None = "en"
    """The code of its questions' language, or None if nobody has said."""
    official_arithmetic: bool = True
    """Whether it is scored exactly as its paper's script scores, whatever that does to other scripts than Latin."""
    splits: Sequence[str] = ("dev",)
    """The evaluation splits, with the headline one last."""
    split_aliases: Mapping[str, str] = field(default_factory=dict)
    trainable: bool = False
    """Whether `read` also knows the split "train"."""
    has_passages: bool = True
    """Whether its questions come with passages. A card can say that they do not, so that nobody need fetch it."""
    representations: Mapping[str, str] = field(default_factory=dict)
    """Each accepted name, to its short name. The first is the default."""
    typed: Callable[[str, str | None], SplitFile] | None = None
    """Where `read` gives transcripts: reads the same questions as they were typed."""
    family: str | None = None
    """Names what other data sets also draw their questions from. Training on one of them is training on all."""
    at_hand: Callable[[], bool] = lambda: True
    """Says whether `read` can work, which it cannot if it needs the network on a machine set up to work without."""
    audio: Clips | None = None
    card: Path | None = None
    """A user's card that describes it."""
    published_wer: bool = False
    """Whether a paper gives the WER of the released transcripts, which is then worked out as the paper did."""
    cosines: Path | None = None
    """What `spokenqa similarity` writes for the released transcripts."""

    @property
    def is_bare_file(self) -> bool:
        """Whether it is a user's gold file that no card describes."""
        return self.name.startswith(OWN_PREFIX)

    @property
    def can_be_edited(self) -> bool:
        """Whether its questions are a user's, and so may differ from those that a stored run was asked."""
        return self.is_bare_file or self.card is not None

    @property
    def entries_may_quote(self) -> bool:
        """Whether a board's entries may hold its text. A board's own cards lie in its repository already."""
        return self.dataset.open_text or self.card is not None

    def scorer(self, protocol: str) -> type[Scorer[Any]]:
        scoring = self.task.scoring
        if self.official_arithmetic or scoring.for_own_data is None:
            return scoring.protocols[protocol]
        return scoring.for_own_data(self.language)[protocol]

    def split(self, name: str) -> str:
        """The evaluation split that a name or an alias stands for."""
        name = {"validation": "dev", **self.split_aliases}.get(name.lower(), name.lower())
        if name not in self.splits:
            raise unknown(f"split of {self.name}", name, self.splits)
        return name

    def representation(self, name: str | None) -> str | None:
        """The short name of a representation, or of the default one."""
        if name is None:
            return next(iter(self.representations.values()), None)
        if not self.representations:
            raise InputError(f"{self.name} has only one representation. Leave out --representation.")
        if name.lower() not in self.representations:
            raise unknown("representation", name, dict.fromkeys(self.representations.values()))
        return self.representations[name.lower()]
