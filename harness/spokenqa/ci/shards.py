"""Model runs over a matrix: the list of jobs, one job, and collecting what they made."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from spokenqa import benchmarks
from spokenqa.errors import InputError
from spokenqa.files import fingerprint, write
from spokenqa.jobs import Shard
from spokenqa.running import merge_predictions, run
from spokenqa.submissions.entries import Stored
from spokenqa.submissions.rerun import rerun_request
from spokenqa.submissions.schema import Claim
from spokenqa.submissions.storing import storable
from spokenqa.systems.request import Request

SHARDS = 4
MAX_RESULTS = 60
"""A matrix holds 256 jobs at most."""


class Job(msgspec.Struct):
    """All that a model's job is told. Every field has passed the schema."""

    name: str
    model: str
    revision: str | None
    claim: Claim
    shard: str


def _jobs(stored: Stored) -> list[Job]:
    """The name is a hash of what is run, so shards are never taken for those of an entry that has since changed."""
    request = rerun_request(stored)
    key = fingerprint([stored.slug, request.system, request.revision, stored.claim])[:16]
    return [
        Job(f"{key}-{i}", request.system, request.revision, stored.claim, f"{i}/{SHARDS}") for i in range(1, SHARDS + 1)
    ]


def matrix(results: Sequence[Stored]) -> list[object]:
    if len(results) > MAX_RESULTS:
        raise InputError(f"These entries have {len(results)} results to run. One workflow run takes {MAX_RESULTS}.")
    return [msgspec.to_builtins(job) for stored in results for job in _jobs(stored)]


def run_job(described: str, folder: Path) -> None:
    job = msgspec.json.decode(described, type=Job)
    claim = job.claim
    try:
        gold = benchmarks.load(claim.benchmark, claim.split, claim.representation)
        request = Request(job.model, job.revision, claim.settings, "fp32")
        run(gold, request, folder / f"{job.name}.json", Shard.parse(job.shard))
    except InputError as error:
        write(folder / f"{job.name}.error.txt", str(error))
        raise
    finally:
        (folder / f"{job.name}.raw.json").unlink(missing_ok=True)  # Artifacts are public, and this quotes the data.


def collect(stored: Stored, folder: Path) -> Stored:
    """The result with CI's own predictions in place of any that were submitted."""
    request, jobs = rerun_request(stored), _jobs(stored)
    for job in jobs:
        if not (folder / f"{job.name}.json").is_file():
            why = folder / f"{job.name}.error.txt"
            cause = why.read_text("utf-8", "replace")[:250] if why.is_file() else "See the workflow's log."
            raise InputError(f"shard {job.shard} of {stored.claim.key} did not finish. {cause}")
    predictions, record = merge_predictions([folder / f"{job.name}.json" for job in jobs], stored.claim.benchmark)
    ran = (
        record.system,
        record.revision,
        record.settings.get("precision"),
        predictions.gold.split,
        predictions.gold.whole,
    )
    if ran != (request.system, request.revision, "fp32", stored.claim.split, None):
        raise InputError(f"the shards of {stored.claim.key} are not this model's fp32 run.")
    return replace(stored, predictions=storable(predictions), record=record)
