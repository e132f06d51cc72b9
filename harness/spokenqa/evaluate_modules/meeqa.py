"""MeeQA's metric for `evaluate.load`."""

from spokenqa.evaluate_modules import base


class MeeQAMetric(base.SpanMetric):
    """Exact match and word-position F1 under the n-1 rule."""

    reference = {"id": base.TEXT, "context": base.TEXT, "group": base.TEXT, "judges": [base.SPANS]}  # noqa: RUF012
