"""The method page's worked example. Its text is invented, and its figures come from the real scorer."""

from typing import Any

from spokenqa_metrics.meeting import Corrected
from spokenqa_metrics.scorer import leave_one_out

_CONTEXT = "& SPEAKER_1: On Friday, if the parts arrive. & SPEAKER_0: Good."
_JUDGES = ["On Friday,", "On Friday, if the parts arrive.", ""]
_PREDICTION = "on friday, if"


def worked_example() -> dict[str, Any]:
    scorer = Corrected(_CONTEXT, [(text,) for text in _JUDGES])
    form = scorer.form((_PREDICTION,))
    f1 = [100 * scorer.compare(form, judge)[1] for judge in scorer.judges]
    return {
        "question": "When does it ship?",
        "context": _CONTEXT,
        "prediction": _PREDICTION,
        "judges": [(text, f1[i], max(f1[:i] + f1[i + 1 :])) for i, text in enumerate(_JUDGES)],
        "score": leave_one_out(f1),
    }
