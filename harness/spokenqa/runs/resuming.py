"""Long work over many items, with progress and resuming. `run` and `transcribe` both go through here."""

import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.common.console import note, progress
from spokenqa.common.errors import InputError
from spokenqa.common.files import exclusive, fingerprint
from spokenqa.runs.shards import Shard, this_process
from spokenqa.systems.record import library_versions
from spokenqa.systems.worker import Failure, Item, Worker


@dataclass
class Outcome:
    values: dict[str, Any] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0


def partial_folder(output: Path) -> Path:
    return output.with_name(output.name + ".partial")


@contextmanager
def resumed(worker: Worker[Item], items: Mapping[str, Item], contents: object, output: Path) -> Iterator[Outcome]:
    """Do what is left of the work, and yield all its results to be written. `contents` is whatever else,
    beyond the worker's record, must be unchanged for saved results to be reused.

    Saved batches are removed only after the block has written its files, and only if nothing failed.
    """
    if output.parts[:2] == ("/", "dev") and len(output.parts) == 3:
        raise InputError(f"This command writes other files beside its output, so it cannot write to {output}.")
    process, folder = this_process(), partial_folder(output)
    ids = list(items)
    key = fingerprint([worker.record.identity(), worker.record.inputs, contents, library_versions()])[:16]
    with exclusive(folder / f"{process.number}.lock", output):
        journal = folder / f"{key}.{process.number}.jsonl"
        outcome = _gather(_work(worker, {key: items[key] for key in process.take(ids)}, journal), process)
        outcome.values = {key: outcome.values[key] for key in ids if key in outcome.values}
        worker.record.finish(len(outcome.values), outcome.seconds, process.of)
        yield outcome
    if process.number == 1 and not outcome.failures:
        # Unfinished work of another model or setting stays, in case that run is taken up again.
        for path in folder.glob(f"{key}.*"):
            path.unlink()
        if not any(path.stat().st_size for path in folder.glob("*.jsonl")):
            shutil.rmtree(folder, ignore_errors=True)


def _work(worker: Worker[Item], items: Mapping[str, Item], journal: Path) -> Outcome:
    outcome = Outcome()
    with journal.open("a+b") as file:
        file.seek(0)
        for line in file:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # A kill can cut the last line short.
                seconds, values = msgspec.json.decode(line, type=tuple[float, dict[str, Any]])
                outcome.values |= values
                outcome.seconds += seconds
        left = [item for key, item in items.items() if key not in outcome.values]
        if done := len(items) - len(left):
            note(f"Resuming: {done:,} of {len(items):,} are already done.")
        clock = time.perf_counter()
        with progress(worker.record.system, len(items), done) as advance:
            for batch in worker.work(left):
                seconds, clock = time.perf_counter() - clock, time.perf_counter()
                values = {key: value for key, value in batch.items() if not isinstance(value, Failure)}
                outcome.failures |= {key: value.reason for key, value in batch.items() if key not in values}
                outcome.values |= values
                outcome.seconds += seconds
                file.write(b"\n" + msgspec.json.encode((seconds, values)))
                file.flush()
                advance(len(batch))
    return outcome


def _gather(own: Outcome, process: Shard) -> Outcome:
    """Every process's results. They travel over the launcher's own connection, so no shared disk is needed."""
    if process.of == 1:
        return own
    from datetime import timedelta

    import torch.distributed as distributed

    if not distributed.is_initialized():
        distributed.init_process_group("gloo", timeout=timedelta(hours=24))
    parts = [own] * process.of
    distributed.all_gather_object(parts, own)
    return Outcome(
        {key: value for part in parts for key, value in part.values.items()},
        {key: reason for part in parts for key, reason in part.failures.items()},
        max(part.seconds for part in parts),
    )
