"""Run an entry's model again, as CI does, within the limits of CI's machines."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.errors import InputError, some
from spokenqa.predictions.file import read_predictions
from spokenqa.submissions import schema
from spokenqa.submissions.entries import Stored
from spokenqa.submissions.review import contents
from spokenqa.submissions.storing import storable
from spokenqa.systems.model_files import hub_model
from spokenqa.systems.request import Request

MAX_PARAMETERS = 1_000_000_000
"""In fp32 this is 4 GB, which a 16 GB runner with 14 GB of disk holds with room to spare."""

_TOLERATED = 0.02  # Other hardware can tip a few exact ties.


def rerun_request(stored: Stored) -> Request:
    model = stored.submission.model
    assert model and model.id
    return Request(model.id, model.revision, stored.claim.settings, "fp32")


def awaiting(results: Sequence[Stored]) -> list[Stored]:
    return [stored for stored in results if stored.claim.rerun and not stored.reproduced]


def newly_awaiting(results: Sequence[Stored], folder: Path, base: Path) -> list[Stored]:
    """Those of entries that differ from the default branch's. The rest were checked when they were merged."""

    def differs(stored: Stored) -> bool:
        names = (f"{stored.slug}/{name}" for name in (schema.FILE, stored.claim.file("predictions")))
        return any(contents(folder / name) != contents(base / name) for name in names)

    return [stored for stored in awaiting(results) if differs(stored)]


def size_faults(results: Sequence[Stored]) -> Iterator[str]:
    """Asks the Hub for each model's size. Nothing is downloaded, and the entry's own figure is not believed."""
    for slug, stored in {stored.slug: stored for stored in results}.items():
        request = rerun_request(stored)
        try:
            size = hub_model(request.system, request.revision).parameters
        except InputError as error:
            yield f"{slug}/{schema.FILE}: model: {error}"
            continue
        if not size or size > MAX_PARAMETERS:
            stated = f"has {size:,} parameters" if size else "states no size"
            remedy = f"CI runs up to {MAX_PARAMETERS:,}. Submit its predictions with rerun: false."
            yield f"{slug}/{schema.FILE}: model: {request.system} {stated}. {remedy}"


def spot_check(stored: Stored, count: int) -> tuple[bool, str]:
    """Whether the model still gives the stored answers on questions chosen afresh at random, and the tally."""
    from spokenqa.running import run

    claim, kept = stored.claim, stored.predictions
    assert kept
    gold = benchmarks.load(claim.benchmark, claim.split, claim.representation)
    gold = gold.subset(random.SystemRandom().sample(list(gold.by_id), min(count, len(gold.questions))))
    with tempfile.TemporaryDirectory() as scratch:
        run(gold, rerun_request(stored), Path(scratch, "rerun.json"))
        fresh = storable(read_predictions(Path(scratch, "rerun.json"), claim.benchmark, claim.split))
    scorers = dict(zip(kept.gold.by_id, kept.gold.judge(gold.task.protocol(None)).scorers, strict=True))
    changed = [k for k, answer in fresh.answers.items() if scorers[k].form(answer) != scorers[k].form(kept.answers[k])]
    total = len(fresh.answers)
    tally = f"{stored.slug}/{claim.file('predictions')}: a rerun agrees on {total - len(changed)} of {total}"
    return len(changed) <= _TOLERATED * total, tally + (f", and another on {some(changed)}." if changed else ".")
