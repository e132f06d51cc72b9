"""Run a system over a benchmark, and write its predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.files import pretty_json, write
from spokenqa.inputs.answer_values import parse_answer
from spokenqa.predictions.predictions import Predictions
from spokenqa.runs.outputs import describe_part, side_file, write_with_record
from spokenqa.runs.resuming import resumed
from spokenqa.runs.shards import WHOLE, Shard, this_process
from spokenqa.runs.transcribing import Transcripts
from spokenqa.systems import open_system
from spokenqa.systems.chat.prompting import GENERATED
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa_metrics.answers import locate


@dataclass(frozen=True)
class Run:
    predictions: Predictions
    record: RunRecord
    failures: dict[str, str]
    """Why each question that has no answer failed."""


def answer(gold: Gold, request: Request, output: Path, shard: Shard = WHOLE, heard: Transcripts | None = None) -> Run:
    """Transcripts in `heard` replace the questions."""
    system = open_system(request, gold)
    record, given = system.record, gold.benchmark.input
    asked = {key: gold.by_id[key] for key in shard.take(list(gold.by_id))}
    if heard is not None:
        asked = {key: msgspec.structs.replace(asked[key], question=heard[key]) for key in asked if key in heard}
        record.recogniser, given = heard.record, given.heard({key: heard[key] for key in asked})
    describe_part(record, gold, shard)
    with resumed(system, asked, given.transcripts, output) as outcome:
        blank = Predictions(gold, {}, given, name=request.system, shard=record.shard)
        predictions = _with_answers(blank, outcome.values, generated=record.kind in GENERATED)
        if this_process().number == 1:
            if record.kind in GENERATED:
                write(side_file(output, "raw"), pretty_json(outcome.values))
            write_with_record(output, predictions.encode(), record)
    return Run(predictions, record, (heard.failures if heard is not None else {}) | outcome.failures)


def _with_answers(blank: Predictions, values: Mapping[str, Any], generated: bool) -> Predictions:
    questions = blank.gold.by_id
    answers = {
        key: parse_answer(value.strip() if generated else value, questions[key].context, multi_span=True)
        for key, value in values.items()
    }
    if generated and blank.gold.task.align:
        return replace(blank, answers=answers).align()
    return replace(blank, answers={key: locate(questions[key].context, found) for key, found in answers.items()})
