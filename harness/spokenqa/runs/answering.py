"""Run a system over a benchmark, and write its predictions."""

from dataclasses import dataclass, replace

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.failure import Failure
from spokenqa.conditions.condition import Condition
from spokenqa.conditions.transcribed import Transcribed
from spokenqa.predictions.predictions import Predictions
from spokenqa.predictions.reading import read_predictions
from spokenqa.predictions.replies import answers_of
from spokenqa.runs.job import Assignment, Job
from spokenqa.runs.outputs import Output
from spokenqa.runs.saved import saved_responses, views
from spokenqa.runs.shards import WHOLE, Shard
from spokenqa.runs.spoken_replies import transcribed
from spokenqa.runs.transcribing import Transcription, Transcripts
from spokenqa.systems import open_system
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa.systems.worker import Worker
from spokenqa.tasks.response import Response


@dataclass(frozen=True)
class FinishedRun:
    """A run's predictions and record, and why each other question has no answer."""

    predictions: Predictions
    record: RunRecord
    failures: dict[str, Failure]


def answer(
    gold: Gold,
    request: Request,
    output: Output,
    *,
    condition: Condition | None = None,
    shard: Shard = WHOLE,
    heard: Transcripts | Transcription | None = None,
    reply_recogniser: Worker | None = None,
) -> FinishedRun:
    """Answer the questions under a condition, which by default is the benchmark's own. `heard` stands for its clips.

    Whatever can be refused is refused before a recogniser or the system does any work.
    """
    condition = condition or gold.condition
    if heard is not None:
        condition = condition.with_steps(Transcribed({}))
    assignment = Assignment(gold, condition, shard)
    with output.locked():
        system = open_system(replace(request, form=condition.form), gold)
        if heard is not None:
            system.record.recogniser = heard.record
        job = Job(system, assignment, output)
        ids, failures = assignment.ids, {}
        if heard is not None:
            if isinstance(heard, Transcription):
                transcripts = heard.run()
            else:
                transcripts = heard
            job.record.recogniser, failures = transcripts.record, transcripts.failures
            ids = [key for key in ids if key in transcripts]
            condition = condition.with_steps(Transcribed({key: transcripts[key] for key in ids}))

        def rebuild(earlier: RunRecord) -> dict[str, Response] | None:
            return _responses_in(output, earlier, gold, condition)

        responses = job.responses(gold.items(condition, ids), rebuild)
        earlier = job.earlier.reply_recogniser if job.earlier else None
        if reply_recogniser:
            changed = bool(earlier and reply_recogniser.record.differences(earlier))
            responses = transcribed(responses, reply_recogniser, output.path, again=changed)
        if any(response.transcribed for response in responses.values()):
            job.record.reply_recogniser = reply_recogniser.record if reply_recogniser else earlier
        answers, unanswered = answers_of(responses, gold)
        predictions = Predictions(
            gold,
            answers,
            condition,
            name=request.system,
            aligned=bool(gold.task.answers.align) and any(own.reply is not None for own in responses.values()),
            shard=job.record.shard,
        )
        job.save(predictions.encode(), responses, views(responses), answered=len(answers))
    return FinishedRun(predictions.with_responses(responses), job.record, failures | unanswered)


def _responses_in(output: Output, record: RunRecord, gold: Gold, condition: Condition) -> dict[str, Response] | None:
    """The responses that an output's answers stand for, or None if they answer other transcripts."""
    saved = read_predictions(output.path, gold.benchmark, gold.split)
    ours, theirs = condition.transcripts or {}, saved.condition.transcripts or {}
    if saved.condition.source.name != condition.source.name:
        return None
    if any(ours.get(key) != theirs.get(key) for key in saved.answers):
        return None
    responses = saved_responses(output.path, record, saved)
    return {key: msgspec.structs.replace(responses[key], answer=given) for key, given in saved.answers.items()}
