"""Speech recognisers from the Hub: Whisper, Speech2Text and CTC models such as wav2vec2."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import torch

from spokenqa.common.errors import InputError
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import Samples, Sound, with_sounds
from spokenqa.systems.devices import open_device
from spokenqa.systems.fast.layers import bf16_twin, has_bf16, pack_linears
from spokenqa.systems.fast.whisper import encode, share_cross_attention
from spokenqa.systems.model_files import resolve
from spokenqa.systems.record import RunSettings
from spokenqa.systems.request import Request
from spokenqa.systems.speech.pieces import spoken_pieces
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Response

_BEAMS = 5  # What the transformers pipeline uses.
_MAX_NEW_TOKENS = 256


class Recogniser:
    def __init__(self, request: Request) -> None:
        files, decoding = resolve(request.system, request.model.revision), request.speech
        files.expect("speech", "transcribing takes a Whisper, Speech2Text or CTC model")
        self.batch_size, self.ctc = decoding.batch_size, files.architecture.endswith("ForCTC")
        if self.ctc and (decoding.beams or 1) > 1:
            raise InputError(f"{files.name} is a CTC model, decoded greedily. Leave out --beams.")
        device = open_device(request.model.device)
        bf16 = request.model.precision == "auto" and has_bf16(device)
        auto_class = "AutoModelForCTC" if self.ctc else "AutoModelForSpeechSeq2Seq"
        self.whisper = files.config.get("model_type") == "whisper"
        model, missing = files.load(auto_class, dtype="bfloat16" if bf16 and not self.whisper else "float32")
        if lacking := [name for name in missing if "masked_spec_embed" not in name and "embed_positions" not in name]:
            raise InputError(f"{files.name} is not a trained recogniser: it lacks {min(lacking)}.")
        self.model = model.to(device)
        self.features, self.tokenizer = files.part("AutoFeatureExtractor"), files.part("AutoTokenizer")
        self.options: dict[str, Any] = {}
        if not self.ctc:
            self.options = {"num_beams": decoding.beams or _BEAMS, "max_new_tokens": _MAX_NEW_TOKENS}
        if getattr(getattr(model, "generation_config", None), "is_multilingual", False):
            self.options["task"] = "transcribe"  # With no language, it finds each clip's own, and never translates.
        if "task" in self.options and decoding.language:
            if f"<|{decoding.language}|>" not in model.generation_config.lang_to_id:
                raise InputError(
                    f"{files.name} does not know the language {decoding.language!r}. Give a code, like en."
                )
            self.options["language"] = decoding.language
        precision = "bf16" if bf16 else "fp32"
        settings = RunSettings(**self.options, precision=precision, batch_size=self.batch_size)
        self.record = files.record("speech", model, settings)
        if self.whisper:
            share_cross_attention(model)
            if bf16:  # The encoder does most of the arithmetic, and the decoder makes the close calls.
                model.model.encoder = bf16_twin(model.model.encoder)
            pack_linears(model)

    def work(self, items: Sequence[Item]) -> Batches:
        sounds = with_sounds(items, self.features.sampling_rate)
        while batch := list(islice(sounds, self.batch_size)):
            responses, pieces = {}, {}
            for item, sound in batch:
                if isinstance(sound, Sound):
                    pieces[item.id] = spoken_pieces(sound.samples, sound.rate)
                else:
                    responses[item.id] = Response(failure=sound)
            texts = self._transcribe([piece for own in pieces.values() for piece in own])
            for key, own in pieces.items():
                words = " ".join(islice(texts, len(own))).split()
                responses[key] = Response(reply=" ".join(words))
            yield responses

    def _transcribe(self, samples: Sequence[Samples]) -> Iterator[str]:
        # Padding leaks into the convolutions of the other models, and would make a clip depend on its neighbours.
        size = self.batch_size if self.whisper else 1
        for at in range(0, len(samples), size):
            inputs = self.features(
                samples[at : at + size], sampling_rate=self.features.sampling_rate, return_tensors="pt"
            )
            inputs = inputs.to(self.model.device, self.model.dtype)
            with torch.inference_mode():
                if self.whisper:
                    inputs = {"encoder_outputs": encode(self.model, inputs["input_features"])}
                if self.ctc:
                    texts = self.tokenizer.batch_decode(self.model(**inputs).logits.argmax(-1))
                    # A vocabulary of capitals has no case. Cased readers take such text for names, so it is
                    # lowered, as the released transcripts are.
                    texts = [text.lower() if text.isupper() else text for text in texts]
                else:
                    texts = self.tokenizer.batch_decode(
                        self.model.generate(**inputs, **self.options), skip_special_tokens=True
                    )
            yield from texts
