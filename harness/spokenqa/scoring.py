"""The scorer's result: per-question scores, and everything that reports are made of."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spokenqa.benchmarks.types import MEETING, Gold
from spokenqa.predictions.file import Predictions
from spokenqa_metrics import METRIC_VERSION
from spokenqa_metrics.answers import answer_text
from spokenqa_metrics.resampling import Interval
from spokenqa_metrics.scores import Scores, Slices, Summary
from spokenqa_metrics.transcription import WordErrors, similarity_slices

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The scores of one system, or of the judges against each other. All run from 0 to 100."""

    gold: Gold
    predictions: Predictions | None
    protocol: str
    embed: bool = False
    """Whether to compute how similar a system's own transcripts are, which needs a model."""

    def __repr__(self) -> str:
        return f"Result(exact={self.exact}, f1={self.f1}, f1_ci={self.f1_ci}, signature={self.signature!r})"

    @cached_property
    def scores(self) -> Scores:
        judge = self.gold.judge(self.protocol)
        if self.predictions is None:
            return judge.human
        return judge.score([self.predictions.answers.get(key) for key in self.gold.by_id])

    def under(self, protocol: str) -> "Result":
        """The same predictions under another protocol."""
        protocol = self.gold.task.protocol(protocol)
        return self if protocol == self.protocol else Result(self.gold, self.predictions, protocol, self.embed)

    @property
    def exact(self) -> float | None:
        return self.scores.parts["All"].exact

    @property
    def f1(self) -> float | None:
        return self.scores.parts["All"].f1

    @property
    def exact_ci(self) -> Interval | None:
        return self.scores.parts["All"].exact_ci

    @property
    def f1_ci(self) -> Interval | None:
        return self.scores.parts["All"].f1_ci

    @property
    def total(self) -> int:
        return self.scores.parts["All"].total

    @property
    def has_answer(self) -> Summary:
        return self.scores.parts["HasAns"]

    @property
    def no_answer(self) -> Summary:
        return self.scores.parts["NoAns"]

    @property
    def missing(self) -> int:
        return len(self.predictions.missing) if self.predictions else 0

    @property
    def ignored(self) -> int:
        return self.predictions.ignored if self.predictions else 0

    @cached_property
    def unplaced(self) -> int:
        """How many answers quote text that is not in the transcript."""
        return int(self.under("corrected").scores.unplaced.sum()) if self.gold.task is MEETING else 0

    @property
    def input(self) -> str:
        return self.predictions.input if self.predictions else self.gold.benchmark.input

    @cached_property
    def heard(self) -> list[str] | None:
        """The system's own transcript of each question, if it came with them."""
        own = self.predictions and self.predictions.transcripts
        return [own.get(key, "") for key in self.gold.by_id] if own else None

    @cached_property
    def word_errors(self) -> WordErrors | None:
        """The errors in the transcripts that this system read, where those are known."""
        if self.heard:
            return WordErrors(self.gold.typed, self.heard)
        return self.gold.word_errors if "wer_band" in self.gold.slices_for(self.input) else None

    @cached_property
    def masks(self) -> Slices:
        """The slices. Those by transcription quality always describe what this system heard."""
        masks = dict(self.gold.slices_for(self.input))
        if self.heard and self.word_errors:
            masks["wer_band"] = self.word_errors.bands()
            if self.embed:
                from spokenqa.speech.similarity import cosines

                masks["similarity"] = similarity_slices(cosines(self.gold.typed, self.heard))
        return masks

    @cached_property
    def slices(self) -> dict[str, dict[str, Summary]]:
        return self.scores.by_slice(self.masks)

    @property
    def signature(self) -> str:
        """Equal signatures mean comparable numbers."""
        gold = self.gold
        fields = {
            "split": gold.split,
            "input": self.input,
            "repr": gold.representation,
            "data": gold.checksum[:8],
            "protocol": self.protocol,
            "metric": METRIC_VERSION,
            "subset": gold.subset_tag,
            "aligned": self.predictions and self.predictions.aligned and "yes",
            "missing": self.missing,
        }
        return "|".join([gold.benchmark.name, *(f"{key}:{value}" for key, value in fields.items() if value)])

    def to_dict(self) -> dict[str, Any]:
        """What `score --json` prints."""
        others = [self.under(name) for name in self.gold.task.protocols if name != self.protocol]
        return {
            **self.scores.squad_keys(),
            "missing": self.missing,
            "unplaced": self.unplaced,
            "ignored": self.ignored,
            "protocol": self.protocol,
            **{other.protocol: {**other.scores.squad_keys(), "signature": other.signature} for other in others},
            "slices": {name: {k: asdict(v) for k, v in values.items()} for name, values in self.slices.items()},
            "signature": self.signature,
        }

    def to_pandas(self) -> "pd.DataFrame":
        """One row for each question, with its scores and its value in each slice."""
        import pandas as pd

        questions, answers = self.gold.questions, self.predictions.answers if self.predictions else {}
        frame = pd.DataFrame(
            {
                "id": [q.id for q in questions],
                "group": [q.group for q in questions],
                "has_answer": self.scores.answerable,
                "exact": self.scores.exact,
                "f1": self.scores.f1,
                "missing": [self.predictions is not None and q.id not in answers for q in questions],
                "unplaced": self.under("corrected").scores.unplaced,
                "prediction": [answer_text(q.context, answers.get(q.id, ())) for q in questions],
            }
        )
        for name, values in self.masks.items():
            for value, mask in values.items():
                frame.loc[mask, name] = value
        return frame


def evaluate(
    predictions: Predictions, protocol: str | None = None, allow_missing: bool = False, embed: bool = False
) -> Result:
    if not allow_missing or predictions.shard:
        predictions.require_complete("Add them, or pass --allow-missing to score each of them 0.")
    return Result(predictions.gold, predictions, predictions.gold.task.protocol(protocol), embed)
