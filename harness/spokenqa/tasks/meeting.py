"""Questions asked in meetings. An answer is any number of spans of the transcript, scored by word position."""

from spokenqa.tasks.question import Question
from spokenqa.tasks.task import Task
from spokenqa_metrics.answers import Answer, Offsets, Span
from spokenqa_metrics.meeting import Corrected, Paper
from spokenqa_metrics.words import MARKER, Transcript


def first_utterance(question: Question) -> Answer:
    marker = MARKER.search(question.context, 1)
    return (Offsets(0, len(question.context[: marker.start() if marker else None].rstrip())),)


def next_speaker(question: Question) -> Answer:
    """The next speaker's turn, and no answer if the asker keeps talking. A turn may have a marker on each sentence."""
    context, askers = question.context, MARKER.findall(question.question)
    opening = MARKER.match(context)
    if not opening or (askers and _speaker(opening[0]) == _speaker(askers[-1])):
        return ()
    others = (marker.start() for marker in MARKER.finditer(context) if _speaker(marker[0]) != _speaker(opening[0]))
    return (Offsets(0, len(context[: next(others, None)].rstrip())),)


def _speaker(marker: str) -> str:
    return marker.rpartition("_")[2]


def _as_offsets(answer: Answer, context: str, target: str) -> Answer:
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


def _align(context: str, answer: Answer) -> Answer:
    from spokenqa_metrics.alignment import align

    return align(context, answer)


def _quote(context: str, text: str) -> Answer:
    from spokenqa_metrics.alignment import find_quote

    return find_quote(context, text)


MEETING = Task(
    name="meeting",
    groups="meetings",
    protocols={"corrected": Corrected, "paper": Paper},
    reported_protocols=("corrected", "paper"),
    judges_abstain=True,
    gold_copy_share=0.85,
    multi_span=True,
    per_judge_ids=True,
    turns=True,
    store=_as_offsets,
    align=_align,
    quote=_quote,
    baselines={"first-utterance": first_utterance, "next-speaker": next_speaker},
    abstaining_prompt="meeting-1",
    max_answer_tokens=200,
    windows="first",
    loss="fhl",
    targets=lambda question: question.judges,
    tuned_lengths=(50, 100, 200, 250),  # The paper tries the last two.
)
