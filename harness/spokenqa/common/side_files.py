"""The names of the files that a run leaves beside its output."""

from collections.abc import Iterable
from pathlib import Path

DETAILS = ("responses", "raw", "spans")
"""What a run keeps beside its answers. These may quote the questions, so they are never published."""

SIDE_FILES = ("run", *DETAILS, "transcripts")


def side_file(output: Path, kind: str) -> Path:
    """`answers.json` has `answers.run.json`, and sometimes `answers.raw.json` and the like."""
    return output.with_name(f"{output.name.removesuffix('.json')}.{kind}.json")


def side_files_of(outputs: Iterable[Path]) -> set[Path]:
    """Every file that may lie beside these outputs. A pattern such as *.json matches those too."""
    return {side_file(output, kind) for output in outputs for kind in SIDE_FILES}


def audio_folder(output: Path) -> Path:
    """Where a run keeps the replies that came as audio."""
    return output.with_name(f"{output.name.removesuffix('.json')}.audio")


def made_by_a_run(path: Path) -> bool:
    """Whether a file is a run's output, or one of those beside it."""
    stem = path.name.removesuffix(".json")
    for kind in ("run", *DETAILS):
        stem = stem.removesuffix(f".{kind}")
    return path.with_name(f"{stem}.run.json").is_file()
