"""A result on its way to the board, from a prediction file or from a Hub model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.benchmarks.types import AUDIO, Gold
from spokenqa.console import note
from spokenqa.errors import InputError
from spokenqa.files import cache_folder, fingerprint
from spokenqa.predictions.file import Predictions, read_predictions
from spokenqa.run_record import RunRecord, record_beside
from spokenqa.running import run
from spokenqa.scoring import evaluate
from spokenqa.submissions.rerun import MAX_PARAMETERS
from spokenqa.submissions.schema import Claim, Model
from spokenqa.systems.model_files import hub_model
from spokenqa.systems.request import Request, Settings


@dataclass(frozen=True)
class Offer:
    """One result to be stored. Without predictions, CI is to run the model."""

    claim: Claim
    predictions: Predictions | None = None
    record: RunRecord | None = None
    model: Model | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """What a checkpoint says of its own training."""


def offer_of(predictions: Predictions, record: RunRecord | None, recogniser: str | None = None) -> Offer:
    """A run record, where there is one, fills in the model, its settings and what it has seen."""
    gold = predictions.gold
    if gold.whole:
        raise InputError(f"{predictions.name} answers a subset of {gold}, and subsets are never ranked. Run it whole.")
    predictions.require_complete("An entry answers every question.")
    claim = Claim(gold.benchmark.name, gold.split, predictions.input, gold.representation, recogniser)
    if record is None:
        return Offer(claim, predictions)
    record = msgspec.structs.replace(record, reproduced_by=None)
    claim.recogniser = recogniser or (record.recogniser.system if record.recogniser else None)
    try:
        claim.settings = msgspec.convert({k: record.settings.get(k) for k in Settings.__struct_fields__}, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"The run record beside {predictions.name} has bad settings: {error}.") from None
    stock = claim.input == gold.benchmark.input and not str(record.settings.get("prompt")).startswith("own-")
    claim.rerun = bool(stock and record.revision and (record.parameters or 0) <= MAX_PARAMETERS)
    model = Model(record.system if record.revision else None, record.revision, record.parameters)
    seen = {"training_data": record.training_data, "trained_on": record.trained_on, "tuned_on": record.tuned_on}
    return Offer(claim, predictions, record, model if record.parameters else None, seen)


def file_offer(
    gold: Gold,
    representation: str | None,
    predictions: Path,
    transcripts: Path | None,
    given: str | None,
    recogniser: str | None,
    align: bool,
) -> Offer:
    read = read_predictions(predictions, gold.benchmark, gold.split, representation, transcripts=transcripts)
    given = given or (AUDIO if recogniser else read.input)
    if given != read.input and (read.described or read.transcripts):
        raise InputError(f"{read.name} says that its input was {read.input}, not {given}.")
    if read.ignored and gold.benchmark.typed and given != "typed":
        note(f"Warning: {read.ignored:,} other ids suggest typed SQuAD questions. Those belong on heysquad-text.")
    read = replace(read.align() if align else read, input=given)
    return offer_of(read, record_beside(predictions), recogniser)


def model_offer(gold: Gold, request: Request, leave_to_ci: bool) -> Offer:
    if not leave_to_ci:
        # A fixed place in the cache lets a stopped command resume.
        output = cache_folder() / "runs" / f"{fingerprint([request.system, gold.checksum])[:16]}.json"
        run(gold, request, output)
        return offer_of(read_predictions(output, gold.benchmark, gold.split), record_beside(output))
    found, benchmark = hub_model(request.system, request.revision), gold.benchmark
    if not found.parameters or found.parameters > MAX_PARAMETERS:
        raise InputError(
            f"CI runs models that state a size of up to {MAX_PARAMETERS:,} parameters. Leave out --no-run."
        )
    claim = Claim(
        benchmark.name, gold.split, benchmark.input, gold.representation, rerun=True, settings=request.settings
    )
    return Offer(claim, model=Model(request.system, found.revision, found.parameters))


def score_changes(given: Predictions, stored: Predictions) -> Iterator[str]:
    """Say where storing answers as offsets moved a score."""
    for protocol in given.gold.task.protocols:
        before, after = (f"EM {r.exact:.2f}, F1 {r.f1:.2f}" for r in (evaluate(p, protocol) for p in (given, stored)))
        if before != after:
            yield f"As stored offsets, the {protocol} score goes from {before} to {after}."
