"""What the site is made from: entries, their scored runs, and the tracks in which runs are ranked."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from spokenqa_metrics.answers import Answer
from spokenqa_metrics.differences import Rank, Ranking, rank_all
from spokenqa_metrics.scores import Scores, Slices, Summary
from spokenqa_metrics.transcription import ErrorRate

Label = Literal["reproduced", "submitted"]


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


@dataclass(frozen=True, eq=False)
class Run:
    """One entry's predictions on one track, scored."""

    entry: Entry
    label: Label
    scores: Mapping[str, Scores]
    """By protocol, with the ranking one first."""
    signatures: Mapping[str, str]
    slices: Slices
    trained: bool = False
    tuned: bool = False
    commands: Sequence[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    """Settings and provenance, as they are to be shown."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    downloads: Mapping[str, bytes] = field(default_factory=dict)
    recogniser: str | None = None
    wer: ErrorRate | None = None
    answers: Sequence[Answer | None] | None = None
    """For the question browser, where the track's text is published."""
    heard: Sequence[str] | None = None

    @property
    def main(self) -> Scores:
        return next(iter(self.scores.values()))

    @property
    def overall(self) -> Summary:
        return self.main.parts["All"]

    @cached_property
    def by_slice(self) -> dict[str, dict[str, Summary]]:
        return self.main.by_slice(self.slices)


@dataclass(frozen=True)
class Item:
    """A question, as the browser shows it."""

    id: str
    question: str
    typed: str | None
    context: str
    judges: Sequence[Answer]


@dataclass(frozen=True, eq=False)
class Track:
    """One benchmark, split and input. Runs are ranked only against runs of the same track."""

    key: str
    benchmark: str
    input: str
    title: str
    runs: Sequence[Run]
    human: Mapping[str, Scores]
    slices: Slices
    gold: str
    """Tracks with the same value here have the same answers, so their runs can be compared."""
    items: Sequence[Item] | None = None

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        """By protocol. A run that was trained on the split is not ranked."""
        return {
            protocol: rank_all(np.array([run.scores[protocol].ranking for run in self.ranked]), human.groups)
            for protocol, human in self.human.items()
            if self.ranked
        }

    @cached_property
    def ranked(self) -> dict[Run, int]:
        return {run: i for i, run in enumerate(run for run in self.runs if not run.trained)}

    @property
    def protocol(self) -> str:
        return next(iter(self.human))

    def ordered(self, protocol: str | None = None) -> list[Run]:
        def key(run: Run) -> tuple[Any, ...]:
            return run.trained, -run.scores[protocol or self.protocol].ranking.mean(), run.entry.slug

        return sorted(self.runs, key=key)

    def rank(self, run: Run, protocol: str | None = None) -> Rank | None:
        return None if run.trained else self.rankings[protocol or self.protocol].ranks[self.ranked[run]]

    def leader(self, label: Label | None = None) -> Run | None:
        return next((run for run in self.ordered() if not run.trained and label in (None, run.label)), None)


@dataclass(frozen=True)
class DataSet:
    key: str
    title: str
    about: str = ""
    credit: str = ""
    citation: str = ""
    open_text: bool = False
    """Whether its licence lets a site or a stored entry hold its text."""
    invented: bool = False
    caveat: str = ""
    secondary: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """One split of a data set: a page of the site. Several tracks stand side by side."""

    dataset: DataSet
    split: str
    key: str
    title: str
    variant: str
    """What tells it from the data set's other tables."""
    groups: str
    """What its questions come in."""
    turns: re.Pattern[str] | None
    """What marks a speaker, where its contexts are turns."""
    headline: bool
    closed_book: bool
    tracks: Sequence[Track]

    @property
    def sample(self) -> Scores:
        return next(iter(self.tracks[0].human.values()))

    @cached_property
    def rows(self) -> list[tuple[Entry, list[Run | None]]]:
        """Each entry's run in each track, best first by the last track that it is in."""
        order = [{run.entry.slug: run for run in track.ordered()} for track in self.tracks]
        released = sorted(range(len(order)), key=lambda i: self.tracks[i].input != "audio")
        entries = {slug: run.entry for i in reversed(released) for slug, run in order[i].items()}
        return [(entry, [runs.get(slug) for runs in order]) for slug, entry in entries.items()]


@dataclass(frozen=True)
class Board:
    tables: Sequence[Table]
    commit: str | None = None
    url: str | None = None
    """Where the site will be published. Badges and citations link to it."""
    repository: str | None = None
    schema: bytes | None = None

    @cached_property
    def entries(self) -> dict[str, list[tuple[Table, Track, Run]]]:
        found: dict[str, list[tuple[Table, Track, Run]]] = {}
        for table in self.tables:
            for track in table.tracks:
                for run in track.runs:
                    found.setdefault(run.entry.slug, []).append((table, track, run))
        return dict(sorted(found.items()))

    @property
    def datasets(self) -> list[DataSet]:
        return list(dict.fromkeys(table.dataset for table in self.tables))

    @property
    def invented(self) -> bool:
        return any(dataset.invented for dataset in self.datasets)
