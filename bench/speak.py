"""Speak a benchmark's typed questions with a Piper voice: python bench/speak.py BENCHMARK COUNT FOLDER"""

import sys
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.common.files import write
from spokenqa.conditions.steps.voice import Voice

VOICE = "en_US-ljspeech-medium"


def speak(benchmark: str, count: int, folder: Path) -> None:
    """Write the clips that `--voice` makes of some questions, which are spread evenly over the benchmark."""
    gold = benchmarks.load(benchmark)
    questions = dict(list(zip(gold.by_id, gold.typed, strict=True))[:: len(gold.typed) // count][:count])
    for key, clip in Voice(VOICE).recordings(questions).read(list(questions)):
        write(folder / f"{key}.wav", clip)


if __name__ == "__main__":
    speak(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
