"""The record that is written beside every run's output."""

import os
import platform
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from spokenqa.errors import InputError
from spokenqa.files import MB, file_checksum, read_text

_LIBRARIES = ("spokenqa", "torch", "transformers", "tokenizers", "openai")


class RunRecord(msgspec.Struct, omit_defaults=True):
    format: Literal[1]
    system: str
    kind: str
    revision: str | None = None
    """The commit of a Hub model."""
    weights_sha256: str | None = None
    """The checksum of a model that came from a folder."""
    parameters: int | None = None
    settings: dict[str, Any] = {}
    trained_on: list[str] = []
    tuned_on: list[str] = []
    training_data: str | None = None
    recogniser: "RunRecord | None" = None
    inputs: str | None = None
    """A fingerprint of the questions, the same in every shard."""
    audio: str | None = None
    """A fingerprint of the clips that were transcribed."""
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

    def identity(self) -> list[Any]:
        """Everything that decides the results."""
        return [self.system, self.kind, self.revision, self.weights_sha256, self.settings]

    def finish(self, questions: int, seconds: float, processes: int) -> None:
        self.questions, self.questions_per_second = questions, round(questions / max(seconds, 1e-6), 2)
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


def beside(output: Path, kind: str) -> Path:
    """`answers.json` has `answers.run.json`, and sometimes `answers.raw.json`."""
    return output.with_name(f"{output.name.removesuffix('.json')}.{kind}.json")


def read_record(path: Path) -> RunRecord:
    try:
        return msgspec.json.decode(read_text(path, MB), type=RunRecord)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path} is not a run record: {error}.") from None


def record_beside(output: Path) -> RunRecord | None:
    """The record of this very file. One left from an earlier file of the same name does not count."""
    try:
        record = read_record(beside(output, "run"))
    except InputError:
        return None
    return record if record.output_sha256 == file_checksum(output) else None
