"""Many results in one table: a row for each system, and a column for each benchmark and condition."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from spokenqa.conditions.source import OWN_TEXT, TYPED
from spokenqa.conditions.steps.closed_book import ClosedBook
from spokenqa.results.paired import PairedSystems, named_metric
from spokenqa.results.paper_table import marked_scores
from spokenqa.results.report import Grid, Report, Reported
from spokenqa.results.scored import Scored
from spokenqa_metrics.formatting import between, booktabs, code, figure, latex, to_csv, to_markdown, with_interval
from spokenqa_metrics.portable_latex import portable
from spokenqa_metrics.scorer import Metric
from spokenqa_metrics.scores import Estimate, Scores
from spokenqa_metrics.uncertainty import LEVEL

Mark = Literal["best", "tied"] | None

_SIGNS: dict[Mark, str] = {"best": "*", "tied": "†", None: ""}
_BEST = "is better than every other system in its column"
_TIED = "marks those that lead a column and cannot be told apart"
_METHOD = f"Brackets hold 95% intervals. Tests are paired, at p < {LEVEL} with Holm's correction in each column."


@dataclass(frozen=True)
class OverviewCell:
    estimate: Estimate
    mark: Mark
    """Whether the system beats all others in its column, or is one of several that lead it."""
    signatures: list[str]


@dataclass(frozen=True)
class OverviewColumn:
    benchmark: str
    condition: str
    metric: Metric
    questions: int
    cells: dict[str, OverviewCell]
    """By system."""

    @property
    def heading(self) -> str:
        return f"{self.benchmark}, {self.condition} ({self.metric.label})"


def column_key(result: Scored) -> tuple[str | None, ...]:
    """Equal for results that may be ranked together. Each system's own recogniser is part of that system."""
    gold, track = result.gold, result.condition.track
    return gold.key, gold.representation, gold.checksum, gold.subset_tag, result.protocol, str(track.signature())


class Overview(Reported):
    """Each system's score under each condition. A system's several results in one column are its seeds."""

    def __init__(self, results: Sequence[tuple[str, Scored]], metric: str | None = None) -> None:
        grouped: dict[tuple[str | None, ...], dict[str, list[Scored]]] = {}
        for system, result in results:
            grouped.setdefault(column_key(result), {}).setdefault(system, []).append(result)
        self.systems = list(dict.fromkeys(system for system, _ in results))
        self.columns = [_column(systems, metric) for systems in grouped.values()]

    def _header(self) -> tuple[str, list[str]]:
        """What all columns share, which is said once, and each column's own heading."""
        parts = [(column.benchmark, column.condition, column.metric.label) for column in self.columns]
        shared = [len(set(values)) == 1 for values in zip(*parts, strict=True)]
        shared[1] = False  # The condition always stands above its figures.
        title = ", ".join(part for part, is_shared in zip(parts[0], shared, strict=True) if is_shared)
        headings = [
            ", ".join(part for part, is_shared in zip(own, shared, strict=True) if not is_shared) for own in parts
        ]
        return title, _told_apart(headings)

    def _rows(
        self, name: Callable[[str], str], written: Callable[[OverviewCell], str], absent: str = "–"
    ) -> list[list[str]]:
        rows = []
        for system in self.systems:
            cells = [column.cells.get(system) for column in self.columns]
            rows.append([name(system), *(written(cell) if cell else absent for cell in cells)])
        return rows

    def _legend(self, best: str, tied: str) -> str:
        marks = {cell.mark for column in self.columns for cell in column.cells.values()}
        sentences = [_METHOD]
        if "best" in marks:
            sentences.append(f"{best} {_BEST}.")
        if "tied" in marks:
            sentences.append(f"{tied} {_TIED}.")
        return " ".join(sentences)

    @property
    def signatures(self) -> list[str]:
        cells = [cell for column in self.columns for cell in column.cells.values()]
        return list(dict.fromkeys(signature for cell in cells for signature in cell.signatures))

    def report(self) -> Report:
        title, headings = self._header()
        rows = self._rows(str, lambda cell: with_interval(*cell.estimate) + _SIGNS[cell.mark].ljust(1), absent="– ")
        return [title, Grid(["System", *headings], rows), "", self._legend("*", "†"), *self.signatures]

    def to_markdown(self) -> str:
        title, headings = self._header()
        table = to_markdown(["System", *map(code, headings)], self._rows(code, _markdown_cell))
        paragraphs = [self._legend("A bold score", "†"), *map(code, self.signatures)]
        if title:
            paragraphs[0] = f"{code(title)}. {paragraphs[0]}"
        return table + "".join(f"\n{paragraph}\n" for paragraph in paragraphs)

    def to_latex(self) -> str:
        """A table that shrinks to the page's width if it must. Each interval stands under its score."""
        title, headings = self._header()
        stacked = [r"\\".join(map(latex, heading.split(", "))) for heading in headings]
        header = " & ".join(["System", *(rf"\shortstack[r]{{{heading}}}" for heading in stacked)]) + r" \\"
        rows = self._rows(latex, _latex_cell, absent="--")
        caption = latex(". ".join(filter(None, [title, self._legend("A bold score", "†")])))
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}.",
            *(f"% {' '.join(signature.split())}" for signature in self.signatures),
            r"\begin{table}",
            r"\centering\small",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            booktabs("l" + "r" * len(headings), [header], [rows]).rstrip() + "}",
            rf"\caption{{{caption}}}",
            r"\end{table}",
        ]
        return portable("\n".join(lines)) + "\n"

    def to_csv(self) -> str:
        """Each column becomes four: the score, the two ends of its interval, and its mark."""
        header = ["system"]
        for heading in _told_apart([column.heading for column in self.columns]):
            header += [heading, f"{heading} low", f"{heading} high", f"{heading} mark"]
        rows = []
        for system in self.systems:
            row: list[object] = [system]
            for column in self.columns:
                if cell := column.cells.get(system):
                    row += [cell.estimate.mean, *(cell.estimate.ci or (None, None)), cell.mark]
                else:
                    row += [None] * 4
            rows.append(row)
        return to_csv(header, rows)

    def to_dict(self) -> dict[str, Any]:
        """What `table --json` prints."""
        columns = []
        for column in self.columns:
            scores = {
                system: {"score": cell.estimate.mean, "ci": cell.estimate.ci, "mark": cell.mark}
                | {"signature": cell.signatures[0]}
                for system, cell in column.cells.items()
            }
            about = {"benchmark": column.benchmark, "condition": column.condition, "metric": column.metric.key}
            columns.append({**about, "questions": column.questions, "scores": scores})
        return {"systems": self.systems, "columns": columns}


