"""Run a system over a benchmark, and write its predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.inputs.answer_values import parse_answer
from spokenqa.inputs.records import read_records
from spokenqa.predictions.predictions import Predictions
from spokenqa.predictions.reading import read_predictions
from spokenqa.runs.outputs import Output, describe_part, side_file
from spokenqa.runs.resuming import resumed
from spokenqa.runs.shards import WHOLE, Shard
from spokenqa.runs.transcribing import Transcription, Transcripts
from spokenqa.systems import open_system
from spokenqa.systems.chat.prompting import GENERATED
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa.systems.worker import Failure
from spokenqa_metrics.answers import Answer, locate


@dataclass(frozen=True)
class Run:
    predictions: Predictions
    record: RunRecord
    failures: dict[str, Failure]


def answer(
    gold: Gold, request: Request, output: Output, shard: Shard = WHOLE, heard: Transcripts | Transcription | None = None
) -> Run:
    """Transcripts replace the questions. What the output already holds of this same run is kept."""
    system = open_system(request, gold)
    record, given, failures = system.record, gold.benchmark.input, {}
    record.recogniser = None if heard is None else heard.record
    describe_part(record, gold, shard)
    earlier = output.claim(record)
    asked = {key: gold.by_id[key] for key in shard.take(list(gold.by_id))}
    if heard is not None:
        texts = heard.run() if isinstance(heard, Transcription) else heard
        asked = {key: msgspec.structs.replace(asked[key], question=texts[key]) for key in asked if key in texts}
        record.recogniser, failures = texts.record, texts.failures
        given = given.heard({key: texts[key] for key in asked}, clips=texts.record.audio if texts.record else None)
    blank = Predictions(gold, {}, given, name=request.system, shard=record.shard)
    written = _written(output, blank) if earlier else {}
    with resumed(system, asked, output.path, contents=given.transcripts, written=written) as outcome:
        predictions = _with_answers(blank, outcome.values, generated=record.kind in GENERATED)
        predictions = replace(predictions, answers={**written, **predictions.answers})
        if outcome.to_write:
            replies = {**(saved_replies(output.path) if written else {}), **outcome.values}
            output.write(
                predictions.encode(),
                record,
                {key: replies[key] for key in asked if key in replies} if record.kind in GENERATED else None,
            )
    return Run(predictions, record if outcome.values else earlier or record, failures | outcome.failures)


def _written(output: Output, blank: Predictions) -> Mapping[str, Answer]:
    """The answers in an output whose record is of this same run, unless they answer other transcripts."""
    saved = read_predictions(output.path, blank.gold.benchmark, blank.gold.split)
    ours, theirs = blank.input.transcripts or {}, saved.input.transcripts or {}
    if saved.input.name != blank.input.name or any(ours.get(key) != theirs.get(key) for key in saved.answers):
        output.refuse_to_lose(output.path)
    return saved.answers


def saved_replies(output: Path) -> dict[str, Any]:
    path = side_file(output, "raw")
    return dict(read_records(path, (), "replies").pairs) if path.is_file() else {}


def _with_answers(blank: Predictions, values: Mapping[str, Any], generated: bool) -> Predictions:
    questions = blank.gold.by_id
    answers = {
        key: parse_answer(value.strip() if generated else value, questions[key].context, multi_span=True)
        for key, value in values.items()
    }
    if generated and blank.gold.task.align:
        return replace(blank, answers=answers).align()
    return replace(blank, answers={key: locate(questions[key].context, found) for key, found in answers.items()})
