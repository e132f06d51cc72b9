"""Questions asked in meetings. An answer is any number of spans of the transcript, scored by word position."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

from spokenqa.conditions.item import Item
from spokenqa.tasks.question import GoldAnswer
from spokenqa.tasks.task import AnswerForm, QuestionForm, Scoring, SpanDefaults, StockPrompts, Task
from spokenqa_metrics.answers import Answer, Offsets, Span
from spokenqa_metrics.meeting import Corrected, Paper
from spokenqa_metrics.words import MARKER, Marker, Transcript

# A MeeQA question id is its meeting's name and then a number.
_MEETING = re.compile(
    r"(?P<board>.*\.pdf)|(?P<FOMC>FOMC-Transcript-\d{8})|(?P<ICSI>B[a-z]{2}\d{3})"
    r"|(?P<AMI>(?:ES|IS|TS|IB|EN|IN)\d{4}[a-z]?)"
)
_VOTES = {
    "yes_no": "isquestionyesno",
    "self_contained": "isquestionselfcontained",
    "comprehensible": "isquestioncomprehensible",
    "relevant": "isquestionrelavent",
}


def meeting_of(key: str, row: Mapping[str, Any]) -> str:
    """The meeting that a row or its id names, or an empty text if neither does."""
    if named := row.get("meeting") or row.get("title") or row.get("group"):
        return str(named)
    if found := _MEETING.match(key):
        return found[0]
    return ""


def judged_labels(key: str, rows: Sequence[Mapping[str, Any]], judges: Sequence[GoldAnswer]) -> dict[str, str]:
    corpus = "other"
    if (meeting := _MEETING.match(key)) and meeting.lastgroup:
        corpus = meeting.lastgroup
    found = [answer for answer in judges if answer]
    return {
        "corpus": corpus,
        **{label: _majority([row.get(column) for row in rows]) for label, column in _VOTES.items()},
        "multi_span": _majority([len(answer) > 1 for answer in found] or [False]),
        "judges_agree": "yes" if len(found) in (0, len(judges)) else "no",
    }


def _majority(votes: Sequence[object]) -> str:
    said = [str(vote).lower() for vote in votes]
    yes, no = said.count("true"), said.count("false")
    if yes > no:
        return "yes"
    if no > yes:
        return "no"
    if yes:
        return "disputed"
    return "unlabelled"


def _first_utterance(marker: Marker, item: Item) -> Answer:
    context, start = item.context, 0
    if opening := marker.match(context):
        start = opening.end()
    if second := marker.search(context, start):
        context = context[: second.start()]
    return (Offsets(0, len(context.rstrip())),)


def _next_speaker(marker: Marker, item: Item) -> Answer:
    """The next speaker's turn, and no answer if the asker keeps talking. A turn may have a marker on each sentence."""
    context, askers = item.context, [found[0] for found in marker.finditer(item.question)]
    opening = marker.match(context)
    if not opening or (askers and _speaker(opening[0]) == _speaker(askers[-1])):
        return ()
    others = (found.start() for found in marker.finditer(context) if _speaker(found[0]) != _speaker(opening[0]))
    return (Offsets(0, len(context[: next(others, None)].rstrip())),)


def _speaker(marker: str) -> list[str]:
    return marker.casefold().split()


def _as_offsets(marker: Marker, answer: Answer, context: str, target: str) -> Answer:
    """An answer as offsets in the target.

    Every representation has the same words in the same order, so word positions carry over.
    """
    source = Transcript(context, marker)
    placed = source.place(answer)
    if context == target:
        return placed
    spans: list[Span] = []
    for span in placed:
        if not isinstance(span, Offsets):
            spans.append(span)
        elif words := source.covered(span):
            spans.append(Transcript(target, marker).offsets(words))
    return tuple(spans)


def _align(marker: Marker, context: str, answer: Answer) -> Answer:
    from spokenqa_metrics.alignment import align

    return align(context, answer, marker)


def _quote(marker: Marker, context: str, text: str) -> Answer:
    from spokenqa_metrics.alignment import find_quote

    return find_quote(context, text, marker)


@cache
def meeting_task(marker: Marker) -> Task:
    """The task for transcripts in which this pattern marks a change of speaker."""
    return Task(
        name="meeting",
        groups="meetings",
        scoring=Scoring(
            protocols={"corrected": type("Corrected", (Corrected,), {"marker": marker}), "paper": Paper},
            reported=("corrected", "paper"),
            judges_abstain=True,
            gold_copy_share=0.85,
        ),
        questions=QuestionForm(
            per_judge_ids=True,
            group=meeting_of,
            labels=judged_labels,
            can_be_spoken=False,
            question_comes_last=True,
            speaker_marker=marker,
            with_speaker_marker=meeting_task,
        ),
        answers=AnswerForm(
            multi_span=True,
            store=partial(_as_offsets, marker),
            align=partial(_align, marker),
            quote=partial(_quote, marker),
        ),
        prompts=StockPrompts(abstaining="meeting-1"),
        spans=SpanDefaults(
            max_answer_tokens=200,
            windows="first",
            loss="fhl",
            targets=lambda question: question.judges,
            tuned_lengths=(50, 100, 200, 250),  # The paper tries the last two.
        ),
        baselines={
            "first-utterance": partial(_first_utterance, marker),
            "next-speaker": partial(_next_speaker, marker),
        },
    )


MEETING = meeting_task(MARKER)
