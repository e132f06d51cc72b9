"""What a user asks `run` for, and what every kind of system offers in return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from spokenqa.benchmarks.types import Question
from spokenqa.errors import InputError
from spokenqa.jobs import Worker

System = Worker[Question]
"""Yields, for each question id, an answer as a prediction file would hold it."""

Precision = Literal["auto", "fp32"]


class Settings(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, frozen=True):
    """How a model reads and answers. Whatever is left out takes the benchmark's default."""

    max_tokens: Annotated[int, msgspec.Meta(ge=32, le=131072)] | None = None
    max_answer_tokens: Annotated[int, msgspec.Meta(ge=1, le=4096)] | None = None
    windows: Literal["first", "all"] | None = None
    overlap: Annotated[int, msgspec.Meta(ge=0)] | None = None
    abstain: bool | None = None
    null_threshold: float | None = None

    def only(self, kind: str, *allowed: str) -> None:
        """Refuse settings that would have no effect."""
        if idle := [name for name in msgspec.to_builtins(self) if name not in allowed]:
            raise InputError(f"--{idle[0].replace('_', '-')} does not apply to {kind}. Leave it out.")


@dataclass(frozen=True)
class Request:
    system: str
    revision: str | None = None
    settings: Settings = field(default_factory=Settings)
    precision: Precision = "auto"
    device: str | None = None
    prompt: Path | None = None
    endpoint: str | None = None
    concurrency: int = 8
    timeout: float = 120
    retries: int = 4


@dataclass(frozen=True)
class Decoding:
    """How a speech recogniser is run."""

    beams: int | None = None
    language: str = "en"
    batch_size: int = 8
