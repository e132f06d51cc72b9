"""Models on this machine that hear the question, through their processor's chat template."""

import base64
from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError
from msgspec.structs import replace

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.common.failure import Failure
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import RATE, Sound, with_sounds
from spokenqa.systems.chat.generation import Generation, chat_limit, load_generator
from spokenqa.systems.chat.prompting import Message, Prompt
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.request import Request
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Response


class LocalListener:
    def __init__(self, files: ModelFiles, request: Request, gold: Gold) -> None:
        request.settings.only("a model that hears the audio", "max_answer_tokens")
        self.prompt, self.processor = Prompt(request, gold), files.part("AutoProcessor")
        features = getattr(self.processor, "feature_extractor", None) or getattr(
            self.processor, "audio_processor", None
        )
        if features is None:
            raise InputError(f"{files.name} takes no audio. Transcribe for it with --asr, in place of --input audio.")
        self.rate = getattr(features, "sampling_rate", RATE)
        self.model, precision = load_generator(files, request, files.generator_class)
        limit = request.settings.max_answer_tokens or chat_limit(self.model)
        self.generation = Generation(self.model, self.processor.tokenizer, limit)
        settings = replace(self.prompt.settings, max_answer_tokens=limit, decoding="greedy", precision=precision)
        self.record = self.prompt.describe(files.record("generative", self.model, settings))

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
        return inputs.to(self.model.device, self.model.dtype)

    def _takes_plain_text(self) -> bool:
        """Granite Speech's template is a text model's, and the clip's place is marked by a token in the text."""
        template = self.processor.chat_template or getattr(self.processor.tokenizer, "chat_template", None)
        return isinstance(template, str) and "audio" not in template.lower() and hasattr(self.processor, "audio_token")

    def _ask(self, item: Item, sound: Sound | Failure) -> Response:
        if isinstance(sound, Failure):
            return Response(failure=sound)
        inputs = self.inputs(item.context, sound, item.choices)
        (tokens,) = self.generation.generate(inputs)
        return self.generation.reply(inputs["input_ids"][0].tolist(), tokens)

    def work(self, items: Sequence[Item]) -> Batches:
        """One at a time, since padding a clip can change what these models hear."""
        for item, sound in with_sounds(items, self.rate):
            assert sound
            yield {item.id: self._ask(item, sound)}


def _in_parts(message: Message) -> Message:
    content = message["content"]
    return {**message, "content": [{"type": "text", "text": content}] if isinstance(content, str) else content}
