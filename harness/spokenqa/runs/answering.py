"""Run a system over a benchmark, and write its predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.input import Input
from spokenqa.common.failure import Failure
from spokenqa.inputs.answer_values import parse_answer
from spokenqa.inputs.completions import Reply
from spokenqa.predictions.details import joined_details, with_details
from spokenqa.predictions.predictions import Predictions
from spokenqa.predictions.reading import read_predictions
from spokenqa.predictions.replies import answers_of
from spokenqa.runs.outputs import Output, describe_part, saved_details
from spokenqa.runs.resuming import resumed
from spokenqa.runs.shards import WHOLE, Shard
from spokenqa.runs.transcribing import Transcription, Transcripts
from spokenqa.systems import open_system
from spokenqa.systems.chat.prompting import GENERATED
from spokenqa.systems.record import RunRecord, Usage
from spokenqa.systems.request import Request
from spokenqa.tasks.question import Question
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
    record, given, failures = system.record, replace(gold.input, closed_book=request.closed_book), {}
    record.recogniser = None if heard is None else heard.record
    record.settings = msgspec.structs.replace(record.settings, closed_book=request.closed_book or None)
    if request.clips:
        record.audio, record.settings = (
            request.clips.checksum,
            msgspec.structs.replace(record.settings, noise=request.clips.noise),
        )
        given = _heard(given, record)
    describe_part(record, gold, shard)
    earlier = output.claim(record)
    ids = shard.take(list(gold.by_id))
    if heard is not None:
        texts = heard.run() if isinstance(heard, Transcription) else heard
        record.recogniser, failures, ids = texts.record, texts.failures, [key for key in ids if key in texts]
        given = replace(_heard(given, texts.record), transcripts={key: texts[key] for key in ids})
    asked = {key: _as_given(gold.by_id[key], given) for key in ids}
    blank = Predictions(gold, {}, given, name=request.system, shard=record.shard)
    written = _written(output, blank) if earlier else {}
    with resumed(system, asked, output.path, contents=[given.transcripts, given.clips], written=written) as outcome:
        saved, values = saved_details(output.path) if earlier else {}, outcome.values
        if record.kind in GENERATED:
            replies = {key: Reply(*value) for key, value in values.items()}
            found, details = answers_of(replies, gold), {"raw": {key: reply.text for key, reply in replies.items()}}
            failures = failures | {key: _unfinished(reply) for key, reply in replies.items() if key not in found}
            record.usage = sum(map(_usage, replies.values()), (earlier and earlier.usage) or Usage())
            blank = replace(blank, aligned=gold.task.answers.align is not None)
        else:
            is_span = record.kind == "span"
            found = {
                key: _answer(value.pop("answer") if is_span else value, gold.by_id[key])
                for key, value in values.items()
            }
            details = {"spans": values} if is_span else {}
        details = joined_details([saved, details], ids)
        predictions = with_details(replace(blank, answers={**written, **found}), details)
        record.questions = len(predictions.answers)
        if outcome.to_write:
            output.write(predictions.encode(), record, details)
    return Run(predictions, record if outcome.values else earlier or record, failures | outcome.failures)


def _heard(given: Input, listener: RunRecord | None) -> Input:
    return replace(given.heard(clips=listener.audio), noise=listener.settings.noise) if listener else given.heard()


def _as_given(question: Question, given: Input) -> Question:
    """A system gets no gold answer, and no text that its input leaves out."""
    text = (given.transcripts or {}).get(question.id, "") if given.own_audio else question.question
    return Question(question.id, text, "" if given.closed_book else question.context, group=question.group, judges=())


def _answer(value: Any, question: Question) -> Answer:
    return locate(question.context, parse_answer(value, question.context, multi_span=True))


def _usage(reply: Reply) -> Usage:
    return Usage(reply.prompt_tokens, reply.completion_tokens, cut_replies=int(reply.cut))


def _unfinished(reply: Reply) -> Failure:
    if reply.cut:
        return Failure("cut off before the answer", "Raise --max-answer-tokens, and pass --overwrite.", passing=False)
    return Failure("reasoning with no answer after it", passing=False)


def _written(output: Output, blank: Predictions) -> Mapping[str, Answer]:
    """The answers in an output whose record is of this same run, unless they answer other transcripts."""
    saved = read_predictions(output.path, blank.gold.benchmark, blank.gold.split)
    ours, theirs = blank.input.transcripts or {}, saved.input.transcripts or {}
    if saved.input.name != blank.input.name or any(ours.get(key) != theirs.get(key) for key in saved.answers):
        output.refuse_to_lose(output.path)
    return saved.answers
