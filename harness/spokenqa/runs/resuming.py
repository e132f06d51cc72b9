"""Long work over many items, with progress and resuming. `run` and `transcribe` both go through here."""

import shutil
import time
from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.common.console import note, progress
from spokenqa.common.errors import InputError
from spokenqa.common.failure import Failure
from spokenqa.common.files import exclusive, fingerprint
from spokenqa.runs.shards import Shard, this_process
from spokenqa.systems.record import library_versions
from spokenqa.systems.worker import Item, Worker


@dataclass
class Outcome:
    values: dict[str, Any] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    seconds: float = 0.0
    reused: bool = False

    @property
    def to_write(self) -> bool:
        """Under a launcher the first process writes for all. A run in which all failed replaces nothing."""
        return this_process().number == 1 and bool(self.values or not (self.failures or self.reused))


def partial_folder(output: Path) -> Path:
    return output.with_name(output.name + ".partial")


@contextmanager
def resumed(
    worker: Worker[Item], items: Mapping[str, Item], output: Path, *, contents: object, written: Collection[str]
) -> Iterator[Outcome]:
    """Do what is left of the work, and yield the results that the output lacks. It already holds those of `written`.

    `contents` is whatever else, beyond the worker's record, must be unchanged for saved batches to be reused. They
    are removed only after the block has written its files, and only if nothing failed.
    """
    if output.parts[:2] == ("/", "dev") and len(output.parts) == 3:
        raise InputError(f"This command writes other files beside its output, so it cannot write to {output}.")
    process, folder = this_process(), partial_folder(output)
    ids = list(items)
    key = fingerprint([worker.record.identity(), worker.record.inputs, contents, library_versions()])[:16]
    if written and len(written) == len(ids):
        note(f"Reusing {output}, which holds this run. Pass --overwrite to run it again.")
    elif written:
        note(f"Resuming: {len(written):,} of {len(ids):,} are already in {output}.")
    with exclusive(folder / f"{process.number}.lock", output):
        journal = folder / f"{key}.{process.number}.jsonl"
        share = {key: items[key] for key in process.take(ids) if key not in written}
        outcome = _gather(_work(worker, share, journal), process)
        speed = len(outcome.values) / max(outcome.seconds, 1e-6)
        outcome.values = {key: outcome.values[key] for key in ids if key in outcome.values and key not in written}
        outcome.failures = {key: outcome.failures[key] for key in ids if key in outcome.failures and key not in written}
        worker.record.finish(questions=len(outcome.values) + len(written), per_second=speed, processes=process.of)
        outcome.reused = bool(written)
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
        if not left:
            return outcome
        clock, batches = time.perf_counter(), worker.work(left)
        with progress(worker.record.system, len(items), done) as advance:
            try:
                for batch in batches:
                    seconds, clock = time.perf_counter() - clock, time.perf_counter()
                    values = {key: value for key, value in batch.items() if not isinstance(value, Failure)}
                    outcome.failures |= {key: value for key, value in batch.items() if key not in values}
                    outcome.values |= values
                    outcome.seconds += seconds
                    file.write(b"\n" + msgspec.json.encode((seconds, values)))
                    file.flush()
                    advance(len(batch))
            finally:
                if isinstance(batches, Generator):  # So that Ctrl-C also stops what it has in flight.
                    batches.close()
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
        {key: failure for part in parts for key, failure in part.failures.items()},
        max(part.seconds for part in parts),
    )
