"""Whether an entry's answers look copied, from the gold or from another entry."""

from collections.abc import Iterator, Sequence

import numpy as np

from spokenqa.board import marks
from spokenqa.board.entries import EntryResult

# Good systems agree where they are right. Only copies also give the same wrong answers, abstentions aside.
_SAME, _SAME_ERRORS, _MIN_ERRORS = 0.95, 0.9, 10


def copy_flags(subjects: Sequence[EntryResult], everyone: Sequence[EntryResult]) -> Iterator[str]:
    coded = {one: np.array(one.marks.sample) for one in everyone}
    for subject in subjects:
        if subject.submission.baseline or not subject.predictions:
            continue
        where, sample = f"{subject.slug}/{subject.listed.files.predictions}", marks.sample(subject.predictions)
        right = np.array([form in scorer.judges for scorer, form in sample])
        if right.mean() >= subject.scored.gold.task.gold_copy_share and not subject.trained:
            yield f"{where} looks copied from gold: {right.mean():.0%} of sampled answers equal a judge's."
        wrong = ~right & np.array([form != scorer.form(()) for scorer, form in sample])
        related = subject.same_questions
        for other in everyone:
            if other is subject or other.listed.key not in related:
                continue
            same = coded[subject] == coded[other]
            if same.mean() >= _SAME and wrong.sum() >= _MIN_ERRORS and same[wrong].mean() >= _SAME_ERRORS:
                source = f"{other.slug} on {other.scored.gold}"
                yield f"{where} looks copied from {source}: {same.mean():.0%} of a sample agrees, errors too."
