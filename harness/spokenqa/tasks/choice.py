"""Multiple choice. A question has lettered options, and a reply picks one of them or none."""

from typing import Any

from spokenqa.tasks.question import Question
from spokenqa.tasks.task import AnswerForm, QuestionForm, Scoring, StockPrompts, Task
from spokenqa_metrics.answers import answer_text
from spokenqa_metrics.choices import LETTERS
from spokenqa_metrics.choices.scorer import Choice, protocols_for
from spokenqa_metrics.replies import turn_in


def _reference(question: Question) -> dict[str, Any]:
    """The options, and each right one as its letter with its text, which a gold file cannot misread."""
    answers = [answer_text(question.context, judge) for judge in question.judges]
    return {"choices": list(question.choices), "answers": answers}


CHOICE = Task(
    name="choice",
    groups="passages",
    scoring=Scoring(protocols={"choice": Choice}, for_own_data=protocols_for, gold_copy_share=0.99),
    questions=QuestionForm(has_choices=True),
    # An answer is all that the model said after its thoughts, so that a better rule corrects stored runs too.
    answers=AnswerForm(
        read=turn_in,
        quote=lambda context, text: (text,),
        store=lambda answer, context, target: answer,
        reference=_reference,
    ),
    prompts=StockPrompts(plain="choice-passage-1", abstaining="choice-passage-1", without_context="choice-1"),
    baselines={"first-option": lambda item: (LETTERS[0],)},
)
