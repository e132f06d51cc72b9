"""Read a prediction file, and check that it answers what it is scored against."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec

from spokenqa import benchmarks
from spokenqa.benchmarks import own
from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.input import AUDIO
from spokenqa.common.errors import InputError, blaming, quoted
from spokenqa.common.files import PathLike
from spokenqa.inputs.answer_values import check_size, is_score, parse_answer
from spokenqa.inputs.completions import Reply
from spokenqa.inputs.ids import Ids
from spokenqa.inputs.records import Records, read_answers, read_no_answer_scores
from spokenqa.inputs.tables import FileOrData
from spokenqa.inputs.values import Number, clean_text
from spokenqa.predictions.matching import match, select
from spokenqa.predictions.predictions import FORMAT, Header, Predictions
from spokenqa.predictions.replies import answers_of
from spokenqa.predictions.transcripts import read_transcripts
from spokenqa.tasks.question import Question
from spokenqa_metrics.answers import Answer, answer_text
from spokenqa_metrics.replies import holds_reasoning


def read_header(records: Records) -> Header | None:
    """None unless the file is ours. A user's own wrapper may have a format or benchmark key too."""
    fields, version = records.header, str(records.header.get("format"))
    if version.isdecimal() and FORMAT < int(version[:9]) < 100:
        raise InputError(f"{records.name} has format {version}, from a later release. Upgrade spokenqa.")
    if version != str(FORMAT) or not {"benchmark", "split", "input"} <= fields.keys():
        return None
    noise = {"noise": float(fields["noise"])} if isinstance(fields.get("noise"), Number) else {}
    try:
        return msgspec.convert({"representation": None, **fields, "format": FORMAT, **noise}, Header)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{records.name}: {error}.") from None


def read_predictions(
    source: FileOrData,
    benchmark: PathLike | Benchmark,
    split: str = "dev",
    representation: str | None = None,
    *,
    ids: Ids | None = None,
    transcripts: FileOrData | None = None,
    any_input: bool = False,
    replies: bool = False,
    no_answer_scores: FileOrData | None = None,
    name: str | None = None,
) -> Predictions:
    """With `any_input`, a file that answers the same questions in another form is read as what it says it is."""
    benchmark = benchmarks.find(benchmark)
    records = read_answers(source, name)
    for key, value in records.pairs:
        if isinstance(value, list):
            with blaming(f"{records.name}: id {quoted(key)}"):
                check_size(value)
    header = read_header(records)
    if header:
        named = {other.name: other for other in benchmarks.same_dataset(benchmark)} if any_input else {}
        benchmark = named.get(header.benchmark, benchmark)
        _check_fit(header, records.name, benchmark, split, representation)
        representation = header.representation
        ids = header.subset if ids is None else ids
        transcripts = header.transcripts if transcripts is None else transcripts
    gold = select(benchmarks.load(benchmark, split, representation), ids)
    replies = not header and (replies or _are_replies(records))
    said: dict[str, Reply] = {}
    if header and not records.pairs:  # Every request of a run failed, or its shard was empty.
        answers, ignored, unfinished = dict[str, Answer](), 0, 0
    elif replies:
        said, ignored = match(records, gold, _reply)
        answers = answers_of(said, gold)
        unfinished = len(said) - len(answers)
    else:
        answers, ignored = match(
            records, gold, lambda value, q: parse_answer(value, q.context, gold.task.answers.multi_span)
        )
        unfinished = 0
        _refuse_scores(records, gold, answers)
    given = replace(gold.input, closed_book=gold.input.closed_book or bool(header and header.closed_book))
    if given.closed_book:
        gold.require_closed_book()
    if transcripts or (header and header.input == AUDIO):
        heard = read_transcripts(transcripts, gold, required=answers) if transcripts else None
        given = replace(given.heard(heard, header.clips), noise=header.noise) if header else given.heard(heard)
    predictions = Predictions(
        gold=gold,
        answers=answers,
        input=given,
        name=records.name,
        aligned=bool(header and header.aligned),
        replies=header.replies if header else replies,
        unfinished=unfinished,
        ignored=ignored,
        shard=header.shard if header else None,
        raw={key: reply.text for key, reply in said.items()},
        described=header is not None,
    )
    scores = (
        Records(records.name, records.no_answer)
        if no_answer_scores is None
        else read_no_answer_scores(no_answer_scores)
    )
    if scores.pairs or no_answer_scores is not None:
        return predictions.with_no_answer_scores(match(scores, gold, _no_answer_score)[0])
    return predictions


def _no_answer_score(value: Any, question: Question) -> float:
    with suppress(TypeError, ValueError):
        if math.isfinite(score := float(value)):
            return score
    raise InputError(f"a no-answer score is a finite number, not {quoted(value)}.")


def _are_replies(records: Records) -> bool:
    return records.name.endswith(".raw.json") or any(
        isinstance(v, Reply) or (isinstance(v, str) and holds_reasoning(v)) for _, v in records.pairs
    )


def _reply(value: Any, question: Question) -> Reply:
    if isinstance(value, Reply):
        return value._replace(text=clean_text(value.text))
    if not isinstance(value, str | None):
        raise InputError(f"a reply is text, not {quoted(value)}.")
    return Reply(clean_text(value or ""))


def _refuse_scores(records: Records, gold: Gold, answers: Mapping[str, Answer]) -> None:
    """Numbers are answers too, but not when all are numbers and the questions mostly ask for something else."""
    numeric = all(is_score(value) for _, value in records.pairs)
    if numeric and 2 * sum(_asks_for_a_number(gold.by_id[key], answers[key]) for key in answers) < len(answers):
        raise InputError(
            f"{records.name} holds a number for every id, as the no-answer scores in null_odds.json do. "
            "Give the answers, {id: text}, and pass this file with --no-answer-scores."
        )


def _asks_for_a_number(question: Question, answer: Answer) -> bool:
    text, wanted = (answer_text(question.context, spans) for spans in (answer, sum(question.judges, ())))
    looks_like_a_logit = len(text.partition(".")[2]) > 3
    return f" {text}" in question.context or (any(map(str.isdigit, wanted)) and not looks_like_a_logit)


def _check_fit(header: Header, name: str, benchmark: Benchmark, split: str, representation: str | None) -> None:
    if header.benchmark != benchmark.name:
        is_own = header.benchmark.startswith(own.PREFIX)
        answers = "another gold file, with other ids or contexts" if is_own else quoted(header.benchmark)
        raise InputError(f"{name} answers {answers}, not {benchmark.name}. Score it against that.")
    if benchmark.split(header.split) != benchmark.split(split):
        raise InputError(f"{name} answers the {header.split} split, not {split}. Pass --split {header.split}.")
    its = benchmark.representation(header.representation)
    if representation is not None and benchmark.representation(representation) != its:
        raise InputError(f"{name} answers the {its} representation, not {representation}. Leave out --representation.")
    if header.input != benchmark.input.name and not (header.input == AUDIO and benchmark.input.spoken):
        raise InputError(
            f"{name} says that its input was {quoted(header.input)}. {benchmark.name} gives {benchmark.input.name}."
        )
