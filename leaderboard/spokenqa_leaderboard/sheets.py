"""A table page's tables as data. The page, the CSV and the LaTeX are all made from these."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from spokenqa_leaderboard.charts import size, size_class
from spokenqa_leaderboard.model import Entry, Run, Table, Track
from spokenqa_leaderboard.reported import ReportedRow, reported_rows
from spokenqa_metrics.differences import Rank
from spokenqa_metrics.formatting import between, figure
from spokenqa_metrics.scorer import CORRECT, Metric
from spokenqa_metrics.scores import Scores
from spokenqa_metrics.uncertainty import Interval

_MOST_SCORE_COLUMNS = 6


class Cell(NamedTuple):
    value: float | None = None
    text: str = "–"
    range: Interval | None = None
    small: str = ""


class Column(NamedTuple):
    key: str
    title: str
    group: str = ""
    lead: bool = False
    ascending: bool = False


@dataclass(frozen=True)
class Row:
    name: str
    cells: Mapping[str, Cell]
    """By the column's key."""
    tags: Sequence[tuple[str, str]] = ()
    """Each with its style."""
    note: str = ""
    link: str | None = None
    slug: str | None = None
    filters: Mapping[str, str] = field(default_factory=dict)
    signatures: Sequence[str] = ()
    source: str = ""
    """The paper's table that it is copied from."""
    footnote: str = ""
    reference: bool = False
    fixed: bool = False
    """Whether it stays on top, however the rest is sorted."""


