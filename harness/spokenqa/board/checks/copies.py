"""Whether an entry's answers look copied, from the gold or from another entry."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from spokenqa.board.entries.stored import EntryResult
from spokenqa.results.per_gold import answer_key
from spokenqa_metrics.scorer import Scorer

_SAMPLE = 600
# Good systems agree where they are right. Only copies also give the same wrong answers, abstentions aside.
_SAME, _SAME_ERRORS, _MIN_ERRORS = 0.95, 0.9, 10


def _sample(result: EntryResult) -> list[tuple[Scorer[Any], Any]]:
    """Evenly spread answers as their scorers see them, so that reformatting does not hide a copy."""
    assert result.predictions
    gold, answers = result.predictions.gold, result.predictions.answers
    step = 1 + len(gold.questions) // _SAMPLE
    scorers = answer_key(gold, gold.task.scoring.protocol()).scorers[::step]
    pairs = zip(scorers, gold.questions[::step], strict=True)
    return [(scorer, scorer.form(answers[question.id])) for scorer, question in pairs]


def copy_flags(subjects: Sequence[EntryResult], everyone: Sequence[EntryResult]) -> Iterator[str]:
    """A line for each subject whose answers look copied from the gold, or from one of `everyone`."""
    codes = {one: np.array([hash(scorer.spelled(form)) for scorer, form in _sample(one)]) for one in everyone}
    for subject in subjects:
        if subject.submission.baseline or not subject.predictions:
            continue
        where, sample = f"{subject.slug}/{subject.listed.files.predictions}", _sample(subject)
        right = np.array([form in scorer.judges for scorer, form in sample])
        if right.mean() >= subject.scored.gold.task.scoring.gold_copy_share and not subject.trained:
            yield f"{where} looks copied from gold: {right.mean():.0%} of sampled answers equal a judge's."
        wrong = ~right & np.array([form != scorer.form(()) for scorer, form in sample])
        related = subject.same_questions
        for other in everyone:
            if other is subject or other.listed.key not in related:
                continue
            same = codes[subject] == codes[other]
            if same.mean() >= _SAME and wrong.sum() >= _MIN_ERRORS and same[wrong].mean() >= _SAME_ERRORS:
                source = f"{other.slug} on {other.scored.gold}"
                yield f"{where} looks copied from {source}: {same.mean():.0%} of a sample agrees, errors too."
