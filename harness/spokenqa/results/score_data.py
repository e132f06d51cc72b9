"""A system's scores as data for other programs: a dict for JSON, and a frame with a row for each question."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from spokenqa.results.scored import Scored, gold_texts
from spokenqa_metrics.scorer import CORRECT

if TYPE_CHECKING:
    import pandas as pd


def score_dict(result: Scored) -> dict[str, Any]:
    figures = result.scores.squad_keys()
    for metric, (score, threshold) in result.best.items():
        figures[f"best_{metric.key}"] = score
        figures[f"best_{metric.key}_thresh"] = threshold
    if result.best:
        figures["best_tuned_on"] = result.gold.key
    figures["abstained"] = result.abstained
    if result.guessing is not None:
        figures |= {"picked_none": result.picked_none, "guessing": result.guessing}
    figures |= {"missing": result.missing, "unplaced": result.unplaced, "ignored": result.ignored}
    figures |= result.effort()
    if result.grades:
        figures["disagreements"] = result.disagreements
    figures["protocol"] = result.protocol
    for protocol in result.gold.task.scoring.protocols:
        if protocol != result.protocol:
            other = result.under(protocol)
            figures[protocol] = {**other.scores.squad_keys(), "signature": other.signature}
    figures["slices"] = {}
    for name, summaries in result.slices.items():
        figures["slices"][name] = {value: {"total": own.total, **own.to_dict()} for value, own in summaries.items()}
    figures["signature"] = result.signature
    return figures


def score_frame(result: Scored) -> "pd.DataFrame":
    import pandas as pd

    gold, questions = result.gold, result.gold.questions
    frame = pd.DataFrame(
        {
            "id": [question.id for question in questions],
            "group": [question.group for question in questions],
            "has_answer": result.scores.answerable,
            **{metric.key: values for metric, values in result.scores.values.items()},
            "missing": [result.predictions is not None and key not in result.answers for key in gold.by_id],
            "unplaced": result.under(None).scores.unplaced,
            "prediction": list(map(result.answer_text, questions)),
            "question": gold.typed,
            "answers": list(map(gold_texts, questions)),
        }
    )
    if result.heard:
        frame["transcript"] = result.heard
    elif result.condition.source.is_released_transcript:
        frame["transcript"] = gold.released
    if result.word_errors:
        frame["wer"] = result.word_errors.rates
    if result.replies:
        frame["reply"] = list(map(result.replies.get, gold.by_id))
    if result.reasons:
        frame["reason"] = result.reasons
    if result.grades:
        frame["correct_by_rule"] = replace(result, grades=None).scores.values[CORRECT]
    if seconds := {key: own.seconds for key, own in result.responses.items() if own.seconds is not None}:
        frame["seconds"] = list(map(seconds.get, gold.by_id))
    taken = set(frame.columns)
    for name, masks in result.masks.items():
        column = f"slice_{name}" if name in taken else name
        for value, mask in masks.items():
            frame.loc[mask, column] = value
    return frame
