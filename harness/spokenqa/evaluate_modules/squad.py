"""SQuAD's metric for `evaluate.load`."""

from spokenqa.evaluate_modules import base


class SquadMetric(base.SpanMetric):
    """SQuAD 1.1 and 2.0 exact match and F1."""

    reference = {"id": base.TEXT, "context": base.TEXT, "answers": base.SPANS}  # noqa: RUF012
