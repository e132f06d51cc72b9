"""A question's clip on its way to a system that hears it."""

import io
import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spokenqa.common.errors import InputError, require
from spokenqa.common.failure import Failure
from spokenqa.common.files import fingerprint
from spokenqa.systems.speech.clips import Clips
from spokenqa.tasks.question import Question

RATE = 16_000


@dataclass(frozen=True)
class Sound:
    samples: NDArray[np.float32]
    rate: int = RATE

    def wav(self) -> bytes:
        """One channel of 16 bits, which every server takes."""
        with wave.open(file := io.BytesIO(), "wb") as writer:
            writer.setparams((1, 2, self.rate, 0, "NONE", ""))
            writer.writeframes((self.samples.clip(-1, 1) * 32767).round().astype("<i2").tobytes())
        return file.getvalue()


def with_noise(samples: NDArray[np.float32], snr: float, seed: str) -> NDArray[np.float32]:
    """White noise, `snr` dB below the whole clip's mean power. The sum is scaled down if it would clip."""
    # RandomState, unlike Generator, promises the same numbers in every NumPy release.
    noise = np.random.RandomState(int(fingerprint(seed)[:8], 16)).standard_normal(len(samples))
    noisy = samples + noise * np.sqrt(np.mean(np.square(samples)) / np.mean(np.square(noise)) / 10 ** (snr / 10))
    scaled: NDArray[np.float32] = (noisy / max(1, np.abs(noisy).max())).astype(np.float32)
    return scaled


def sounds(ids: Sequence[str], clips: Clips, rate: int = RATE) -> Iterator[tuple[str, Sound | Failure]]:
    """In the order in which the clips come."""
    require("models", "soundfile", "soxr")
    from spokenqa.systems.speech.audio import read_clip

    for key, source in clips.read(ids):
        try:
            samples = read_clip(source, rate)
            yield key, Sound(samples if clips.noise is None else with_noise(samples, clips.noise, seed=key), rate)
        except InputError as error:
            yield key, Failure(str(error), passing=False)


def with_sound(
    questions: Sequence[Question], clips: Clips | None, rate: int = RATE
) -> Iterator[tuple[Question, Sound | Failure | None]]:
    if clips is None:
        return ((question, None) for question in questions)
    by_id = {question.id: question for question in questions}
    return ((by_id[key], sound) for key, sound in sounds(list(by_id), clips, rate))
