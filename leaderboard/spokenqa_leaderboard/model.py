"""What the site is made from: entries, their scored runs, and the tracks in which runs are ranked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from spokenqa_leaderboard.dataset import Dataset
from spokenqa_leaderboard.reported import has_paper_rows
from spokenqa_leaderboard.shown import ReplyTimes, ShownAnswer, ShownQuestion
from spokenqa_metrics.differences import Difference, Rank, Ranking, paired_difference, rank_all
from spokenqa_metrics.error_costs import Cost, error_costs
from spokenqa_metrics.scorer import Metric
from spokenqa_metrics.scores import Scores, Slices, Summary
from spokenqa_metrics.transcription import ErrorRate

Label = Literal["reproduced", "submitted"]

_SMALLEST_SLICE = 30


@dataclass(frozen=True)
class Entry:
    slug: str
    name: str
    authors: str = ""
    date: str = ""
    description: str = ""
    training_data: str = ""
    links: Mapping[str, str] = field(default_factory=dict)
    model: str | None = None
    revision: str | None = None
    parameters: int | None = None
    baseline: bool = False
    trained_on: Sequence[str] = ()
    tuned_on: Sequence[str] = ()
    recipe: Sequence[str] = ()
    """The commands that train it."""


@dataclass(frozen=True, eq=False)
class Run:
    """One entry's predictions on one track, scored."""

    entry: Entry
    label: Label
    scores: Mapping[str, Scores]
    """By protocol, with the ranking one first."""
    signatures: Mapping[str, str]
    slices: Slices
    beside_people: Mapping[str, Scores] = field(default_factory=dict)
    """By further protocols, which put it on the judges' footing."""
    abstained: float = 0
    error_kinds: Sequence[set[str]] | None = None
    trained: bool = False
    tuned: bool = False
    commands: Sequence[str] = ()
    needs_clone: bool = False
    """Whether the commands work only in a clone of the board, which they do not make themselves."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """Settings and provenance, as they are to be shown."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    downloads: Mapping[str, bytes] = field(default_factory=dict)
    recogniser: str | None = None
    wer: ErrorRate | None = None
    answers: Sequence[ShownAnswer] | None = None
    """For the question browser, where the track's text is published."""
    latency: ReplyTimes | None = None
    is_human: bool = False
    """Whether these are the judges' scores against each other."""

    @property
    def main(self) -> Scores:
        return next(iter(self.scores.values()))

    @property
    def overall(self) -> Summary:
        return self.main.parts["All"]

    @cached_property
    def by_slice(self) -> dict[str, dict[str, Summary]]:
        return self.main.by_slice(self.slices)

    @cached_property
    def weakest(self) -> tuple[str, str, Summary] | None:
        """The slice with the lowest score, among those large enough to mean something."""
        slices = []
        for name, values in {"answer": self.main.parts, **self.by_slice}.items():
            for value, summary in values.items():
                if _SMALLEST_SLICE <= summary.total < self.overall.total:
                    slices.append((name, value, summary))
        return min(slices, key=lambda found: found[2].estimates[self.main.main].mean or 0, default=None)


@dataclass(frozen=True, eq=False)
class Track:
    """One benchmark, split and input. Runs are ranked only against runs of the same track."""

    key: str
    benchmark: str
    input: str
    name: str
    """What tells it from the other tracks of its table."""
    title: str
    runs: Sequence[Run]
    human: Mapping[str, Scores]
    slices: Slices
    gold: str
    """Tracks with the same value here have the same answers, so their runs can be compared."""
    people: Mapping[str, str] = field(default_factory=dict)
    """For each protocol, the one that sets systems beside the judges. Empty where there is no such comparison."""
    items: Sequence[ShownQuestion] | None = None
    withheld: bool = False
    """Whether its questions have a passage that its systems were not given."""
    _rankings: dict[tuple[str, Metric], Ranking] = field(default_factory=dict, init=False)

    @property
    def choice(self) -> str:
        """What tells it from every other track of the same questions."""
        if self.withheld:
            return f"{self.name}-closed-book"
        return self.name

    @property
    def full_title(self) -> str:
        if self.withheld:
            return f"{self.title}, closed book"
        return self.title

    @property
    def phrase(self) -> str:
        """Its title inside a sentence."""
        return self.title[:1].lower() + self.title[1:]

    @property
    def own_audio(self) -> bool:
        return self.input == "audio"

    def ranking(self, protocol: str | None = None, metric: Metric | None = None) -> Ranking:
        """A run that was trained on the split is not ranked."""
        human = self.human[protocol := protocol or self.protocol]
        if (key := (protocol, metric or human.main)) not in self._rankings:
            values = np.array([run.scores[protocol].values[key[1]] for run in self.ranked])
            self._rankings[key] = rank_all(values, human.groups)
        return self._rankings[key]

    @cached_property
    def ranked(self) -> dict[Run, int]:
        return {run: i for i, run in enumerate(run for run in self.runs if not run.trained)}

    @property
    def protocol(self) -> str:
        return next(iter(self.human))

    def ordered(self, protocol: str | None = None, metric: Metric | None = None) -> list[Run]:
        def key(run: Run) -> tuple[Any, ...]:
            scores = run.scores[protocol or self.protocol]
            return run.trained, -scores.values[metric or scores.main].mean(), run.entry.slug

        return sorted(self.runs, key=key)

    def rank(self, run: Run, protocol: str | None = None, metric: Metric | None = None) -> Rank | None:
        return None if run.trained else self.ranking(protocol, metric).ranks[self.ranked[run]]

    def run_of(self, entry: Entry) -> Run | None:
        return next((run for run in self.runs if run.entry.slug == entry.slug), None)

    def leader(self, label: Label | None = None) -> Run | None:
        return next((run for run in self.ordered() if not run.trained and label in (None, run.label)), None)


