"""A run's output, and the files that lie beside it."""

from pathlib import Path

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.common.files import file_checksum, fingerprint, pretty_json, write
from spokenqa.runs.shards import Shard
from spokenqa.systems.record import RunRecord, read_record

SIDE_FILES = ("run", "raw", "transcripts")


def side_file(output: Path, kind: str) -> Path:
    """`answers.json` has `answers.run.json`, and sometimes `answers.raw.json` and `answers.transcripts.json`."""
    return output.with_name(f"{output.name.removesuffix('.json')}.{kind}.json")


def record_of(output: Path) -> RunRecord | None:
    """The record of this very file. One left from an earlier file of the same name does not count."""
    try:
        record = read_record(side_file(output, "run"))
    except InputError:
        return None
    return record if output.is_file() and record.output_sha256 == file_checksum(output) else None


def describe_part(record: RunRecord, gold: Gold, shard: Shard) -> None:
    record.inputs = fingerprint([gold.checksum, gold.subset_tag])[:16]
    record.shard = str(shard) if shard.of > 1 else None


def write_with_record(output: Path, content: bytes, record: RunRecord) -> None:
    record.output_sha256 = fingerprint(content)
    write(output, content)
    write(side_file(output, "run"), pretty_json(record))
