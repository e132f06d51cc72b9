"""SQuAD's exact match and F1, with `correct` beside them.

Where nothing is unanswerable, version 2.0's rule gives version 1.1's numbers.
"""

import re
import string
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from spokenqa_metrics.answers import Answer, Unplaced, answer_text
from spokenqa_metrics.free_text import gives_answer
from spokenqa_metrics.scorer import CORRECT, EXACT, F1, Marks, Scorer, leave_one_out, overlap_f1

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


@lru_cache(maxsize=4096)  # A second protocol asks for the same answers again.
def normalise(text: str) -> str:
    """Lower case, with ASCII punctuation and then articles dropped."""
    return " ".join(_ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split())


@lru_cache(maxsize=4096)
def _word_f1(answer: str, judge: str) -> float:
    ours, theirs = answer.split(), judge.split()
    shared = 0 if set(ours).isdisjoint(theirs) else (Counter(ours) & Counter(theirs)).total()
    return overlap_f1(shared, len(ours), len(theirs))


def _best(scores: Sequence[float]) -> float:
    return max(scores)


class Normalised(str):
    """Compares as SQuAD's normal form, and remembers how it was written."""

    written = ""


class Squad(Scorer[Normalised]):
    """The best score over the gold answers that do not normalise to nothing."""

    metrics = (EXACT, F1, CORRECT)
    combine = staticmethod(_best)

    def __init__(self, context: str, judges: Sequence[Answer], question: str = "") -> None:
        super().__init__(context, judges, question)
        self.judges = [judge for judge in self.judges if judge] or [Normalised()]

    def form(self, answer: Answer) -> Normalised:
        if Unplaced in map(type, answer):
            return Normalised("<unplaced>")  # No normalised text has such a word.
        written = answer_text(self.context, answer)
        form = Normalised(normalise(written))
        form.written = written
        return form

    def compare(self, answer: Normalised, judge: Normalised) -> Marks:
        if answer == judge:
            return 1.0, 1.0, 1.0
        return 0.0, _word_f1(answer, judge), float(gives_answer(answer.written, judge.written, self.question))


class SquadLeaveOneOut(Squad):
    """SQuAD's comparison under the n-1 rule, which puts systems on the same footing as the human score."""

    combine = staticmethod(leave_one_out)
