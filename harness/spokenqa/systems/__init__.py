"""The registry of systems. A new kind of system is one file and one line here."""

from collections.abc import Callable
from pathlib import Path

from spokenqa.benchmarks.types import Gold
from spokenqa.errors import unknown
from spokenqa.systems.baselines import BASELINES, open_baseline
from spokenqa.systems.endpoint import open_endpoint
from spokenqa.systems.request import Request, System


def _open_model(request: Request, gold: Gold) -> System | None:
    from spokenqa.systems.model_files import resolve

    if "/" not in request.system and not Path(request.system).exists():
        error = unknown("system", request.system, BASELINES)
        if "Did you mean" in str(error):
            raise error
    files = resolve(request.system, request.revision)
    if files.kind == "generative":
        from spokenqa.systems.generative import LocalGenerator

        return LocalGenerator(files, request, gold)
    files.expect("span", "run takes span models and text generators")
    from spokenqa.systems.span import SpanModel

    return SpanModel(files, request, gold)


SYSTEMS: dict[str, Callable[[Request, Gold], System | None]] = {
    "endpoint": open_endpoint,
    "baseline": open_baseline,
}
"""Each opens a request that is its own and returns None for any other. What none takes is a Hub id or a folder."""


def open_system(request: Request, gold: Gold) -> System:
    return next(system for opener in (*SYSTEMS.values(), _open_model) if (system := opener(request, gold)))
