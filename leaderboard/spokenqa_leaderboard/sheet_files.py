"""A sheet as CSV and as LaTeX. Rows stay apart, so that a page can offer just those that it shows."""

from typing import Any, NamedTuple

from spokenqa_leaderboard.sheets import Cell, Column, Row, Sheet
from spokenqa_metrics.formatting import csv_line, latex, latex_header


class Lines(NamedTuple):
    head: str
    rows: list[str]
    foot: str = ""

    def __str__(self) -> str:
        return "".join([self.head, *self.rows, self.foot])


def _heading(column: Column) -> str:
    return f"{column.group} {column.title}".strip()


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
            "Notes": "; ".join(filter(None, [*(text for text, _ in row.tags), row.note])),
            **{name: value for column in sheet.columns for name, value in figures(row, column).items()},
            "Signatures": " ".join(row.signatures),
        }
        for row in sheet.rows
    ]


def as_csv(sheet: Sheet) -> Lines:
    rows = records(sheet)
    return Lines(csv_line(rows[0] if rows else ["System"]), [csv_line(row.values()) for row in rows])


def _stacked(text: str, small: str, align: str) -> str:
    small = rf" \\[-3pt] \tiny {latex(small)}" if small else ""
    return rf"\begin{{tabular}}[t]{{@{{}}{align}@{{}}}}{text}{small}\end{{tabular}}" if small else text


def _latex_row(row: Row, sheet: Sheet) -> str:
    notes = ", ".join(filter(None, [*(text for text, _ in row.tags), row.note]))
    cells = [row.cells.get(column.key, Cell()) for column in sheet.columns]
    written = [_stacked(latex(row.name), notes, "l"), *(_stacked(latex(c.text), c.small, "r") for c in cells)]
    return " & ".join(written) + " \\\\\n"


def as_latex(sheet: Sheet) -> Lines:
    signatures = dict.fromkeys(signature for row in sheet.rows for signature in row.signatures)
    comments = [
        sheet.title,
        r"Needs \usepackage{booktabs}. Small figures are 95% ranges.",
        *signatures,
        *sheet.footnotes,
    ]
    head = [
        *(f"% {' '.join(line.split())}" for line in comments),
        rf"{{\footnotesize\setlength\tabcolsep{{3pt}}\begin{{tabular}}{{l{'r' * len(sheet.columns)}}}",
        r"\toprule",
        *latex_header([("", 1), *sheet.groups], ["System", *(column.title for column in sheet.columns)]),
        "\\midrule\n",
    ]
    return Lines("\n".join(head), [_latex_row(row, sheet) for row in sheet.rows], "\\bottomrule\n\\end{tabular}}\n")
