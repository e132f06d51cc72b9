"""The record that is written beside every run's output."""

import operator
import os
import platform
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from spokenqa.common.errors import InputError, quoted
from spokenqa.common.files import MB, read_text
from spokenqa.systems.request import Settings

_LIBRARIES = ("spokenqa", "torch", "transformers", "tokenizers", "openai")


class RunSettings(Settings, forbid_unknown_fields=False, frozen=True):
    """Every setting that decided a run's output. Each kind of system fills in its own."""

    tau1: float | None = None
    tau2: float | None = None
    prompt: str | None = None
    system_prompt: str | None = None
    """A checksum. The record has the text."""
    shots: int | None = None
    shots_from: str | None = None
    extra_body: str | None = None
    closed_book: bool | None = None
    decoding: str | None = None
    endpoint: str | None = None
    num_beams: int | None = None
    max_new_tokens: int | None = None
    noise: float | None = None
    language: str | None = None
    task: str | None = None
    precision: str | None = None
    audio: str | None = None
    batch_size: int | None = None


class Usage(msgspec.Struct, frozen=True):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cut_replies: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(operator.add, msgspec.structs.astuple(self), msgspec.structs.astuple(other)))


class Sent(msgspec.Struct, frozen=True, omit_defaults=True):
    """What an endpoint was sent, after adapting to what it rejected."""

    temperature: float | None = None
    max_tokens: int | None = None
    max_completion_tokens: int | None = None


class RunRecord(msgspec.Struct, omit_defaults=True, kw_only=True):
    format: Literal[1]
    system: str
    kind: str
    revision: str | None = None
    """The commit of a Hub model."""
    weights_sha256: str | None = None
    """The checksum of a model that came from a folder."""
    parameters: int | None = None
    settings: RunSettings = RunSettings()
    prompt_text: str | None = None
    """A template of the user's own."""
    system_prompt_text: str | None = None
    sent: Sent | None = None
    usage: Usage | None = None
    trained_on: list[str] = []
    tuned_on: list[str] = []
    training_data: str | None = None
    recipe: list[str] = []
    recogniser: "RunRecord | None" = None
    inputs: str | None = None
    """A fingerprint of the questions, the same in every shard."""
    audio: str | None = None
    """Which clips were heard: the released ones, or a checksum."""
    shard: str | None = None
    output_sha256: str | None = None
    device: str | None = None
    close_calls: dict[str, float] | None = None
    hardware: str | None = None
    libraries: dict[str, str] = {}
    questions: int = 0
    questions_per_second: float = 0.0
    reproduced_by: str | None = None
    """The URL of the workflow run that made these predictions. Only CI may write it."""

    def __post_init__(self) -> None:
        """Records get published, so what the format does not define is dropped."""
        self.libraries = {name: self.libraries[name] for name in self.libraries if name in ("python", *_LIBRARIES)}
        self.close_calls = self.close_calls and {k: v for k, v in self.close_calls.items() if k in ("margin", "redone")}

    def identity(self) -> list[Any]:
        """Everything that decides the results."""
        return [self.system, self.kind, self.revision, self.weights_sha256, self.settings]

    def same_run(self, other: "RunRecord") -> bool:
        """Whether the same system was given the same questions, or the same recogniser's version of them."""
        ours, theirs = ([record.identity(), record.inputs, record.shard, record.audio] for record in (self, other))
        if self.recogniser and other.recogniser:
            return ours == theirs and self.recogniser.same_run(other.recogniser)
        return ours == theirs

    def finish(self, *, questions: int, per_second: float, processes: int) -> None:
        self.questions, self.questions_per_second = questions, round(per_second, 2)
        self.hardware = f"{_processor()}, {os.cpu_count()} cores" + (
            f", {processes} processes" if processes > 1 else ""
        )
        self.libraries = library_versions()


@cache
def library_versions() -> dict[str, str]:
    from importlib import metadata

    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _processor() -> str:
    with suppress(OSError, IndexError):
        return Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t :")
    return platform.processor() or platform.machine()


def read_record(path: Path, name: str | None = None) -> RunRecord:
    try:
        return msgspec.json.decode(read_text(path, MB, name), type=RunRecord)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name or path} is not a run record: {error}.") from None


def another_model(records: Sequence[RunRecord | None]) -> str | None:
    """Names two different models, if these runs have them. A folder's name and a function's code may change."""
    models = {
        record.revision or record.weights_sha256 or record.system: record.system
        for record in records
        if record and (record.parameters or record.settings.endpoint)
    }
    return (
        " and ".join(f"{quoted(name)} ({key[:8]})" for key, name in list(models.items())[:2])
        if len(models) > 1
        else None
    )
