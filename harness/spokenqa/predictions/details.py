"""What a run leaves beside its answers: a chat model's replies, or a span model's best spans."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spokenqa.common.errors import InputError
from spokenqa.inputs.answer_values import parse_answer
from spokenqa.inputs.completions import Reply
from spokenqa.predictions.predictions import Candidate, Predictions
from spokenqa.predictions.replies import answer_of
from spokenqa_metrics.answers import Unplaced

Details = Mapping[str, Mapping[str, Any]]
"""By the kind of side file, "raw" or "spans", and then by question id."""


def with_details(predictions: Predictions, details: Details) -> Predictions:
    """Scores stay as they are. A side file that does not cover the answers is passed over."""
    gold, answers = predictions.gold, dict(predictions.answers)
    raw = {key: text for key, text in details.get("raw", {}).items() if key in gold.by_id and isinstance(text, str)}
    for key in (key for key in raw if Unplaced in map(type, answers.get(key, ()))):
        if (with_words := answer_of(Reply(raw[key]), gold.by_id[key].context, gold.task)) == answers[key]:
            answers[key] = with_words
    spans, candidates = details.get("spans", {}), dict(predictions.candidates)
    if answers.keys() <= spans.keys() and not candidates:
        try:
            for key in answers:
                best = parse_answer(spans[key]["best"], gold.by_id[key].context, gold.task.answers.multi_span)
                candidates[key] = Candidate(best, float(spans[key]["no_answer"]))
        except (LookupError, TypeError, ValueError):
            raise InputError(f"The .spans.json beside {predictions.name} is damaged. Remove it.") from None
    return replace(predictions, answers=answers, raw=raw or predictions.raw, candidates=candidates)


def joined_details(parts: Sequence[Details], ids: Iterable[str]) -> dict[str, dict[str, Any]]:
    """In the order of the questions, however the work was divided."""
    order = {key: place for place, key in enumerate(ids)}
    joined: dict[str, dict[str, Any]] = {}
    for kind, values in (item for part in parts for item in part.items()):
        joined.setdefault(kind, {}).update({key: values[key] for key in values if key in order})
    return {kind: dict(sorted(values.items(), key=lambda item: order[item[0]])) for kind, values in joined.items()}
