"""The registry of systems. A new kind of system is one file and one line here."""

from collections.abc import Callable
from pathlib import Path

from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError, closest, require, unknown
from spokenqa.systems.baselines import baseline_names, open_baseline
from spokenqa.systems.function import open_function
from spokenqa.systems.request import Request
from spokenqa.systems.worker import Worker


def _open_endpoint(request: Request, gold: Gold) -> Worker | None:
    if request.server.endpoint is None:
        return None
    from spokenqa.systems.chat.endpoint import Endpoint

    return Endpoint(request, gold)


def _open_model(request: Request, gold: Gold) -> Worker:
    from spokenqa.systems.model_files import resolve

    name = request.system
    if "/" not in name and not Path(name).exists() and closest(name, baseline_names()):
        raise unknown("system", name, baseline_names())
    files = resolve(name, request.model.revision, hearing=request.form.has_clip)
    if files.kind == "generative" and request.form.has_clip:
        from spokenqa.systems.chat.listening import LocalListener

        return LocalListener(files, request, gold)
    if files.kind == "generative":
        from spokenqa.systems.chat.local import LocalGenerator

        return LocalGenerator(files, request, gold)
    files.expect("span", "run takes span models and text generators")
    from spokenqa.systems.span.runner import SpanModel

    return SpanModel(files, request, gold)


SYSTEMS: dict[str, Callable[[Request, Gold], Worker | None]] = {
    "function": open_function,
    "endpoint": _open_endpoint,
    "baseline": open_baseline,
}
"""Each opens a request that is its own and returns None for any other. What none takes is a Hub id or a folder."""


def own_representation(request: Request, benchmark: Benchmark) -> str | None:
    """A checkpoint is run on what it was trained on, unless the user says otherwise."""
    from spokenqa.systems.model_files import trained_representation

    is_model = "/" in request.system or Path(request.system).is_dir()
    if not benchmark.representations or not is_model or request.function or request.server.endpoint:
        return None
    return trained_representation(request.system, request.model.revision)


def open_system(request: Request, gold: Gold) -> Worker:
    return next(system for opener in (*SYSTEMS.values(), _open_model) if (system := opener(request, gold)))


def open_recogniser(request: Request) -> Worker:
    if request.server.endpoint is not None:
        from spokenqa.systems.speech.hosted import HostedRecogniser

        return HostedRecogniser(request)
    if request.server.extra_body:
        raise InputError("--extra-body needs --endpoint.")
    require("models", "torch", "transformers")
    from spokenqa.systems.speech.recogniser import Recogniser

    return Recogniser(request)
