"""The standard span loss and the Flat-Hierarchical Loss, equation 4 of the MeeQA paper."""

from typing import Any, NamedTuple

import torch

from spokenqa.systems.span.reader import ReaderOutput
from spokenqa.training.recipe import Weights

NO_SPAN = -1
"""The target of an answer that lies beyond the window. It adds no span loss."""


class Targets(NamedTuple):
    """What a batch should predict, for each judge. Judges of one question share a window, which is encoded once."""

    window: Any
    start: Any
    end: Any
    has_answer: Any


def row_losses(output: ReaderOutput, mask: Any, targets: Targets, weights: Weights | None) -> Any:
    """Each judge's loss: FHL, or the standard one without `weights`. "No answer" points at the null token."""

    def cross_entropy(logits: Any, positions: Any) -> Any:
        return -logits.masked_fill(mask == 0, -torch.inf).log_softmax(-1)[targets.window, positions.clamp(min=0)]

    span = (cross_entropy(output.start_logits, targets.start) + cross_entropy(output.end_logits, targets.end)) / 2
    span = torch.where(targets.start == NO_SPAN, 0.0, span)
    if weights is None:
        return span
    log_p = output.has_answer_logits.log_softmax(-1)[targets.window]
    answerability = -log_p.gather(1, targets.has_answer[:, None])[:, 0]
    predicted = log_p[:, 1].exp()  # Not detached: the span loss also trains the has-answer head.
    return weights.alpha * answerability + (weights.beta * predicted + weights.gamma * targets.has_answer) * span
