"""The result that users get: a system's scores, which print as `score` does."""

from typing import TYPE_CHECKING, Any

from spokenqa.predictions.predictions import Predictions
from spokenqa.results.report import Report, Reported
from spokenqa.results.score_data import score_dict, score_frame
from spokenqa.results.score_report import score_report
from spokenqa.results.scored import Scored

if TYPE_CHECKING:
    import pandas as pd


class Result(Scored, Reported):
    """The scores of one system, or of the judges. Each metric is an attribute, such as `f1` with `f1_ci`."""

    def report(self, slices: bool = False) -> Report:
        return score_report(self, slices)

    def to_dict(self) -> dict[str, Any]:
        """What `score --json` prints."""
        return score_dict(self)

    def to_pandas(self) -> "pd.DataFrame":
        """One row for each question: its scores, its texts, and its value in each slice."""
        return score_frame(self)


def score_predictions(predictions: Predictions, protocol: str | None = None, *, allow_missing: bool = False) -> Result:
    if not allow_missing or predictions.shard:
        predictions.require_complete("Add them, or pass --allow-missing to score each of them 0.")
    return Result(predictions.gold, predictions, predictions.gold.task.scoring.protocol(protocol))
