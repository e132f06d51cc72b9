"""Time preparing clips against transcribing them: python bench/audio.py [COUNT [BENCHMARK]]

Speaking the questions and loading the model are not timed. The goal is a share of under a tenth.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from speak import speak
from spokenqa import benchmarks
from spokenqa.api.conditions import chosen_condition
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import with_sounds
from spokenqa.conditions.steps import steps_in
from spokenqa.systems import open_recogniser
from spokenqa.systems.request import Request
from timing import row

RECOGNISER = "openai/whisper-base"
NOISE_RATE, NOISE_SECONDS = 44_100, 300


def timed(work: Callable[[list[Item]], Iterable[object]], items: list[Item]) -> np.ndarray:
    """The seconds by the clock and of the processors, after one clip has warmed the work up."""
    list(work(items[:1]))
    started = np.array([time.perf_counter(), time.process_time()])
    for _ in work(items):
        pass
    return np.array([time.perf_counter(), time.process_time()]) - started


def heard_items(benchmark: str, clips: Path, **options: object) -> list[Item]:
    spoken = benchmarks.load(benchmark).subset([clip.stem for clip in clips.iterdir()])
    gold, condition = chosen_condition(spoken, steps_in(options), audio=clips)
    return list(gold.items(condition, gold.by_id).values())


def main(count: int, benchmark: str, folder: Path) -> None:
    speak(benchmark, count, clips := folder / "clips")
    noise = np.random.default_rng(0).uniform(-0.3, 0.3, NOISE_RATE * NOISE_SECONDS)
    soundfile.write(recording := folder / "noise.flac", noise, NOISE_RATE)
    items = partial(heard_items, benchmark, clips)
    transcribing = timed(open_recogniser(Request(RECOGNISER)).work, items())
    conditions = {
        "reverb": items(reverb=0.6),
        "white noise": items(noise=10),
        "recorded noise": items(noise=10, noise_from=recording),
        "phone": items(phone=True),
        "reverb, recorded noise and phone": items(reverb=0.6, noise=10, noise_from=recording, phone=True),
    }
    row(f"{count} clips", "ms a clip", "share of transcribing, by the clock", "by processor time")
    row("---", "---:", "---:", "---:")
    row(f"transcribing with {RECOGNISER}", f"{1000 * transcribing[0] / count:.1f}", "", "")
    for name, changed in conditions.items():
        preparing = timed(with_sounds, changed)
        row(name, f"{1000 * preparing[0] / count:.1f}", *(f"{share:.3f}" for share in preparing / transcribing))


if __name__ == "__main__":
    given = dict(enumerate(sys.argv[1:]))
    with tempfile.TemporaryDirectory() as scratch:
        main(int(given.get(0, 64)), given.get(1, "heysquad-human"), Path(scratch))
