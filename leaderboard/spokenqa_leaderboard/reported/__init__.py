"""Figures copied from the papers. Each row names its table. They are shown for reference and never ranked."""

import csv
from pathlib import Path


def reported_rows(dataset: str, split: str) -> list[dict[str, str]]:
    path = Path(__file__).with_name(f"{dataset}.csv")
    rows = csv.DictReader(path.read_text("utf-8").splitlines()) if path.is_file() else ()
    return [row for row in rows if row.get("split", split) == split]
