"""A sheet as CSV and as LaTeX. Rows stay apart, so that a page can offer just those that it shows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spokenqa_leaderboard.sheets import Cell, Column, Row, Sheet
from spokenqa_metrics.formatting import csv_line, latex, latex_header
from spokenqa_metrics.portable_latex import portable

_ROWS_A_BLOCK = 14
"""A block of this many rows fits on a page, even where their names wrap."""
_LONGEST_NAME, _LONGEST_NOTES = 22, 34
"""More characters than these are wrapped."""


class Lines(NamedTuple):
    head: str
    rows: list[str]
    foot: str = ""
    rows_a_block: int = 0
    divider: str = ""
    """What ends one block of rows and starts the next, if they come in blocks."""

    def __str__(self) -> str:
        parts = [self.head]
        for i, row in enumerate(self.rows):
            if self.rows_a_block and i and i % self.rows_a_block == 0:
                parts.append(self.divider)
            parts.append(row)
        return "".join([*parts, self.foot])


def _heading(column: Column) -> str:
    return f"{column.group} {column.title}".strip()


def _notes(row: Row) -> list[str]:
    return [text for text in (*(tag for tag, _ in row.tags), row.note) if text]


def _provenance(row: Row) -> list[str]:
    notes = []
    if row.source:
        notes.append(f"Table {row.source} of the paper")
    if row.footnote:
        notes.append(f"† {row.footnote}")
    return notes


def records(sheet: Sheet) -> list[dict[str, Any]]:
    """A column that has ranges is followed by their two ends."""
    ranged = {key for row in sheet.rows for key, cell in row.cells.items() if cell.range}

    def figures(row: Row, column: Column) -> dict[str, float | None]:
        cell, name = row.cells.get(column.key, Cell()), _heading(column)
        low, high = cell.range or (None, None)
        found = {name: cell.value} | ({f"{name} low": low, f"{name} high": high} if column.key in ranged else {})
        return {name: value and round(value, 6) for name, value in found.items()}

    return [
        {
            "System": row.name,
            "Notes": "; ".join([*_notes(row), *_provenance(row)]),
            **{name: value for column in sheet.columns for name, value in figures(row, column).items()},
            "Signatures": " ".join(row.signatures),
        }
        for row in sheet.rows
    ]


def as_csv(sheet: Sheet) -> Lines:
    rows = records(sheet)
    return Lines(csv_line(rows[0] if rows else ["System"]), [csv_line(row.values()) for row in rows])


def _latex_name(row: Row) -> str:
    notes = ", ".join(_notes(row))
    if len(row.name) <= _LONGEST_NAME and len(notes) <= _LONGEST_NOTES:
        return _stacked(row.name, notes, "l")
    return rf"\parbox[t]{{11.5em}}{{\raggedright {latex(row.name)}\strut\par\tiny {latex(notes)}\strut\par}}"


def _stacked(text: str, small: str, align: str) -> str:
    if not small:
        return latex(text)
    return rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}{latex(text)} \\[-3pt] \tiny {latex(small)}\end{{tabular}}"


def _latex_row(row: Row, sheet: Sheet) -> str:
    written = [_latex_name(row)]
    for column in sheet.columns:
        cell = row.cells.get(column.key, Cell())
        small = cell.small
        if "−" not in small:  # A dash is narrower than "to", but beside a minus sign it would confuse.
            small = small.replace(" to ", "–")
        written.append(_stacked(cell.text, small, "r"))
    return portable(" & ".join(written)) + " \\\\\n"


def _block_start(sheet: Sheet, title: str) -> str:
    headings = [heading for heading, _ in sheet.groups if heading]
    if len(headings) == 1:  # A lone heading gets no row of its own.
        title = f"{title}: {headings[0]}"
    lines = [
        r"\par\noindent\begin{minipage}{\linewidth}\footnotesize\setlength\tabcolsep{2.5pt}",
        rf"\textbf{{{latex(title)}}}\par\smallskip",
        rf"\sbox0{{\begin{{tabular}}{{l{'r' * len(sheet.columns)}}}",
        r"\toprule",
        *latex_header([("", 1), *sheet.groups], ["System", *(column.title for column in sheet.columns)]),
        "\\midrule\n",
    ]
    return portable("\n".join(lines))


def _block_end(notes: Sequence[str]) -> str:
    lines = [
        r"\bottomrule",
        r"\end{tabular}}%",
        r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0",
        *(rf"\par\smallskip{{\scriptsize {latex(note)}\par}}" for note in notes),
        "\\end{minipage}\\par\\medskip\n",
    ]
    return portable("\n".join(lines))


def as_latex(sheet: Sheet) -> Lines:
    """A titled table, in blocks that a page can break between. With graphicx, one that is too wide is scaled down."""
    signatures = dict.fromkeys(signature for row in sheet.rows for signature in row.signatures)
    comments = [sheet.title, r"Needs \usepackage{booktabs,graphicx}.", *signatures]
    notes = [f"† {note}" for note in sheet.footnotes]
    if any(cell.range for row in sheet.rows for cell in row.cells.values()):
        notes.insert(0, "Small figures are 95% ranges.")
    return Lines(
        head="".join(f"% {' '.join(line.split())}\n" for line in comments) + _block_start(sheet, sheet.title),
        rows=[_latex_row(row, sheet) for row in sheet.rows],
        foot=_block_end(notes),
        rows_a_block=_ROWS_A_BLOCK,
        divider=_block_end([]) + _block_start(sheet, f"{sheet.title}, continued"),
    )