@dataclass(frozen=True, eq=False)
class Table:
    """One split of a data set: a page of the site. Several tracks stand side by side."""

    dataset: Dataset
    split: str
    key: str
    title: str
    variant: str
    """What tells it from the data set's other tables."""
    groups: str
    """What its questions come in."""
    turns: re.Pattern[str] | None
    """What marks a speaker, where its contexts are turns."""
    closed_book: bool
    ids: Sequence[str]
    tracks: Sequence[Track]
    headline: bool = False
    """Whether it is the table that its data set is known by."""
    public: bool = False
    """Whether anyone can download its answers, as opposed to those of a board's own benchmark."""

    @property
    def sample(self) -> Scores:
        return next(iter(self.tracks[0].human.values()))

    @property
    def inputs(self) -> bool:
        """Whether a result has to say which input it had."""
        return len(self.tracks) > 1 or self.tracks[0].input not in ("transcript", "own")

    @property
    def by_parts(self) -> bool:
        return len(self.tracks) == 1 and not self.sample.answerable.all()

    @property
    def usual_first(self) -> list[Track]:
        """The last released input is the one that a data set is known by."""
        return sorted(self.tracks, key=lambda track: (track.own_audio, -self.tracks.index(track)))

    @property
    def typed(self) -> Track | None:
        return next((track for track in self.tracks if track.input == "typed"), None)

    @property
    def spoken(self) -> Track | None:
        return next((track for track in self.usual_first if track.input.endswith("-transcripts")), None)

    def rows(self, protocol: str, metric: Metric) -> list[tuple[Entry, dict[Track, Run]]]:
        """Each entry with its runs, best first by the most usual track that it is in."""
        rows: dict[str, tuple[Entry, dict[Track, Run]]] = {}
        for track in self.usual_first:
            for run in track.ordered(protocol, metric):
                rows.setdefault(run.entry.slug, (run.entry, {}))[1][track] = run
        return list(rows.values())

    def drop(self, entry: Entry, metric: Metric) -> Difference | None:
        """Typed minus spoken."""
        if not (self.typed and self.spoken and self.typed.gold == self.spoken.gold):
            return None
        typed, spoken = self.typed.run_of(entry), self.spoken.run_of(entry)
        if typed is None or spoken is None:
            return None
        return paired_difference(typed.main.values[metric], spoken.main.values[metric], self.sample.groups)

    def error_costs(self, run: Run) -> dict[str, Cost]:
        """Against the same entry's typed run. Empty if it has none."""
        typed = self.typed and self.typed.run_of(run.entry)
        if not (typed and run.error_kinds):
            return {}
        return error_costs(typed.main.ranking - run.main.ranking, run.error_kinds, self.sample.groups)


@dataclass(frozen=True)
class Board:
    tables: Sequence[Table]
    commit: str | None = None
    url: str | None = None
    """Where the site will be published. Badges and citations link to it."""
    repository: str | None = None
    schema: bytes | None = None

    @property
    def main_first(self) -> list[Table]:
        """The tables in the order of menus. The benchmarks whose papers the board follows lead."""

        def place(table: Table) -> tuple[bool, ...]:
            return table.dataset.secondary, not table.headline, not has_paper_rows(table.dataset.key)

        return sorted(self.tables, key=place)

    @property
    def featured(self) -> list[Table]:
        """The tables of the menu and the home page. Secondary ones are there only if the board has no others."""
        headlines = [table for table in self.main_first if table.headline]
        return [table for table in headlines if not table.dataset.secondary] or headlines

    def paired_tracks(self, table: Table) -> list[Track]:
        """Every track that asks this table's questions, with the passage or without."""
        alike = [other for other in self.tables if (other.dataset, other.split) == (table.dataset, table.split)]
        return [track for other in alike for track in other.tracks]

    @property
    def private(self) -> list[Dataset]:
        """The data sets whose text it holds, though that may not be published."""
        held = (table.dataset for table in self.tables if table.tracks[0].items)
        return [dataset for dataset in dict.fromkeys(held) if not dataset.open_text]

    @cached_property
    def entries(self) -> dict[str, list[tuple[Table, Track, Run]]]:
        found: dict[str, list[tuple[Table, Track, Run]]] = {}
        for table in self.main_first:
            for track in table.usual_first:
                for run in track.runs:
                    found.setdefault(run.entry.slug, []).append((table, track, run))
        return dict(sorted(found.items()))

    @property
    def datasets(self) -> list[Dataset]:
        return list(dict.fromkeys(table.dataset for table in self.main_first))

    @property
    def invented(self) -> bool:
        return any(dataset.invented for dataset in self.datasets)
