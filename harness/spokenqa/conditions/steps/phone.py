"""Pass the clip through a telephone line."""

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spokenqa.conditions.step import AudioStep, Stage, option

if TYPE_CHECKING:
    from spokenqa.conditions.item import Samples

LINE_RATE = 8000

# The filter is flat from 300 to 3400 Hz, and 60 dB down 100 Hz outside that. Its cutoffs lie halfway.
_CUTOFFS = (250, 3450)
_HALF_TAPS = 160
_KAISER_BETA = 5.65


@dataclass(frozen=True)
class Phone(AudioStep):
    stage = Stage.LINE

    phone: bool = option("Pass the clip through a telephone line: 8 kHz, 300 to 3400 Hz, G.711.", default=True)

    def change(self, samples: "Samples", seed: str) -> "Samples":
        from spokenqa.conditions.sound import RATE, resampled, unclipped

        return unclipped(resampled(on_the_line(samples), LINE_RATE, RATE))

    def signature(self) -> dict[str, str]:
        return {"phone": "g711"}

    def label(self) -> str:
        return "phone"


def on_the_line(samples: "Samples") -> "Samples":
    """The samples as the line carries them: at its rate, in its band, and in the 8 bits of G.711's μ-law."""
    import soundfile

    from spokenqa.conditions.sound import RATE, resampled, unclipped

    narrow = unclipped(_in_band(resampled(samples, RATE, LINE_RATE)))
    soundfile.write(coded := io.BytesIO(), narrow, LINE_RATE, format="WAV", subtype="ULAW")
    coded.seek(0)
    decoded: Samples = soundfile.read(coded, dtype="float32")[0]
    return decoded


def _in_band(samples: "Samples") -> "Samples":
    """The samples after a windowed-sinc band-pass filter, without its delay."""
    import numpy as np

    from spokenqa.conditions.sound import convolved

    taps = np.arange(-_HALF_TAPS, _HALF_TAPS + 1)
    low, high = (2 * cutoff / LINE_RATE for cutoff in _CUTOFFS)
    response = (high * np.sinc(high * taps) - low * np.sinc(low * taps)) * np.kaiser(len(taps), _KAISER_BETA)
    return convolved(samples, response)[_HALF_TAPS:-_HALF_TAPS]


STEP = Phone
