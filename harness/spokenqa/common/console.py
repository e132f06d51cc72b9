"""Progress and warnings, which go to stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_WORTH_A_LINE = 5
"""In a log, only a wait or a job of more than so many seconds is mentioned."""

_waits: dict[object, tuple[float, str]] = {}
"""When each present wait ends, and its reason."""


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def waiting(seconds: float, reason: str) -> Iterator[None]:
    """Show a wait beside the progress bar. A log gets a line, unless a wait as long has just had one."""
    ends, key = time.monotonic() + seconds, object()
    latest = max((end for end, _ in list(_waits.values())), default=time.monotonic())
    if ends - latest > _WORTH_A_LINE and not sys.stderr.isatty():
        note(f"Waiting {seconds:.0f} s: {reason}.")
    _waits[key] = ends, reason
    try:
        yield
    finally:
        del _waits[key]


def _present_wait() -> str:
    ends, reason = max(list(_waits.values()), default=(0.0, ""))
    if (left := ends - time.monotonic()) < 1:
        return ""
    return f"waiting {left:.0f} s: {reason}"


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """A bar with the time left. In a log, where bars cannot redraw, a line for each tenth of a slow job."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, TextColumn, TimeRemainingColumn

    class WaitColumn(ProgressColumn):
        def render(self, task: Any) -> str:
            return _present_wait()

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, WaitColumn(), console=console, speed_estimate_period=300) as bar:
        bar.add_task(label, total=total, completed=done)
        (task,) = bar.tasks

        def advance(count: int) -> None:
            before = task.completed
            bar.advance(task.id, count)
            left = task.time_remaining or 0
            if not console.is_terminal and left > _WORTH_A_LINE and 10 * before // total < 10 * task.completed // total:
                note(f"{label}: {task.completed:.0f}/{total}, about {left:.0f} s left")

        yield advance
