"""Models on this machine that hear the question, through their processor's chat template."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from jinja2 import TemplateError
from msgspec.structs import replace

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.common.failure import Failure
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import RATE, Sound, with_sounds
from spokenqa.systems.chat.generation import TOO_LARGE, Generation, chat_limit, load_generator
from spokenqa.systems.chat.processors import audio_processor
from spokenqa.systems.chat.prompting import Message, Prompt
from spokenqa.systems.devices import on_device
from spokenqa.systems.fast.joined_replies import can_join, decode_joined
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.request import Request
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Response

_SORTED_BATCHES = 4  # So many batches of clips are held and sorted together, which bounds memory.
_HELD_BYTES = 2**31  # Some processors pad every clip to five minutes.


class LocalListener:
    def __init__(self, files: ModelFiles, request: Request, gold: Gold) -> None:
        request.settings.only("a model that hears the audio", "max_answer_tokens")
        self.prompt, self.processor = Prompt(request, gold), audio_processor(files)
        features = getattr(self.processor, "feature_extractor", None) or getattr(
            self.processor, "audio_processor", None
        )
        if features is None:
            raise InputError(f"{files.name} takes no audio. Transcribe for it with --asr, in place of --input audio.")
        tokenizer = self.processor.tokenizer
        self.processor.chat_template = self.processor.chat_template or getattr(tokenizer, "chat_template", None)
        self.rate = getattr(features, "sampling_rate", RATE)
        self.model, precision = load_generator(files, request, files.generator_class)
        limit = request.settings.max_answer_tokens or chat_limit(self.model)
        self.generation = Generation(self.model, tokenizer, limit)
        settings = replace(self.prompt.settings, max_answer_tokens=limit, decoding="greedy", precision=precision)
        self.record = self.prompt.describe(files.record("generative", self.model, settings))
        with files.loading():
            self.joins = can_join(self.model, self._trial_inputs())

    def _trial_inputs(self) -> list[Any]:
        """Two short prompts of different lengths."""
        tone = np.sin(np.arange(self.rate, dtype=np.float32) / 5) / 4
        clips = {"": Sound(tone, self.rate), "The ferry leaves at noon.": Sound(tone[::2], self.rate)}
        return [self.inputs(context, sound) for context, sound in clips.items()]

    def inputs(self, context: str, sound: Sound, choices: Sequence[str] = ()) -> Any:
        # Most processors take the samples. Voxtral's takes a file.
        clip = {"type": "audio", "audio": sound.samples, "base64": base64.b64encode(sound.wav()).decode()}
        messages, tokenizer = self.prompt.spoken_messages(clip, context, choices), self.processor.tokenizer
        try:
            if self._takes_plain_text():
                parts = [part.get("text", self.processor.audio_token) for part in messages[-1]["content"]]
                turns = [*messages[:-1], {"role": "user", "content": "".join(parts)}]
                text = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
                inputs = self.processor(text=text, audio=sound.samples, return_tensors="pt")
            else:
                options = {"add_generation_prompt": True, "tokenize": True, "return_dict": True, "return_tensors": "pt"}
                inputs = self.processor.apply_chat_template(list(map(_in_parts, messages)), **options)
        except (TemplateError, ImportError) as error:
            raise InputError(
                f"The model's processor cannot take this prompt: {' '.join(str(error).split())[:200]}"
            ) from None
        return inputs

    def _takes_plain_text(self) -> bool:
        """Granite Speech's template is a text model's, and the clip's place is marked by a token in the text."""
        template = self.processor.chat_template
        return isinstance(template, str) and "audio" not in template.lower() and hasattr(self.processor, "audio_token")

    def work(self, items: Sequence[Item]) -> Batches:
        sounds = with_sounds(sorted(items, key=lambda item: -len(item.context)), self.rate)
        while heard := self._next_inputs(sounds):
            yield from self._answer(heard)

    def _next_inputs(self, sounds: Iterator[tuple[Item, Sound | Failure | None]]) -> dict[str, Any]:
        """By id: the model's inputs for the next few batches, or why a clip has none."""
        budget = self.generation.budget
        tokens_left, bytes_left = _SORTED_BATCHES * budget.tokens, _HELD_BYTES
        heard: dict[str, Any] = {}
        for item, sound in sounds:
            if isinstance(sound, Sound):
                heard[item.id] = self.inputs(item.context, sound, item.choices)
                tokens_left -= max(_length(heard[item.id]), budget.shortest)
                bytes_left -= sum(getattr(value, "nbytes", 0) for value in heard[item.id].values())
            else:
                heard[item.id] = sound
            if tokens_left <= 0 or bytes_left <= 0 or not self.joins:
                break
        return heard

    def _answer(self, heard: dict[str, Any]) -> Batches:
        failed = {key: Response(failure=why) for key, why in heard.items() if isinstance(why, Failure)}
        if failed:
            yield failed
        lengths = {key: _length(inputs) for key, inputs in heard.items() if key not in failed}
        yield from self.generation.budget.run(
            lengths, lambda keys: self._respond([heard[key] for key in keys]), too_large=TOO_LARGE
        )

    def _respond(self, batch: Sequence[Any]) -> list[Response]:
        replies = None
        if self.joins:
            replies = decode_joined(self.model, batch, self.generation.is_over)
        if replies is None:
            replies = [self.generation.generate(on_device(inputs, self.model))[0] for inputs in batch]
        prompts = [inputs["input_ids"][0].tolist() for inputs in batch]
        return list(map(self.generation.reply, prompts, replies))


def _length(inputs: Any) -> int:
    return int(inputs["input_ids"].shape[1])


def _in_parts(message: Message) -> Message:
    content = message["content"]
    return {**message, "content": [{"type": "text", "text": content}] if isinstance(content, str) else content}
