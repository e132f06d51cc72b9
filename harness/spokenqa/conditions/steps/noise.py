"""Add white noise to the question's clip."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from spokenqa.common.errors import InputError
from spokenqa.conditions.step import AudioStep, Stage, option

if TYPE_CHECKING:
    from spokenqa.conditions.item import Samples


@dataclass(frozen=True)
class Noise(AudioStep):
    stage = Stage.NOISE

    noise: float = option("Add white noise, this many decibels below the clip's own power.", metavar="SNR_DB")

    def __post_init__(self) -> None:
        if not -50 <= self.noise <= 100:
            raise InputError("--noise takes a signal-to-noise ratio from -50 to 100 dB.")

    def change(self, samples: "Samples", seed: str) -> "Samples":
        import numpy as np

        from spokenqa.conditions.sound import seeded, unclipped

        noise = seeded(seed).standard_normal(len(samples))
        gain = np.sqrt(np.mean(np.square(samples)) / np.mean(np.square(noise)) / 10 ** (self.noise / 10))
        return unclipped(samples + gain * noise)

    def signature(self) -> dict[str, str]:
        return {"noise": f"{self.noise:g}dB"}

    def label(self) -> str:
        return f"noise at {self.noise:g} dB"


STEP = Noise
