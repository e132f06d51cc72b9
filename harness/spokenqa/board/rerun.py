"""Run an entry's model again, as CI does, within the limits of CI's machines."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.board import schema
from spokenqa.board.entries import EntryResult
from spokenqa.board.storing import storable
from spokenqa.common.errors import InputError, first_few
from spokenqa.results.per_gold import answer_key
from spokenqa.runs.answering import answer
from spokenqa.runs.outputs import Output
from spokenqa.systems.model_files import hub_model
from spokenqa.systems.request import ModelOptions, Request

MAX_PARAMETERS = 1_000_000_000
"""In fp32 this is 4 GB, which a 16 GB runner with 14 GB of disk holds with room to spare."""

_TOLERATED = 0.02  # Other hardware can tip a few exact ties.


def rerun_request(model: schema.Model | None, listed: schema.ListedResult) -> Request:
    assert model and model.id
    return Request(model.id, settings=listed.settings, model=ModelOptions(revision=model.revision, precision="fp32"))


def awaiting(results: Sequence[EntryResult]) -> list[EntryResult]:
    return [result for result in results if result.listed.rerun and not result.reproduced]


def size_faults(results: Sequence[EntryResult]) -> Iterator[str]:
    """Asks the Hub for each model's size. Nothing is downloaded, and the entry's own figure is not believed."""
    for slug, model in {result.slug: result.submission.model for result in results}.items():
        assert model and model.id
        try:
            size = hub_model(model.id, model.revision).parameters
        except InputError as error:
            yield f"{slug}/{schema.FILE}: model: {error}"
            continue
        if not size or size > MAX_PARAMETERS:
            stated = f"has {size:,} parameters" if size else "states no size"
            remedy = f"CI runs up to {MAX_PARAMETERS:,}. Submit its predictions with rerun: false."
            yield f"{slug}/{schema.FILE}: model: {model.id} {stated}. {remedy}"


def spot_check(result: EntryResult, count: int) -> tuple[bool, str]:
    """Whether the model still gives the stored answers on questions chosen afresh at random, and the tally."""
    listed, kept = result.listed, result.predictions
    assert kept
    gold = benchmarks.load(listed.benchmark, listed.split, listed.representation)
    gold = gold.subset(random.SystemRandom().sample(list(gold.by_id), min(count, len(gold.questions))))
    with tempfile.TemporaryDirectory() as scratch:
        run = answer(gold, rerun_request(result.submission.model, listed), Output(Path(scratch, "rerun.json")))
    fresh = storable(run.predictions).answers
    scorers = dict(zip(kept.gold.by_id, answer_key(kept.gold, gold.task.protocol()).scorers, strict=True))
    changed = [key for key in fresh if scorers[key].form(fresh[key]) != scorers[key].form(kept.answers[key])]
    tally = f"{result.slug}/{listed.files.predictions}: a rerun agrees on {len(fresh) - len(changed)} of {len(fresh)}"
    others = f", and another on {first_few(changed)}." if changed else "."
    return len(changed) <= _TOLERATED * len(fresh), tally + others
