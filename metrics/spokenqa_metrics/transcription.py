"""How far spoken questions' transcripts are from the typed ones, and the slices that follow."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from spokenqa_metrics.scores import slice_masks
from spokenqa_metrics.squad import normalise, normalise_any_script
from spokenqa_metrics.uncertainty import GROUPS_FOR_A_MEAN, Floats, Groups, Interval, Mask, Sample

QUESTION_TYPES = ("who", "what", "where", "when", "why", "how")
WER_BANDS = ("0", "up to 0.2", "0.2 to 0.4", "0.4 to 0.6", "over 0.6")
SIMILAR_ABOVE = 0.9


def question_type(question: str) -> str:
    """A question's type. The first word that starts with a question word decides."""
    words = question.lower().split()
    return next((kind for word in words for kind in QUESTION_TYPES if word.startswith(kind)), "other")


def question_types(questions: Sequence[str]) -> dict[str, Mask]:
    return slice_masks([question_type(question) for question in questions], QUESTION_TYPES)


def similarity_slices(cosines: Sequence[float]) -> dict[str, Mask]:
    return slice_masks(["similar" if cosine > SIMILAR_ABOVE else "dissimilar" for cosine in cosines], ["similar"])


@dataclass(frozen=True, kw_only=True)
class ErrorRate:
    """Word error rates.

    `wer_mean` averages per-question rates, as the HeySQuAD paper does. `wer_pooled` is the usual WER.
    """

    total: int
    wer_mean: float
    wer_pooled: float
    wer_mean_ci: Interval | None
    wer_pooled_ci: Interval | None
    withheld: str | None
    """Why there are no intervals."""


class WordErrors:
    """Word errors of each transcript against its typed question, after SQuAD normalisation.

    In a script without spaces, each character is a word.
    """

    def __init__(self, typed: Sequence[str], heard: Sequence[str], as_published: bool = False) -> None:
        """`as_published` keeps the HeySQuAD paper's one accident: it counts a curly apostrophe as an error."""
        import jiwer

        words = normalise if as_published else normalise_any_script
        output = jiwer.process_words(list(map(words, typed)), list(map(words, heard)))
        self.substitutions: Counter[tuple[str, str]] = Counter()
        self.stretches: list[list[tuple[list[str], list[str]]]] = []
        """For each question, what was said and what was heard in each unbroken run of errors."""
        errors = []
        for said, written, chunks in zip(output.references, output.hypotheses, output.alignments, strict=True):
            count = 0
            for chunk in chunks:
                ours = said[chunk.ref_start_idx : chunk.ref_end_idx]
                theirs = written[chunk.hyp_start_idx : chunk.hyp_end_idx]
                if chunk.type != "equal":
                    count += max(len(ours), len(theirs))
                if chunk.type == "substitute":
                    self.substitutions.update(zip(ours, theirs, strict=True))
            errors.append(count)
            runs = (list(run) for equal, run in groupby(chunks, lambda chunk: chunk.type == "equal") if not equal)
            self.stretches.append(
                [
                    (said[r[0].ref_start_idx : r[-1].ref_end_idx], written[r[0].hyp_start_idx : r[-1].hyp_end_idx])
                    for r in runs
                ]
            )
        self.errors: Floats = np.array(errors, dtype=float)
        self.words: Floats = np.array([max(1, len(said)) for said in output.references], dtype=float)
        self.rates: Floats = self.errors / self.words

    def bands(self) -> dict[str, Mask]:
        """The questions in each band of error rates. Each band holds its upper edge."""
        return slice_masks([WER_BANDS[i] for i in np.searchsorted([0, 0.2, 0.4, 0.6], self.rates)], WER_BANDS)

    def summarise(self, groups: Groups, mask: Mask | None = None) -> ErrorRate:
        if mask is None:
            mask = np.ones(len(self.rates), dtype=bool)
        plain, by_length = Sample(groups, mask, scale=1), Sample(groups, mask, weights=self.words, scale=1)
        withheld = plain.withheld(GROUPS_FOR_A_MEAN)
        mean_ci = pooled_ci = None
        if not withheld:
            mean_ci = plain.interval(self.rates, bounds=(0.0, np.inf))
            pooled_ci = by_length.interval(self.rates, bounds=(0.0, np.inf))
        return ErrorRate(
            total=plain.size,
            wer_mean=plain.mean(self.rates),
            wer_pooled=by_length.mean(self.rates),
            wer_mean_ci=mean_ci,
            wer_pooled_ci=pooled_ci,
            withheld=withheld,
        )
