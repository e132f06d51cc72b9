"""Parsed copies of the benchmarks."""

from collections.abc import Callable
from pathlib import Path

from spokenqa.common.caching import cached, code_version
from spokenqa.tasks.question import Question

_READERS = [Path(__file__).parent.with_name(name) for name in ("benchmarks", "inputs", "tasks")]


def cached_questions(source: str, read: Callable[[], list[Question]]) -> list[Question]:
    """`source` is the checksum or commit of the data."""
    return cached(f"parsed/{source}", code_version(*_READERS), list[Question], read)
