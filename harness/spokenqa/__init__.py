"""Score spoken question answering on MeeQA and HeySQuAD.

>>> import spokenqa
>>> spokenqa.score("meeqa", "predictions.json", split="test").f1  # doctest: +SKIP
"""

from typing import TYPE_CHECKING, Any

from spokenqa.errors import InputError

if TYPE_CHECKING:
    from spokenqa.api import Result, compare, human, load_dataset, metric_path, questions, score

__all__ = ["InputError", "Result", "compare", "human", "load_dataset", "metric_path", "questions", "score"]


def __getattr__(name: str) -> Any:
    # The API loads on first use, so that `spokenqa --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'spokenqa' has no attribute {name!r}")
    from spokenqa import api

    return getattr(api, name)
