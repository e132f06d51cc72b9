"""Questions about a passage, as in SQuAD. An answer is one span, scored as a bag of words."""

from collections.abc import Iterable, Sequence
from functools import partial

from spokenqa.tasks.question import Question, gold_span, passage_of
from spokenqa.tasks.task import AnswerForm, Scoring, StockPrompts, Task, label_slices
from spokenqa_metrics.scorer import CORRECT
from spokenqa_metrics.scores import Slices
from spokenqa_metrics.squad import Squad, SquadLeaveOneOut, protocols_for
from spokenqa_metrics.transcription import question_types


def passage_question(key: str, question: str, context: str, answers: Iterable[tuple[str, int]]) -> Question:
    judges = tuple((gold_span(context, text, start),) for text, start in answers if text)
    return Question(key, question, context, group=passage_of(context), judges=judges)


def _slices(questions: Sequence[Question], typed: Sequence[str]) -> Slices:
    """The slices by label and by question type. The type is the typed question's, so that slices pair across inputs."""
    return {"question_type": question_types(typed), **label_slices(questions, typed)}


PASSAGE = Task(
    name="passage",
    groups="passages",
    scoring=Scoring(
        protocols={"squad": Squad, "n-1": SquadLeaveOneOut},
        for_own_data=partial(protocols_for, published=False),
        aliases={"corrected": "squad", "paper": "squad"},  # The HeySQuAD paper uses SQuAD's metric unchanged.
        slices=_slices,
        human_title="Human (typed, n-1)",
        closed_book_metric=CORRECT,  # With the passage, copying it would be right on about half of the questions.
    ),
    answers=AnswerForm(reference=lambda question: {"answers": question.hub_layout(sum(question.judges, ()))}),
    prompts=StockPrompts(
        without_context="closed-book-1",
        for_clips={"passage-1": "passage-audio-1", "passage-or-none-1": "passage-or-none-audio-1"},
    ),
)
