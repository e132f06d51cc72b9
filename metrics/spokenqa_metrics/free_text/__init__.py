"""Whether a free-text reply gives a gold answer, and why. It is a fixed rule with no model, set out in `rule`."""

from spokenqa_metrics.free_text.rule import gives_answer, verdict_on
from spokenqa_metrics.free_text.verdict import Verdict

__all__ = ["Verdict", "gives_answer", "verdict_on"]
