"""What readers take away: the whole board as data, a citation, and each entry's badge and model-card metadata."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import yaml

from spokenqa_leaderboard.model import Board, Run, Table, Track
from spokenqa_metrics.formatting import to_csv, to_latex, with_interval
from spokenqa_metrics.scorer import EXACT

Runs = Sequence[tuple[Table, Track, Run]]

_HUB_METRICS = {EXACT.key: "exact_match"}


def _rows(board: Board) -> list[dict[str, Any]]:
    return [
        {
            "benchmark": track.benchmark,
            "split": table.split,
            "input": track.input,
            "closed_book": table.closed_book,
            "protocol": protocol,
            "slug": run.entry.slug,
            "name": run.entry.name,
            "label": run.label,
            "rank": rank and rank.place,
            "rank_range": rank and (rank.best, rank.worst),
            **run.scores[protocol].squad_keys(),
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


def board_files(board: Board) -> dict[str, str]:
    rows = [{key: _rounded(value) for key, value in row.items()} for row in _rows(board)]
    flat = [_flat(row) for row in rows]
    columns = list(dict.fromkeys(key for row in flat for key in row))
    metrics = list(dict.fromkeys(metric for table in board.tables for metric in table.sample.values))
    entries = [asdict(runs[0][2].entry) for runs in board.entries.values()]
    whole = {"format": 1, "commit": board.commit, "invented": board.invented, "entries": entries, "results": rows}
    latex = [
        (
            *(row[key] for key in ("name", "benchmark", "split", "protocol")),
            *(with_interval(row.get(key), row.get(f"{key}_ci")) for key, _ in metrics),
        )
        for row in rows
    ]
    return {
        "leaderboard.json": json.dumps(whole, indent=1) + "\n",
        "leaderboard.csv": to_csv(columns, [list(map(row.get, columns)) for row in flat]),
        "leaderboard.tex": to_latex(
            ["System", "Benchmark", "Split", "Protocol", *(metric.label for metric in metrics)], latex
        ),
    }


def bibtex(board: Board) -> str:
    """The year is the newest entry's, so that a rebuild gives the same bytes."""
    fields = {
        "title": "The spokenqa leaderboard",
        "author": "{The spokenqa contributors}",
        "year": max((runs[0][2].entry.date[:4] for runs in board.entries.values()), default=None),
        "url": board.url,
        "note": board.commit and f"Commit {board.commit}",
    }
    return "@misc{spokenqa,\n" + ",\n".join(f"  {key} = {{{value}}}" for key, value in fields.items() if value) + "\n}"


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
    return yaml.safe_dump(index, sort_keys=False, allow_unicode=True, width=200)
