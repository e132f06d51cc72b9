"""A clip's samples, in one channel at the rate that a recogniser wants."""

import io
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from spokenqa.common.errors import InputError

Samples = NDArray[np.float32]

MAX_SECONDS = 600
PIECE_SECONDS = 30


def read_clip(source: Path | bytes, rate: int) -> Samples:
    """The clip's own header gives its rate and channels."""
    try:
        with soundfile.SoundFile(io.BytesIO(source) if isinstance(source, bytes) else source) as clip:
            if clip.frames > MAX_SECONDS * clip.samplerate:
                raise InputError(f"longer than the limit of {MAX_SECONDS // 60} minutes")
            samples, own_rate = clip.read(dtype="float32", always_2d=True).mean(axis=1), clip.samplerate
    except (soundfile.SoundFileError, OSError):
        raise InputError("not readable as audio") from None
    if len(samples) < own_rate / 20 or not np.isfinite(samples).all():
        raise InputError("holds no sound")
    resampled: Samples = soxr.resample(samples, own_rate, rate)
    return resampled


def pieces(samples: Samples, rate: int) -> list[Samples]:
    """Split a long clip into pieces of 30 seconds at most, each ending in the quietest moment of its last ten."""
    parts, frame = [], rate // 10
    while len(samples) > PIECE_SECONDS * rate:
        first = (PIECE_SECONDS - 10) * rate
        energy = np.square(samples[first : first + 99 * frame]).reshape(-1, frame).sum(axis=1)
        cut = first + int(energy.argmin()) * frame + frame // 2
        parts.append(samples[:cut])
        samples = samples[cut:]
    return [*parts, samples]
