"""The limit on requests in flight, against simulated servers. No real time passes."""

import heapq
import random

import pytest

from spokenqa.systems.server.pace import Pace


def simulate(slots, requests, *, spread=0.0, timeout=600, seed=0):
    """A server with `slots(now)` workers and a queue, and replies of about a second. Gives the time, and each wait."""
    pace, chance = Pace(None, timeout), random.Random(seed)
    now, free_at, in_flight, waits, sent = 0.0, [0.0] * 256, [], [], 0
    while len(waits) < requests:
        while sent < requests and len(in_flight) < pace.limit:
            slot = min(range(slots(now)), key=free_at.__getitem__)
            free_at[slot] = max(now, free_at[slot]) + chance.lognormvariate(-(spread**2) / 2, spread)
            heapq.heappush(in_flight, (free_at[slot], sent, now, pace.sending()))
            sent += 1
        now, _, started, its_round = heapq.heappop(in_flight)
        pace.answered(its_round, now - started)
        waits.append(now - started)
    return now, waits


@pytest.mark.parametrize("spread", [0, 0.3, 0.6])
@pytest.mark.parametrize("slots", [1, 4, 10, 64, 100])
def test_it_gets_near_the_servers_limit_and_queues_little(slots, spread):
    for seed in range(3):
        seconds, waits = simulate(lambda _: slots, 100 * slots, spread=spread, seed=seed)
        assert seconds < 100 / 0.7
        assert sorted(waits)[len(waits) // 2] < 1.8 + 4 / slots


def test_it_follows_a_server_that_grows_and_shrinks():
    seconds, _ = simulate(lambda now: 8 if now < 50 else 64, 400 + 6400)
    assert seconds < 150 / 0.8
    _, waits = simulate(lambda now: 64 if now < 30 else 4, 4000)
    assert max(waits[-100:]) < 3


def test_a_queue_is_never_filled_to_the_timeout():
    assert max(simulate(lambda _: 1, 200, timeout=5)[1]) < 5


def test_a_fixed_limit_stays():
    pace = Pace(8, timeout=600)
    pace.overloaded(room=1)
    pace.answered(pace.sending(), 1.0)
    assert pace.limit == 8
