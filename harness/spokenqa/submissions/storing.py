"""Predictions in the form in which entries store them."""

from dataclasses import replace
from pathlib import Path

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks.types import MEETING
from spokenqa.files import fingerprint, pretty_json, write
from spokenqa.predictions.file import Predictions, encode_table
from spokenqa.run_record import RunRecord
from spokenqa.submissions.entries import FOLDERS
from spokenqa.submissions.schema import Claim
from spokenqa_metrics.answers import Answer, Offsets, Span, locate
from spokenqa_metrics.words import Transcript


def storable(predictions: Predictions) -> Predictions:
    """Meeting answers become offsets into the default representation, or counts of unplaced words."""
    source = predictions.gold
    gold = benchmarks.load(source.benchmark, source.split)
    answers = {}
    for key, answer in predictions.answers.items():
        context, target = source.by_id[key].context, gold.by_id[key].context
        answers[key] = _moved(answer, context, target) if gold.task is MEETING else locate(context, answer)
    return replace(predictions, gold=gold, answers=answers, ignored=0)


def _moved(answer: Answer, context: str, target: str) -> Answer:
    """Every representation has the same words in the same order, so word positions carry over."""
    source = Transcript(context)
    placed = source.place(answer)
    if context == target:
        return placed
    spans: list[Span] = []
    for span in placed:
        if not isinstance(span, Offsets):
            spans.append(span)
        elif words := source.covered(span):
            spans.append(Transcript(target).offsets(words))
    return tuple(spans)


def claim_files(claim: Claim, predictions: Predictions, record: RunRecord | None) -> dict[str, bytes]:
    """The files of one claim, by their paths in the entry. `predictions` are already storable."""
    answers, run, heard = (claim.file(name) for name in FOLDERS)
    files = {answers: replace(predictions, transcripts=None).encode()}
    if record:
        files[run] = pretty_json(msgspec.structs.replace(record, output_sha256=fingerprint(files[answers])))
    if predictions.transcripts:
        files[heard] = encode_table(predictions.transcripts) + b"\n"
    return files


def write_claim(root: Path, claim: Claim, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        write(root / name, content)
    for name in {claim.file(kind) for kind in FOLDERS} - files.keys():
        (root / name).unlink(missing_ok=True)
