"""Render a board. The result is a dict of files, and the same board always gives the same bytes."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spokenqa_leaderboard import charts, downloads, payloads, sheet_files, sheets
from spokenqa_leaderboard.example import worked_example
from spokenqa_leaderboard.model import Board, Table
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
    environment.globals |= {"score_scale": charts.score_scale, "scatter": charts.scatter, "blank": sheets.Cell()}
    return environment


def _render(template: str, **context: Any) -> bytes:
    return _environment().get_template(template).render(context).encode()


def _static(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def render_site(board: Board) -> dict[str, bytes]:
    files = {f"static/{path.name}": path.read_bytes() for path in sorted(_STATIC.iterdir())}
    if board.schema:
        files["submission.schema.json"] = board.schema

    def page(name: str, template: str, **context: Any) -> None:
        files[name] = _render(template, board=board, here=name, root="../" * name.count("/"), **context)

    page("index.html", "index.html")
    page("method.html", "method.html", example=worked_example(), bibtex=downloads.bibtex(board))
    page("compare.html", "compare.html")
    page("browse.html", "browse.html")
    data: dict[str, Any] = {"catalogue": payloads.catalogue(board.main_first)}
    shown: list[sheets.Sheet] = []
    for table in board.tables:
        views = sheets.views(table)
        page(f"{table.key}.html", "table.html", table=table, views=views)
        shown += [sheet for view in views for sheet in (view.entries, view.reported) if sheet]
        data |= payloads.table_payloads(table) if table.entries else ()
    for sheet in shown:
        data[f"sheets/{sheet.key}"] = kinds = {"csv": sheet_files.as_csv(sheet), "tex": sheet_files.as_latex(sheet)}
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


def render_report(table: Table) -> bytes:
    """One run on one page, with its styles, scripts and questions inside."""
    (track,) = table.tracks
    data = [("catalogue", payloads.catalogue([table])), *payloads.table_payloads(table)]
    code = [_static(f"{name}.js") for name in ("view", "systems", "question", "browse")]
    scripts = [_static("common.js"), *(payloads.script(name, value) for name, value in data), *code]
    return _render("report.html", table=table, track=track, run=track.runs[0], css=_static("site.css"), scripts=scripts)
