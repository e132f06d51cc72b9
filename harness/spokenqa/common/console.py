"""Progress and warnings, which go to stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """A bar with the time left. In a log, where bars cannot redraw, a line for each tenth of a slow job."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, TimeRemainingColumn(), console=console, speed_estimate_period=300) as bar:
        bar.add_task(label, total=total, completed=done)
        (task,) = bar.tasks

        def advance(count: int) -> None:
            before = task.completed
            bar.advance(task.id, count)
            left = task.time_remaining or 0
            if not console.is_terminal and left > 5 and 10 * before // total < 10 * task.completed // total:
                note(f"{label}: {task.completed:.0f}/{total}, about {left:.0f} s left")

        yield advance
