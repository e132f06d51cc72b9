"""Figures copied from the papers. Each row names its table. They are shown for reference and never ranked."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class ReportedRow:
    system: str
    about: str
    table: int
    source: str
    """Its table and row."""
    groups: Mapping[str, str]
    scores: Mapping[str, float]
    """By the keys of the board's columns."""
    digits: int
    footnote: str
    best: bool = False


@dataclass(frozen=True)
class _Paper:
    protocol: str
    groups: Mapping[str, tuple[str, str]]
    """By how a file's columns start: the key and the title of their group on the board."""
    headline: str
    digits: int


_PAPERS = {
    "meeqa": _Paper(
        protocol="paper",
        groups={"": ("All", "All"), "HasAns_": ("HasAns", "HasAns"), "NoAns_": ("NoAns", "NoAns")},
        headline="All",
        digits=1,
    ),
    "heysquad": _Paper(
        protocol="squad",
        groups={
            "typed_": ("typed", "Typed"),
            "machine_": ("machine-transcripts", "Machine speech"),
            "human_": ("human-transcripts", "Human speech"),
            "whisper_": ("human-audio", "Whisper on human audio"),
        },
        headline="human-transcripts",
        digits=2,
    ),
}


def _reported(row: Mapping[str, str], paper: _Paper) -> ReportedRow:
    groups = {start: group for start, group in paper.groups.items() if row[f"{start}f1"]}
    return ReportedRow(
        system=row["system"],
        about=row.get("representation") or f"trained on {row['training']}",
        table=int(row["table"]),
        source=row["table"] + row.get("row", ""),
        groups=dict(groups.values()),
        scores={f"{key}-{m}": float(row[start + m]) for start, (key, _) in groups.items() for m in ("exact", "f1")},
        digits=paper.digits,
        footnote=row.get("note", ""),
    )


def has_paper_rows(dataset: str) -> bool:
    return dataset in _PAPERS


def reported_rows(dataset: str, split: str, protocol: str | None = None) -> list[ReportedRow]:
    """The best has the highest F1 on the headline input, and then the highest EM."""
    paper = _PAPERS.get(dataset)
    if paper is None or protocol not in (None, paper.protocol):
        return []
    lines = Path(__file__).with_name(f"{dataset}.csv").read_text("utf-8").splitlines()
    rows = [_reported(row, paper) for row in csv.DictReader(lines) if row.get("split", split) == split]
    best = max(rows, key=lambda row: [row.scores.get(f"{paper.headline}-{m}", 0) for m in ("f1", "exact")])
    return [replace(row, best=row is best) for row in rows]
