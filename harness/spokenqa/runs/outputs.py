"""A command's output and the files beside it. What cost a model's or a person's time is replaced only on request."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import InputError
from spokenqa.common.files import MAX_FILE, file_checksum, fingerprint, pretty_json, read_text, write
from spokenqa.common.side_files import DETAILS, side_file
from spokenqa.predictions.details import Details
from spokenqa.runs.shards import Shard
from spokenqa.systems.record import RunRecord, read_record

PLOT_CREATOR = "spokenqa compare"

# How the files of score --csv, score --html and similarity start, until a spreadsheet saves them.
_REPORT = re.compile(
    rb"id,group,has_answer,.*\r\n.*,(True|False),|\s*<!doctype html>(?s:.*) spokenqa</title>|id,cosine\r\n"
)


class _Exported(msgspec.Struct, forbid_unknown_fields=True):
    id: msgspec.Raw
    context: msgspec.Raw
    question: msgspec.Raw = msgspec.Raw()
    audio: msgspec.Raw = msgspec.Raw()


def _last_record(output: Path) -> RunRecord | None:
    with suppress(InputError):
        return read_record(side_file(output, "run"))
    return None


def record_of(output: Path) -> RunRecord | None:
    """The record of this very file. One left from an earlier file of the same name does not count."""
    record = _last_record(output)
    return record if record and output.is_file() and record.output_sha256 == file_checksum(output) else None


def saved_details(output: Path) -> Details:
    details = {}
    for kind, path in ((kind, side_file(output, kind)) for kind in DETAILS):
        if path.is_file():
            try:
                details[kind] = msgspec.json.decode(read_text(path), type=dict[str, Any])
            except (msgspec.DecodeError, RecursionError) as error:
                raise InputError(f"{path} is damaged ({error}). Remove it.") from None
    return details


def describe_part(record: RunRecord, gold: Gold, shard: Shard) -> None:
    record.inputs = fingerprint([gold.checksum, gold.subset_tag])[:16]
    record.shard = str(shard) if shard.of > 1 else None


def _free_to_remake(path: Path) -> bool:
    if not path.is_file():
        return True
    if record := record_of(path):
        return record.kind == "baseline"
    with path.open("rb") as file, suppress(msgspec.DecodeError, UnicodeDecodeError):
        if _REPORT.match(start := file.read(4096)):
            return True
        if start.startswith((b"%PDF", b"\x89PNG", b"<?xml")):
            return PLOT_CREATOR.encode() in start + file.read(MAX_FILE)
        file.seek(0)
        return all(msgspec.json.decode(line, type=_Exported) for line in file)
    return False


@dataclass(frozen=True)
class Output:
    path: Path
    inputs: Sequence[object] = ()
    """What the command reads. Those that are not paths are passed over."""
    overwrite: bool | None = None
    """None for a command that has no --overwrite."""
    announce: bool = False
    in_cache: bool = False
    """Whether the file is ours to replace, though a finished run in it is still reused."""

    def _is_input(self, path: Path) -> bool:
        sources = [Path(source) for source in self.inputs if isinstance(source, str | os.PathLike)]
        return path.is_file() and any(source.is_file() and source.samefile(path) for source in sources)

    def claim(self, run: RunRecord | None = None) -> RunRecord | None:
        """Refuse before any work what `write` must not replace. If the file is of this same run, return its record."""
        sides = [side_file(self.path, kind) for kind in ("run", *DETAILS) if run]
        for path in filter(self._is_input, [self.path, *sides]):
            raise InputError(f"{path} is one of this command's inputs. Choose another file to write.")
        earlier = record_of(self.path)
        if run and earlier and earlier.same_run(run) and earlier.kind != "baseline" and not self.overwrite:
            return earlier
        # Side files go with their output, unless no run wrote them.
        self.refuse_to_lose(self.path, *(() if _last_record(self.path) else sides))
        return None

    def refuse_to_lose(self, *paths: Path) -> None:
        for path in () if self.overwrite or self.in_cache else [path for path in paths if not _free_to_remake(path)]:
            earlier, edited = record_of(path), _last_record(path)
            holds = f"another run, of {earlier.system}" if earlier else "edits" if edited else "other work"
            remedy = "remove it" if self.overwrite is None else "pass --overwrite"
            raise InputError(f"Cannot write {path}: it holds {holds}. Choose another file, or {remedy}.")

    def write(self, content: str | bytes, record: RunRecord | None = None, details: Details | None = None) -> None:
        """Side files of what was there before are removed, except transcripts that are in use or were edited."""
        before = _last_record(self.path) if record or record_of(self.path) else None
        write(self.path, content)
        stale = [side_file(self.path, kind) for kind in ("run", *DETAILS) if before or (record and self.overwrite)]
        if record:
            record.output_sha256 = fingerprint(content)
            for kind, value in {"run": record, **(details or {})}.items():
                if value:
                    write(side_file(self.path, kind), pretty_json(value))
                    stale = [path for path in stale if path != side_file(self.path, kind)]
        heard = side_file(self.path, "transcripts")
        in_use = self._is_input(heard) or (record and record.recogniser == record_of(heard))
        if before and before.recogniser and before.recogniser == record_of(heard) and not in_use:
            stale += [heard, side_file(heard, "run")]
        for path in stale:
            path.unlink(missing_ok=True)
        if self.announce:
            note(f"Wrote {self.path}.")
