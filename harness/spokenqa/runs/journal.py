"""Do a worker's work with a progress bar, saving each batch as it comes, so that a stopped command resumes."""

import time
from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from spokenqa.common.console import note, progress
from spokenqa.conditions.item import Item
from spokenqa.runs.saved import SavedResponse, reusable
from spokenqa.runs.spoken_replies import with_audio_saved
from spokenqa.systems.worker import Worker
from spokenqa.tasks.response import Response


@dataclass
class Work:
    """Responses by question id, and the seconds that they took."""

    responses: dict[str, Response] = field(default_factory=dict)
    seconds: float = 0.0


def work_with_journal(worker: Worker, items: Mapping[str, Item], journal: Path, output: Path) -> Work:
    """The responses to these items, which are keyed by their digests. Those in the journal are not asked for again."""
    work = _recovered(journal, items)
    left = [item for item in items.values() if item.id not in work.responses]
    if work.responses:
        note(f"Resuming: {len(work.responses):,} of {len(items):,} are already done.")
    if not left:
        return work
    digests = {item.id: digest for digest, item in items.items()}
    clock, batches = time.perf_counter(), worker.work(left)
    with journal.open("ab") as file, progress(worker.record.system, len(items), len(work.responses)) as advance:
        try:
            for fresh in batches:
                batch = {key: with_audio_saved(response, output) for key, response in fresh.items()}
                seconds, clock = time.perf_counter() - clock, time.perf_counter()
                work.responses |= batch
                work.seconds += seconds
                if saved := [SavedResponse(key, digests[key], own) for key, own in batch.items() if not own.failure]:
                    file.write(b"\n" + msgspec.json.encode((seconds, saved)))
                    file.flush()
                advance(len(batch))
        finally:
            if isinstance(batches, Generator):  # So that Ctrl-C also stops what it has in flight.
                batches.close()
    return work


def _recovered(journal: Path, items: Mapping[str, Item]) -> Work:
    work = Work()
    if not journal.is_file():
        return work
    decoder = msgspec.json.Decoder(tuple[float, list[SavedResponse]])
    with journal.open("rb") as file:
        for line in file:
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # A kill can cut the last line short.
                seconds, saved = decoder.decode(line)
                work.responses |= {one.id: one.response for digest, one in reusable(saved).items() if digest in items}
                work.seconds += seconds
    return work
