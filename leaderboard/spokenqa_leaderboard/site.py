"""Render a board. The result is a dict of files, and the same board always gives the same bytes."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from spokenqa_leaderboard import charts, downloads, payloads
from spokenqa_leaderboard.example import worked_example
from spokenqa_leaderboard.model import Board, Table
from spokenqa_leaderboard.reported import reported_rows
from spokenqa_metrics import formatting
from spokenqa_metrics.differences import paired_difference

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
        "log10": math.log10,
        "words": lambda name: name.replace("wer_", "WER_").replace("yes_no", "yes/no").replace("_", " "),
    }
    environment.globals |= {
        "score_scale": charts.score_scale,
        "size_scale": charts.size_scale,
        "paired_difference": paired_difference,
    }
    return environment


def _render(template: str, **context: Any) -> bytes:
    return _environment().get_template(template).render(context).encode()


def _static(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def render_site(board: Board) -> dict[str, bytes]:
    files = {f"static/{path.name}": path.read_bytes() for path in sorted(_STATIC.iterdir())}
    files |= {name: text.encode() for name, text in downloads.board_files(board).items()}
    if board.schema:
        files["submission.schema.json"] = board.schema

    def page(name: str, template: str, **context: Any) -> None:
        files[name] = _render(template, board=board, here=name, root="../" * name.count("/"), **context)

    page("index.html", "index.html")
    page("method.html", "method.html", example=worked_example(), bibtex=downloads.bibtex(board))
    page("compare.html", "compare.html")
    page("browse.html", "browse.html")
    files["data/catalogue.js"] = payloads.script("catalogue", payloads.catalogue(board.tables)).encode()
    for table in board.tables:
        template = "table_inputs.html" if len(table.tracks) > 1 or table.sample.answerable.all() else "table_parts.html"
        reported = [] if table.closed_book else reported_rows(table.dataset.key, table.split)
        page(f"{table.key}.html", template, table=table, reported=reported)
        for track in table.tracks:
            for name, value in payloads.track_payloads(table, track) if track.runs else ():
                files[f"data/{name}.js"] = payloads.script(name, value).encode()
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
        )
        table, track, run = downloads.badge_run(runs)
        files[f"entries/{slug}/badge.svg"] = _render("badge.svg", table=table, track=track, run=run)
        files |= {f"entries/{slug}/{name}": data for _, _, run in runs for name, data in run.downloads.items()}
    return files


def render_report(table: Table) -> bytes:
    """One run on one page, with its styles, scripts and questions inside."""
    (track,) = table.tracks
    data = [("catalogue", payloads.catalogue([table])), *payloads.track_payloads(table, track)]
    scripts = [_static("common.js"), *(payloads.script(name, value) for name, value in data), _static("browse.js")]
    return _render("report.html", table=table, track=track, run=track.runs[0], css=_static("site.css"), scripts=scripts)
