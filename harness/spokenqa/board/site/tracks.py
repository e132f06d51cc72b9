"""Describe results, their tracks and their tables in the terms that the site and the reports are built from."""

import re
from dataclasses import replace
from typing import Any

from spokenqa.benchmarks.gold import Gold
from spokenqa.conditions.condition import Condition
from spokenqa.results import per_gold
from spokenqa.results.scored import Scored
from spokenqa.tasks.response import Response
from spokenqa_leaderboard.model import Entry, Run, Table, Track
from spokenqa_leaderboard.shown import ReplyTimes, ShownAnswer, ShownQuestion
from spokenqa_metrics.choices import LETTERS
from spokenqa_metrics.formatting import figure


def shown_protocols(gold: Gold, protocol: str | None = None) -> list[str]:
    """The protocols that a page offers, with the ranking one first. A paper's own is only for the paper's questions."""
    if gold.benchmark.official_arithmetic:
        return gold.task.scoring.reported_with(protocol)
    return [gold.task.scoring.protocol(protocol)]


def people_of(gold: Gold, given: Condition) -> dict[str, str]:
    """For each protocol, the one that sets systems beside the judges. It is empty if there is no such comparison."""
    if given.closed_book or not per_gold.answer_key(gold, gold.task.scoring.protocol()).human.parts["All"].total:
        return {}
    return {protocol: gold.task.scoring.beside_people(protocol) for protocol in shown_protocols(gold)}


def _remarks(response: Response) -> list[str]:
    remarks = []
    if response.failure:
        remarks.append(f"It failed: {response.failure.reason}.")
    if response.transcribed:
        remarks.append("The reply was only audio, and this is what a recogniser heard in it.")
    if response.cut:
        remarks.append("The reply was cut off before the model had ended it.")
    if response.prompt_cut:
        remarks.append("The prompt was shortened to fit the model.")
    if response.seconds is not None:
        remarks.append(f"The reply took {figure(response.seconds, 2)} s.")
    return remarks


def shown_answers(result: Scored) -> list[ShownAnswer]:
    """All that the question browser says of each answer, but for its clips."""
    predictions, shown = result.predictions, []
    if predictions is None:
        return [ShownAnswer() for _ in result.gold.questions]
    overruled = {case["id"] for case in result.disagreements}
    for i, question in enumerate(result.gold.questions):
        response = predictions.responses.get(question.id, Response())
        answer = ShownAnswer(
            spans=predictions.answers.get(question.id),
            text=result.answer_text(question),
            reply=response.reply,
            remarks=_remarks(response),
        )
        if result.heard:
            answer.heard = result.heard[i]
        if result.reasons:
            answer.reason = result.reasons[i]
        if question.id in overruled:
            answer.reason = f"the grader overruled the rule, whose reason was: {answer.reason}"
        shown.append(answer)
    return shown


def run_of(entry: Entry, results: list[Scored], **about: Any) -> Run:
    """One system's run. `results` has its result under each protocol that is shown, with the ranking one first."""
    result = results[0]
    if result.word_errors:
        about["wer"] = result.word_errors.summarise(result.scores.groups)
    if result.gold.source.spoken == "question":
        about["error_kinds"] = result.error_kinds
    if latency := result.latency:
        about["latency"] = ReplyTimes(latency.seconds_median, latency.seconds_p95, latency.concurrency)
    return Run(
        entry,
        scores={other.protocol: other.scores for other in results},
        signatures={other.protocol: other.signature for other in results},
        slices=result.masks,
        abstained=result.abstained,
        is_human=result.predictions is None,
        **about,
    )


def _shown_questions(gold: Gold, given: Condition) -> list[ShownQuestion]:
    shown = []
    for question, typed in zip(gold.questions, gold.typed, strict=True):
        own = ShownQuestion(question.id, question.question, context=question.context, judges=question.judges)
        own.options = [
            f"{letter}. {text}" for letter, text in zip(LETTERS, question.item().choices, strict=False) if text
        ]
        if given.source.spoken == "question":
            own.typed = typed
        if given.source.is_audio:
            own.question = typed
        shown.append(own)
    return shown


def _title(given: Condition) -> str:
    """A track's heading. A card's name for a condition stands before "speech" only if it is a plain word."""
    name = given.source.speaker
    if not given.source.is_released_transcript or not name or name.isalpha():
        return given.title
    if rate := re.fullmatch(r"wer-?(\d+)", name):
        return f"Speech at {rate[1]}% WER"
    return f"Speech ({name})"


def track_key(gold: Gold, given: Condition) -> str:
    parts = [gold.benchmark.name, gold.split]
    if given.source.is_audio:
        parts.append(given.source.name)
    if given.variant:
        parts.append(given.variant)
    if given.closed_book:
        parts.append("closed-book")
    return ".".join(parts)


def track_of(gold: Gold, given: Condition, runs: list[Run], *, with_text: bool) -> Track:
    """The track of these runs, which have the same protocols and the same ranking metric."""
    source, human = given.source, {}
    for protocol, scores in runs[0].scores.items():
        human[protocol] = replace(per_gold.answer_key(gold, protocol).human, main=scores.main)
    name = source.name
    if source.is_audio:
        name = f"{source.speaker or 'the'}-{source.name}"
    if given.variant:
        name += f"-{given.variant}"
    slices = dict(per_gold.question_slices(gold))
    if source.is_released_transcript:
        slices |= per_gold.released_slices(gold)
    track = Track(
        key=track_key(gold, given),
        benchmark=gold.benchmark.name,
        input=source.name,
        name=name,
        title=_title(given),
        runs=runs,
        human=human,
        slices=slices,
        gold=gold.answers_checksum[:8],
        withheld=given.closed_book and not gold.is_closed_book,
    )
    if with_text:
        return replace(track, items=_shown_questions(gold, given))
    return track


def table_of(gold: Gold, tracks: list[Track], *, closed_book: bool) -> Table:
    benchmark, variant, groups = gold.benchmark, [], gold.task.groups
    if len(benchmark.splits) > 1:
        variant.append(gold.split)
    if closed_book and not gold.is_closed_book:
        variant.append("closed book")
    if len({question.group for question in gold.questions}) == len(gold.questions):
        groups = "questions"
    return Table(
        dataset=benchmark.dataset,
        split=gold.split,
        key="-".join([benchmark.dataset.key, *variant]).replace(" ", "-"),
        title=" ".join([benchmark.dataset.title, *variant]),
        variant=" ".join(variant) or "with the passage",
        groups=groups,
        turns=gold.task.questions.speaker_marker,
        closed_book=closed_book,
        public=not benchmark.can_be_edited,
        ids=list(gold.by_id),
        tracks=tracks,
    )
