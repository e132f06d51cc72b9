"""Render a board. The result is a dict of files, and the same board always gives the same bytes."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spokenqa_leaderboard import charts, costs, downloads, payloads, sheet_files, sheets
from spokenqa_leaderboard.example import worked_example
from spokenqa_leaderboard.glossary import terms
from spokenqa_leaderboard.model import Board, Table
from spokenqa_leaderboard.reported import has_paper_rows
from spokenqa_metrics import formatting

_STATIC = Path(__file__).with_name("static")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("spokenqa_leaderboard"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": formatting.figure,
        "between": formatting.between,
        "size": charts.size,
        "size_class": charts.size_class,
        "words": payloads.slice_title,
        "with_interval": lambda estimate: formatting.with_interval(*estimate),
        "tags": sheets.tags,
        "error_costs": lambda run, table: table.error_costs(run),
        "zip": zip,
    }
    environment.tests |= {"starts_with": str.startswith, "has_paper_rows": has_paper_rows}
    environment.globals |= {
        "score_scale": charts.score_scale,
        "scatter": charts.scatter,
        "blank": sheets.Cell(),
        "condition_costs": costs.condition_costs,
        "speech_cost": costs.speech_cost,
    }
    return environment


def _render(template: str, **context: Any) -> bytes:
    return _environment().get_template(template).render(context).encode()


def _static(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def _as_json(records: list[dict[str, Any]]) -> sheet_files.Lines:
    rows = [json.dumps(record) for record in records]
    return sheet_files.Lines("[\n", rows, "\n]\n", rows_a_block=1, divider=",\n")


def render_site(board: Board) -> dict[str, bytes]:
    files = {f"static/{path.name}": path.read_bytes() for path in sorted(_STATIC.iterdir())}
    if board.schema:
        files["submission.schema.json"] = board.schema

    def page(name: str, template: str, **context: Any) -> None:
        files[name] = _render(template, board=board, here=name, root="../" * name.count("/"), **context)

    page("index.html", "index.html")
    page("method.html", "method.html", example=worked_example(), terms=terms(board), bibtex=downloads.bibtex(board))
    page("compare.html", "compare.html")
    page("browse.html", "browse.html")
    data: dict[str, Any] = {"catalogue": payloads.catalogue(board)}
    shown: list[sheets.Sheet] = []
    for table in board.tables:
        views = sheets.views(table)
        page(f"{table.key}.html", "table.html", table=table, views=views)
        shown += [sheet for view in views for sheet in (view.entries, view.reported) if sheet]
        data |= payloads.table_payloads(table)
    for sheet in shown:
        records = sheet_files.records(sheet)
        kinds = {"csv": sheet_files.as_csv(sheet), "tex": sheet_files.as_latex(sheet), "json": _as_json(records)}
        data[f"sheets/{sheet.key}"] = kinds
        files |= {f"tables/{sheet.key}.{kind}": str(lines).encode() for kind, lines in kinds.items()}
    files |= {f"data/{name}.js": payloads.script(name, value).encode() for name, value in data.items()}
    files |= {name: text.encode() for name, text in downloads.board_files(board, shown).items()}
    for slug, runs in board.entries.items():
        url = board.url and f"{board.url.rstrip('/')}/entries/{slug}/"
        index = downloads.model_index(runs, url)
        page(
            f"entries/{slug}/index.html",
            "entry.html",
            entry=runs[0][2].entry,
            runs=runs,
            url=url,
            model_index=index,
            bibtex=downloads.entry_bibtex(board, runs[0][2].entry, url),
        )
        table, track, run = downloads.badge_run(runs)
        files[f"entries/{slug}/badge.svg"] = _render("badge.svg", table=table, track=track, run=run)
        files |= {f"entries/{slug}/{name}": data for _, _, run in runs for name, data in run.downloads.items()}
    return files


def render_report(
    table: Table, notices: Sequence[str] = (), comparison: str | None = None, opening: Sequence[str] = ()
) -> bytes:
    """One page with its styles, scripts and questions inside.

    It shows one run, or with `comparison` as HTML, several. `opening` has the slugs of the two that it starts with.
    """
    (listed,) = payloads.catalogue(Board([table]))
    data = [("catalogue", [listed | {"opening": opening}]), *payloads.table_payloads(table)]
    code = [_static(f"{name}.js") for name in ("view", "systems", "question", "browse")]
    scripts = [_static("common.js"), *(payloads.script(name, value) for name, value in data), *code]
    css = _static("site.css")
    return _render("report.html", table=table, notices=notices, comparison=comparison, css=css, scripts=scripts)