def _column(systems: Mapping[str, list[Scored]], metric: str | None) -> OverviewColumn:
    first = next(iter(systems.values()))[0]
    gold, ranking = first.gold, first.scores.main
    if metric is not None:
        ranking = named_metric(metric, list(first.scores.values))
    marks = _marks(systems, ranking)
    cells = {}
    for system, seeds in systems.items():
        estimate = Scores.averaging([seed.scores for seed in seeds]).parts["All"].estimates[ranking]
        cells[system] = OverviewCell(estimate, marks.get(system), signatures=[seed.signature for seed in seeds])
    benchmark = gold.benchmark.dataset.title
    if len(gold.benchmark.splits) > 1:
        benchmark += f" {gold.split}"
    if gold.whole:
        benchmark += f" ({len(gold.questions):,} questions)"
    return OverviewColumn(benchmark, _label(first), ranking, questions=len(gold.questions), cells=cells)


def _label(result: Scored) -> str:
    """A condition's name. Where no question has a passage, it goes without saying that the book is closed."""
    track = result.condition.track
    if result.gold.is_closed_book:
        track = track.without(ClosedBook)
    if track.source.name == OWN_TEXT.name:
        track = replace(track, source=TYPED)
    return str(track)


def _marks(systems: Mapping[str, list[Scored]], metric: Metric) -> dict[str, Mark]:
    if len(systems) < 2:
        return {}
    scores = marked_scores(PairedSystems(systems, metric.key), list(systems), "All", metric)
    leaders = [system for system, score in scores if score.best or score.tied]
    if len(leaders) == 1:
        return {leaders[0]: "best"}
    return dict.fromkeys(leaders, "tied")


def _told_apart(headings: Sequence[str]) -> list[str]:
    """Columns that would have one heading, as two subsets of one size do, are numbered."""
    seen: Counter[str] = Counter()
    numbered = []
    for heading in headings:
        seen[heading] += 1
        numbered.append(heading if seen[heading] == 1 else f"{heading} ({seen[heading]})")
    return numbered


def _markdown_cell(cell: OverviewCell) -> str:
    if cell.mark == "best":
        return f"**{with_interval(*cell.estimate)}**"
    return with_interval(*cell.estimate) + _SIGNS[cell.mark]


def _latex_cell(cell: OverviewCell) -> str:
    score = figure(cell.estimate.mean)
    if cell.mark == "best":
        score = rf"\textbf{{{score}}}"
    if cell.mark == "tied":
        score += r"\rlap{$^\dagger$}"
    if not cell.estimate.ci:
        return score
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{score}\\{{\scriptsize({between(cell.estimate.ci)})}}\end{{tabular}}"
