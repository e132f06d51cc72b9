"""Faults of submission.yaml that the schema cannot see, because they depend on the benchmarks."""

from collections.abc import Iterator

from spokenqa import benchmarks
from spokenqa.benchmarks.types import AUDIO
from spokenqa.errors import unknown
from spokenqa.submissions.schema import Claim, Submission
from spokenqa.systems.baselines import BASELINES


def meaning_faults(slug: str, submission: Submission) -> Iterator[str]:
    known = [f"{b.name}.{split}" for b in benchmarks.BENCHMARKS.values() for split in b.splits]
    for name in ("trained_on", "tuned_on"):
        yield from (f"{name}: {unknown('split', key, known)}" for key in getattr(submission, name) if key not in known)
    if submission.baseline and (submission.baseline not in BASELINES or submission.baseline != slug):
        yield f"baseline: only the entries {', '.join(BASELINES)} are baselines, each under its own name"
    for i, claim in enumerate(submission.results):
        yield from (f"results[{i}].{fault}" for fault in claim_faults(claim, submission))
        if claim.key in [other.key for other in submission.results[:i]]:
            yield f"results[{i}]: {claim.key} is listed twice"


def claim_faults(claim: Claim, submission: Submission) -> Iterator[str]:
    benchmark = benchmarks.BENCHMARKS.get(claim.benchmark)
    if benchmark is None:
        yield f"benchmark: {unknown('benchmark', claim.benchmark, benchmarks.BENCHMARKS)}"
        return
    if claim.split not in benchmark.splits:
        yield f"split: {unknown('split', claim.split, benchmark.splits)}"
    inputs = [benchmark.input, AUDIO] if benchmark.typed and benchmark.input != "typed" else [benchmark.input]
    if claim.input not in inputs:
        yield f"input: {benchmark.name} takes {' or '.join(inputs)}. Each other input has a benchmark of its own"
    if claim.representation not in (None, *benchmark.representations.values()):
        known = dict.fromkeys(benchmark.representations.values())
        yield f"representation: {unknown('representation', str(claim.representation), known)}"
    model = submission.model
    if claim.rerun and not (model and model.id and model.revision and claim.input == benchmark.input):
        yield "rerun: CI needs model.id and model.revision, and runs only the released inputs"
