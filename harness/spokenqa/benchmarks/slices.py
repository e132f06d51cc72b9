"""The slices that each task's questions fall into."""

from collections.abc import Callable

from spokenqa.benchmarks.types import Gold, Loaded
from spokenqa_metrics.scores import Slices, slice_masks
from spokenqa_metrics.transcription import question_types


def label_slices(gold: Gold) -> Slices:
    return {
        name: slice_masks([question.labels[name] for question in gold.questions], ("yes", "no"))
        for name in gold.questions[0].labels
    }


def as_asked(gold: Gold) -> list[str]:
    return [question.question for question in gold.questions]


def typed_from(read: Callable[[str, str | None], Loaded], gold: Gold) -> list[str]:
    """Each question as it is in the typed benchmark that `read` loads."""
    typed = {question.id: question.question for question in read(gold.split, None)[0]}
    return [typed[question.id] for question in gold.questions]


def type_slices(gold: Gold) -> Slices:
    """By the typed question's type, so that slices pair across inputs."""
    return {"question_type": question_types(gold.typed)}


def spoken_slices(gold: Gold) -> Slices:
    return {**type_slices(gold), "wer_band": gold.word_errors.bands()}


def typed_labels(gold: Gold) -> list[str]:
    return [question.labels["typed"] for question in gold.questions]
