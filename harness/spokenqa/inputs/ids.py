"""Files that list question ids."""

import os
from collections.abc import Collection
from pathlib import Path

from spokenqa.common.files import PathLike, read_text
from spokenqa.inputs.records import ID_COLUMNS, read_records

Ids = PathLike | Collection[str]


def read_ids(source: Ids) -> Collection[str]:
    """A file has one id to a line, or is a JSON file of transcripts or predictions."""
    if not isinstance(source, str | os.PathLike):
        return source
    text = read_text(Path(source))
    if text.lstrip().startswith("{"):
        return [key for key, _ in read_records(source, ID_COLUMNS, "ids").pairs]
    lines = [line.strip().strip('"') for line in text.splitlines()]
    return [line for line in lines if line and line.lower() not in ID_COLUMNS]
