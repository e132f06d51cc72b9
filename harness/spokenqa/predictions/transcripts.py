"""Files of transcripts, and files that list question ids."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spokenqa.benchmarks.types import Gold, Question
from spokenqa.errors import InputError, shown, some
from spokenqa.files import read_text
from spokenqa.predictions.matching import match
from spokenqa.predictions.records import ID_COLUMNS, Source, clean_text, read_records

TRANSCRIPT_COLUMNS = ("transcript", "transcription", "text")


def _transcript(value: Any, question: Question) -> str:
    if not isinstance(value, str):
        raise InputError(f"the transcript must be text, not {shown(value)}.")
    return clean_text(value).strip()


def read_transcripts(source: Source, gold: Gold, required: Iterable[str] | None = None) -> dict[str, str]:
    """`required` are the ids that must have a transcript: by default, all."""
    if not gold.benchmark.typed:
        raise InputError(f"{gold.benchmark.name} has no spoken questions, so it takes no transcripts.")
    records = read_records(source, TRANSCRIPT_COLUMNS, "transcripts")
    heard = match(records, gold, _transcript)[0]
    if missing := [key for key in (gold.by_id if required is None else required) if key not in heard]:
        raise InputError(
            f"{records.name}: {len(missing):,} questions have no transcript: {some(missing)}. "
            "Add them, or choose the questions with --ids."
        )
    return heard


def read_ids(path: Path) -> list[str]:
    """One id to a line, or the ids of a JSON file of transcripts or predictions."""
    text = read_text(path)
    if text.lstrip().startswith("{"):
        return [key for key, _ in read_records(path, ID_COLUMNS, "ids").pairs]
    lines = [line.strip().strip('"') for line in text.splitlines()]
    return [line for line in lines if line and line.lower() not in ID_COLUMNS]
