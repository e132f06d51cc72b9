"""What the two `evaluate` modules have in common."""

from typing import Any, ClassVar

import datasets
import evaluate

from spokenqa.evaluate_modules import Rows, project, score_rows

TEXT = datasets.Value("string")
SPANS = {"text": datasets.List(TEXT), "answer_start": datasets.List(datasets.Value("int32"))}


class SpanMetric(evaluate.Metric):
    reference: ClassVar[dict[str, Any]]

    def _info(self) -> Any:
        prediction = {"id": TEXT, "prediction_text": datasets.List(TEXT)}
        features = datasets.Features({"predictions": prediction, "references": self.reference})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def add_batch(self, *, predictions: Rows, references: Rows) -> None:
        """Takes `prediction_text` as one text or as a list of an answer's parts."""
        texts = [(row["id"], row["prediction_text"]) for row in predictions]
        rows = [{"id": key, "prediction_text": text if isinstance(text, list) else [text]} for key, text in texts]
        super().add_batch(predictions=rows, references=project(references, list(self.reference)))

    def add(self, *, prediction: dict[str, Any], reference: dict[str, Any]) -> None:
        """Takes one question's prediction and reference."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(self, predictions: Rows, references: Rows, protocol: str | None = None) -> dict[str, Any]:
        return score_rows(list(predictions), list(references), protocol)
