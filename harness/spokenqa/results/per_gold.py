"""What is worked out once for a split, however many systems are scored on it."""

import csv
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from spokenqa.benchmarks.gold import Gold
from spokenqa.tasks.question import Options, Question
from spokenqa_metrics.scores import AnswerKey, Slices
from spokenqa_metrics.transcription import WordErrors, similarity_slices
from spokenqa_metrics.uncertainty import Groups

P = ParamSpec("P")
T = TypeVar("T")


def _per_gold(function: Callable[Concatenate[Gold, P], T]) -> Callable[Concatenate[Gold, P], T]:
    """Unlike `functools.cache`, this lets a large gold file leave memory with its last result."""
    kept: WeakKeyDictionary[Gold, dict[Any, T]] = WeakKeyDictionary()

    @wraps(function)
    def cached(gold: Gold, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if args not in (values := kept.setdefault(gold, {})):
            values[args] = function(gold, *args, **kwargs)
        return values[args]

    return cached


@_per_gold
def groups(gold: Gold) -> Groups:
    kind = gold.task.groups
    if all(question.group == question.id for question in gold.questions) and gold.is_closed_book:
        kind = "questions"
    return Groups([question.group for question in gold.questions], kind=kind)


@_per_gold
def answer_key(gold: Gold, protocol: str, /) -> AnswerKey:
    contexts, judges = [q.context for q in gold.questions], [q.judges for q in gold.questions]
    asked, choices = gold.typed, None
    if gold.task.questions.has_choices:
        asked = [_stem(question, typed) for question, typed in zip(gold.questions, gold.typed, strict=True)]
        choices = [question.choices for question in gold.questions]
    return AnswerKey(
        gold.benchmark.scorer(protocol),
        questions=asked,
        contexts=contexts,
        judges=judges,
        groups=groups(gold),
        choices=choices,
    )


def _stem(question: Question, typed: str) -> str:
    """What a question asks, without any options that its text lists."""
    if isinstance(question.options, Options) and question.options.stem is not None:
        return question.options.stem
    return typed


@_per_gold
def question_slices(gold: Gold) -> Slices:
    """Those that hold whatever a system was given."""
    return gold.task.scoring.slices(gold.questions, gold.typed)


def word_errors(gold: Gold, heard: Sequence[str]) -> WordErrors | None:
    as_published = gold.benchmark.published_wer and list(heard) == gold.released
    return WordErrors(said, heard, as_published) if (said := gold.said) else None


@_per_gold
def released_errors(gold: Gold) -> WordErrors | None:
    return word_errors(gold, gold.released)


def error_kinds(gold: Gold, errors: WordErrors) -> list[set[str]]:
    from spokenqa_metrics import error_costs

    passages = (question.context for question in (gold.whole or gold).questions)
    return error_costs.error_kinds(gold.said or gold.typed, errors, passages)


@_per_gold
def released_error_kinds(gold: Gold) -> list[set[str]] | None:
    return error_kinds(gold, errors) if (errors := released_errors(gold)) else None


@_per_gold
def released_slices(gold: Gold) -> Slices:
    """By how well the released transcripts match what was said."""
    slices = {"wer_band": errors.bands()} if (errors := released_errors(gold)) else {}
    if table := gold.benchmark.cosines:
        cosine = {row["id"]: float(row["cosine"]) for row in csv.DictReader(table.read_text("utf-8").splitlines())}
        slices["similarity"] = similarity_slices([cosine[key] for key in gold.by_id])
    return slices
