"""Score spoken question answering on MeeQA and HeySQuAD.

>>> import spokenqa
>>> spokenqa.score("meeqa", "predictions.json", split="test").f1  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spokenqa.common.errors import InputError

if TYPE_CHECKING:
    from spokenqa.api.data import export, load_dataset, metric_path, questions
    from spokenqa.api.listing import list_benchmarks
    from spokenqa.api.running import merge, run, transcribe
    from spokenqa.api.scoring import Comparison, Result, compare, human, score, wer
    from spokenqa.api.submitting import build, check, submit
    from spokenqa.api.tabulating import table
    from spokenqa.api.training import train

__all__ = [
    "Comparison", "InputError", "Result", "build", "check", "compare", "export", "human", "list_benchmarks",
    "load_dataset", "merge", "metric_path", "questions", "run", "score", "submit", "table", "train", "transcribe",
    "wer",
]  # fmt: skip

_MODULES = ("data", "scoring", "listing", "tabulating", "running", "submitting", "training")


def __getattr__(name: str) -> Any:
    # Each job loads on first use, so that `--help` does not wait for NumPy, nor `score` for the model runners.
    if name in __all__:
        for module in _MODULES:
            if job := getattr(import_module(f"spokenqa.api.{module}"), name, None):
                return job
    raise AttributeError(f"module 'spokenqa' has no attribute {name!r}")
