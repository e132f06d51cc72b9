"""Speak a benchmark's typed questions with a Piper voice: python bench/speak.py BENCHMARK COUNT FOLDER"""

import sys
import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from spokenqa import benchmarks

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def speak(benchmark: str, count: int, folder: Path) -> None:
    """The questions are spread evenly over the benchmark. The voice adds no noise, so clips are repeatable."""
    model, config = (hf_hub_download("rhasspy/piper-voices", VOICE + suffix) for suffix in ("", ".json"))
    voice, gold = PiperVoice.load(model, config), benchmarks.load(benchmark)
    folder.mkdir(parents=True, exist_ok=True)
    for key, text in list(zip(gold.by_id, gold.typed, strict=True))[:: len(gold.typed) // count][:count]:
        with wave.open(str(folder / f"{key}.wav"), "wb") as file:
            voice.synthesize_wav(text, file, SynthesisConfig(noise_scale=0, noise_w_scale=0))


if __name__ == "__main__":
    speak(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
