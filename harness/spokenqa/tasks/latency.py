"""How long a system's replies took."""

from collections.abc import Iterable

import msgspec
import numpy as np

from spokenqa.tasks.response import Response


class Latency(msgspec.Struct, frozen=True):
    seconds_median: float
    seconds_p95: float
    concurrency: int
    """The median number of requests that were in flight at once."""


def latency_of(responses: Iterable[Response]) -> Latency | None:
    """The latency of these responses, or None for a system that answers in batches, where no reply has its own time."""
    timed = [(response.seconds, response.concurrency or 1) for response in responses if response.seconds is not None]
    if not timed:
        return None
    seconds, concurrency = np.array(timed).T
    median, p95 = np.percentile(seconds, [50, 95]).round(4).tolist()
    return Latency(seconds_median=median, seconds_p95=p95, concurrency=round(np.median(concurrency)))
