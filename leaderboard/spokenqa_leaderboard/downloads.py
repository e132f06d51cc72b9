"""What readers take away: the whole board as data, a citation, and each entry's badge and model-card metadata."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import yaml

from spokenqa_leaderboard.model import Board, Entry, Run, Table, Track
from spokenqa_leaderboard.sheet_files import as_latex, records
from spokenqa_leaderboard.sheets import Sheet
from spokenqa_metrics.formatting import latex, to_csv
from spokenqa_metrics.scorer import EXACT

Runs = Sequence[tuple[Table, Track, Run]]

_HUB_METRICS = {EXACT.key: "exact_match"}


def _rows(board: Board) -> list[dict[str, Any]]:
    return [
        {
            "benchmark": track.benchmark,
            "split": table.split,
            "input": track.input,
            "track": track.key,
            "closed_book": table.closed_book,
            "protocol": protocol,
            "slug": run.entry.slug,
            "name": run.entry.name,
            "label": run.label,
            "rank": rank and rank.place,
            "rank_range": rank and (rank.best, rank.worst),
            **run.scores[protocol].squad_keys(),
            "abstained": run.abstained,
            "parameters": run.entry.parameters,
            "trained_on_split": run.trained,
            "tuned_on_split": run.tuned,
            "recogniser": run.recogniser,
            "wer_mean": run.wer and run.wer.wer_mean,
            "signature": run.signatures[protocol],
        }
        for table in board.tables
        for track in table.tracks
        for protocol in track.human
        for run in track.ordered(protocol)
        for rank in [track.rank(run, protocol)]
    ]


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for key, value in row.items():
        if key.endswith(("_ci", "_range")):
            flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
        else:
            flat[key] = value
    return flat


def _rounded(value: Any) -> Any:
    """The last bits of a sum depend on the processor, and the files should not."""
    if isinstance(value, tuple):
        return tuple(map(_rounded, value))
    return round(value, 6) if isinstance(value, float) else value


def board_files(board: Board, sheets: Sequence[Sheet]) -> dict[str, str]:
    rows = [{key: _rounded(value) for key, value in row.items()} for row in _rows(board)]
    flat = [_flat(row) for row in rows]
    columns = list(dict.fromkeys(key for row in flat for key in row))
    entries = [asdict(runs[0][2].entry) for runs in board.entries.values()]
    whole = {"format": 1, "commit": board.commit, "invented": board.invented, "entries": entries, "results": rows}
    tables = {sheet.key: records(sheet) for sheet in sheets}
    return {
        "leaderboard.json": json.dumps(whole | {"tables": tables}, indent=1) + "\n",
        "leaderboard.csv": to_csv(columns, [list(map(row.get, columns)) for row in flat]),
        "leaderboard.tex": "\n\\bigskip\n".join(str(as_latex(sheet)) for sheet in sheets),
    }


def _bibtex(key: str, board: Board, **fields: str | None) -> str:
    fields["note"] = board.commit and f"Commit {board.commit}"
    return f"@misc{{{key},\n" + ",\n".join(f"  {name} = {{{text}}}" for name, text in fields.items() if text) + "\n}"


def bibtex(board: Board) -> str:
    """The year is the newest entry's, so that a rebuild gives the same bytes."""
    year = max((runs[0][2].entry.date[:4] for runs in board.entries.values()), default=None)
    author = "{The spokenqa contributors}"
    return _bibtex("spokenqa", board, title="The spokenqa leaderboard", author=author, year=year, url=board.url)


def entry_bibtex(board: Board, entry: Entry, url: str | None) -> str:
    """BibTeX counts braces even where they are escaped, so a user's are dropped."""
    name, authors = ("{" + latex(re.sub("[{}]", "", text)) + "}" for text in (entry.name, entry.authors))
    about = {"howpublished": "An entry on the spokenqa leaderboard", "year": entry.date[:4], "url": url}
    return _bibtex(f"spokenqa-{entry.slug}", board, title=name, author=authors, **about)


def badge_run(runs: Runs) -> tuple[Table, Track, Run]:
    """The run that an entry is known by: on a headline split that it was not trained on, if there is one."""
    return min(runs, key=lambda item: (item[2].trained, not item[0].headline, item[1].input == "typed"))


def model_index(runs: Runs, page: str | None) -> str:
    """Metadata for the top of a model card on the Hugging Face Hub."""
    results = [
        {
            "task": {"type": "question-answering"},
            "dataset": {
                "name": table.dataset.title,
                "type": track.benchmark,
                "split": table.split,
                "config": track.input,
            },
            "metrics": [
                {
                    "type": _HUB_METRICS.get(metric.key, metric.key),
                    "value": round(run.overall.estimates[metric].mean or 0, 2),
                    "args": {"signature": run.signatures[track.protocol]},
                }
                for metric in run.main.main_first
            ],
            **({"source": {"name": "spokenqa leaderboard", "url": page}} if page else {}),
        }
        for table, track, run in runs
        if not run.trained
    ]
    index = {"model-index": [{"name": runs[0][2].entry.name, "results": results}]}
    return f"---\n{yaml.safe_dump(index, sort_keys=False, allow_unicode=True, width=200)}---\n"