@dataclass(frozen=True)
class Sheet:
    key: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    footnotes: Sequence[str] = ()

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each run of columns under one heading, and its width."""
        return [(group, len(list(own))) for group, own in groupby(column.group for column in self.columns)]


@dataclass(frozen=True)
class View:
    """What a page shows at one time. Its ranks are by its own protocol and leading metric."""

    key: str
    title: str
    protocol: str
    lead: Metric
    entries: Sheet
    reported: Sheet | None


def _score(value: float | None, interval: Interval | None = None, digits: int = 1) -> Cell:
    return Cell(value, figure(value, digits), interval, between(interval))


def _rank(rank: Rank | None) -> Cell:
    return Cell(rank.place, str(rank.place), (rank.best, rank.worst), rank.range) if rank else Cell()


def _latency_columns(track: Track, group: str) -> Iterator[Column]:
    if any(run.latency for run in track.runs):
        yield Column(f"{track.name}-seconds", "Seconds", group, ascending=True)


def tags(run: Run) -> Iterator[tuple[str, str]]:
    yield run.label, run.label
    if run.trained or run.tuned:
        yield f"{'trained' if run.trained else 'tuned'} on this split", "warn"
    for verb, splits in (("trained", run.entry.trained_on), ("tuned", run.entry.tuned_on)):
        if splits and not (run.trained or run.tuned):
            yield f"{verb} on {', '.join(splits)}", ""
            break


class _Layout:
    """One input has All, HasAns and NoAns side by side. Otherwise the inputs stand side by side."""

    def __init__(self, table: Table, protocol: str, metrics: Sequence[Metric]) -> None:
        self.table, self.protocol, self.metrics = table, protocol, metrics
        self.lead = table.sample.main if table.sample.main in metrics else metrics[0]

    def scores(self, key: str, group: str) -> list[Column]:
        leads = key not in ("HasAns", "NoAns")
        return [Column(f"{key}-{m.key}", m.label, group, lead=leads and m == self.lead) for m in self.metrics]

    def columns(self) -> Iterator[Column]:
        if self.table.by_parts:
            yield Column("rank", "Rank", ascending=True)
            yield from (column for part in self.table.sample.parts for column in self.scores(part, part))
            yield Column("abstained", "Abstained")
            yield from _latency_columns(self.table.tracks[0], group="")
        else:
            for track in self.table.tracks:
                yield Column(f"{track.name}-rank", "Rank", track.title, ascending=True)
                yield from self.scores(track.name, track.title)
                yield from _latency_columns(track, group=track.title)
            if spoken := self.table.typed and self.table.spoken:
                yield Column("drop", f"{self.lead.label} drop", f"Typed − {spoken.phrase.removesuffix(' speech')}")
        if any(run.entry.parameters for track in self.table.tracks for run in track.runs):
            yield Column("size", "Size", ascending=True)

    def cells(self, track: Track, scores: Scores) -> dict[str, Cell]:
        parts = scores.parts if self.table.by_parts else {track.name: scores.parts["All"]}
        return {f"{key}-{m.key}": _score(*part.estimates[m]) for key, part in parts.items() for m in self.metrics}

    def recogniser_note(self, track: Track, run: Run) -> str:
        note = run.recogniser or "recogniser not stated"
        if run.wer:
            note += f", WER {figure(run.wer.wer_mean, 3)}"
        if sum(other.own_audio for other in self.table.tracks) > 1:
            return f"{track.title}: {note}"
        return note

    def entry_row(self, entry: Entry, runs: Mapping[Track, Run]) -> Row:
        cells = {"size": Cell(entry.parameters, size(entry.parameters))} if entry.parameters else {}
        for track, run in runs.items():
            cells |= self.cells(track, run.scores[self.protocol])
            cells["rank"] = cells[f"{track.name}-rank"] = _rank(track.rank(run, self.protocol, self.lead))
            cells["abstained"] = Cell(run.abstained, f"{run.abstained:.0f}%")
            if times := run.latency:
                small = f"p95 {figure(times.p95, 2)}, {times.concurrency} at once"
                cells[f"{track.name}-seconds"] = Cell(times.median, figure(times.median, 2), small=small)
        if drop := self.table.drop(entry, self.lead):
            cells["drop"] = _score(drop.mean, drop.ci)
        marks = {track: list(tags(run)) for track, run in runs.items()}
        shown = [
            (text if all((text, style) in other for other in marks.values()) else f"{track.title}: {text}", style)
            for track, own in marks.items()
            for text, style in own
        ]
        notes = [self.recogniser_note(track, run) for track, run in runs.items() if track.own_audio]
        return Row(
            entry.name,
            cells,
            tags=list(dict.fromkeys(shown)),
            note="baseline" if entry.baseline else "; ".join(notes),
            link=f"entries/{entry.slug}/index.html#{next(iter(runs)).key}",
            slug=entry.slug,
            filters={
                "label": ",".join(dict.fromkeys(run.label for run in runs.values())),
                "input": ",".join(track.name for track in runs),
                "size": size_class(entry.parameters),
                "by": entry.authors,
            },
            signatures=[run.signatures[self.protocol] for run in runs.values()],
            reference=entry.baseline,
        )

    def human_row(self) -> Iterator[Row]:
        """Beside passage systems, which take their best score over all the judges, it would look too low."""
        track = self.table.tracks[0]
        if track.people.get(self.protocol) == self.protocol:
            cells = self.cells(track, track.human[self.protocol])
            note = "each judge against the others"
            yield Row("Human", cells, note=note, link="method.html#people", reference=True, fixed=True)

    def reported_row(self, row: ReportedRow) -> Row:
        return Row(
            row.system + " †" * bool(row.footnote),
            {key: _score(value, digits=row.digits) for key, value in row.scores.items()}
            | {"table": Cell(row.table, row.source)},
            tags=[("reported", ""), *[("the paper's best", "best")] * row.best],
            note=row.about,
            source=row.source,
            footnote=row.footnote,
            filters={"label": "reported", "input": ",".join(row.groups), "size": size_class(None)},
        )

    def view(self, key: str, title: str) -> View:
        table = self.table
        name, about = f"{table.key}.{key}", f"{table.title}, {self.protocol} protocol"
        reported = [] if table.closed_book else reported_rows(table.dataset.key, table.split, self.protocol)
        groups = {key: group for row in reported for key, group in row.groups.items()}
        columns = [column for key, group in groups.items() for column in self.scores(key, group)]
        reported = [row for row in reported if any(column.key in row.scores for column in columns)]
        own_columns = list(self.columns())
        best = [replace(self.reported_row(row), reference=True, fixed=True) for row in reported if row.best][:1]
        best = [row for row in best if any(column.key in row.cells for column in own_columns)]
        rows = [*best, *self.human_row(), *(self.entry_row(*row) for row in table.rows(self.protocol, self.lead))]
        from_paper = Sheet(
            f"{name}.reported",
            f"{about}, as reported",
            [Column("table", "Table", ascending=True), *columns],
            list(map(self.reported_row, reported)),
            footnotes=[row.footnote for row in reported if row.footnote],
        )
        entries = Sheet(name, about, own_columns, rows, footnotes=[row.footnote for row in best if row.footnote])
        return View(key, title, self.protocol, self.lead, entries, from_paper if reported else None)


def views(table: Table) -> list[View]:
    """One for each protocol. With one protocol, Correct gets a view of its own where it would crowd the table."""
    metrics = list(table.sample.main_first if table.closed_book else table.sample.values)
    protocols = list(table.tracks[0].human)
    width = len(metrics) * (len(table.sample.parts) if table.by_parts else len(table.tracks))
    if len(protocols) > 1 or width <= _MOST_SCORE_COLUMNS or CORRECT not in metrics:
        return [_Layout(table, protocol, metrics).view(protocol, protocol) for protocol in protocols]
    sets = [[metric for metric in metrics if metric != CORRECT], [CORRECT]]
    layouts = [_Layout(table, protocols[0], own) for own in sorted(sets, key=lambda own: table.sample.main not in own)]
    return [layout.view(layout.lead.key, " and ".join(m.label for m in layout.metrics)) for layout in layouts]
