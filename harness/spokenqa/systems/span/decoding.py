"""From a model's logits to its best span, and the decision whether to answer at all."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spokenqa.systems.span.windows import Window
from spokenqa_metrics.answers import Answer, Offsets

Probability = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Logits(NamedTuple):
    """A model's output for one window. `has_answer` is in log odds, and 0 if the model has no such head."""

    start: NDArray[np.float32]
    end: NDArray[np.float32]
    has_answer: float = 0.0


class Best(NamedTuple):
    """The best span over all of a question's windows, and what it was up against."""

    span: Offsets | None
    lead: float
    """Its score minus that of the best other span."""
    over_null: float
    """Its score minus the lowest score that any window gave to "no answer"."""
    probability: float
    """Its share of a softmax over all candidate spans."""
    has_answer: float


def best_span(windows: Sequence[Window], logits: Sequence[Logits], max_answer_tokens: int) -> Best:
    """Exact: every span of up to `max_answer_tokens` context tokens is scored."""
    leaders: dict[Offsets, float] = {}
    total = -math.inf
    for window, (start, end, _) in zip(windows, logits, strict=True):
        starts, ends = window.offsets.T
        if not (starts < ends).any():
            continue
        context, width = slice(window.first, window.first + len(starts)), min(max_answer_tokens, len(starts))
        closing = np.append(np.where(starts < ends, end[context], -np.inf), np.full(width - 1, -np.inf, np.float32))
        scores = start[context, None] + sliding_window_view(closing, width)
        top = float(scores.max())
        total = np.logaddexp(total, top + math.log(np.exp(scores - top).sum()))
        found: set[Offsets] = set()
        while len(found) < 2:  # Two tokens can give the same characters, and those are not rivals.
            first, length = divmod(int(scores.argmax()), width)
            if not (score := float(scores[first, length])) > -math.inf:
                break
            scores[first, length] = -np.inf
            found.add(span := Offsets(int(starts[first]), int(ends[first + length])))
            leaders[span] = max(score, leaders.get(span, -math.inf))
    if not leaders:
        return Best(None, math.inf, -math.inf, 0.0, -math.inf)
    (span, score), *rivals = sorted(leaders.items(), key=lambda item: -item[1])
    null = min(float(out.start[w.null] + out.end[w.null]) for w, out in zip(windows, logits, strict=True))
    lead = score - rivals[0][1] if rivals else math.inf
    return Best(span, lead, score - null, math.exp(score - total), max(out.has_answer for out in logits))


def _log_odds(probability: float) -> float:
    if not 0 < probability < 1:
        return math.copysign(1e9, probability - 0.5)
    return math.log(probability / (1 - probability))


class Decision(msgspec.Struct, omit_defaults=True, frozen=True):
    """When to abstain. With τ1 and τ2 it is the MeeQA paper's rule, and otherwise SQuAD 2.0's."""

    max_answer_tokens: Annotated[int, msgspec.Meta(ge=1)]
    abstain: bool
    null_threshold: float = 0.0
    """Abstain when "no answer" beats the best span by this much."""
    tau1: Probability | None = None
    tau2: Probability | None = None
    """Abstain when P(has answer) ≤ τ1 and P(best span) ≤ τ2."""

    def slack(self, best: Best) -> float:
        """How far, in logits, the question is on the side of answering."""
        if best.span is None or not self.abstain:
            return math.inf if best.span else -math.inf
        return (self.null_threshold if self.tau1 is None else 0) - self.no_answer_score(best)

    def no_answer_score(self, best: Best) -> float:
        """As in SQuAD 2.0's null_odds.json. Under the MeeQA paper's rule, 0 is where τ1 and τ2 decide."""
        if self.tau1 is None or self.tau2 is None:
            return -best.over_null
        return -max(best.has_answer - _log_odds(self.tau1), _log_odds(best.probability) - _log_odds(self.tau2))

    def answer(self, best: Best) -> Answer:
        return (best.span,) if best.span and self.slack(best) > 0 else ()

    def margin(self, best: Best) -> float:
        """The least change in logits that would change the answer."""
        slack = self.slack(best)
        return min(slack, best.lead) if slack > 0 else -slack
