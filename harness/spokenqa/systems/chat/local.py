"""Text generators that run on this machine: encoder-decoders and causal language models."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from msgspec.structs import replace
from transformers import GenerationConfig

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.systems.chat.prompting import Prompt
from spokenqa.systems.hardware import has_bf16, open_device
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.request import Request
from spokenqa.tasks.question import Question

_MAX_TOKENS = 8192
_BATCH_CHARACTERS = 16_000


class LocalGenerator:
    def __init__(self, files: ModelFiles, request: Request, gold: Gold) -> None:
        request.settings.only("a generative model", "max_tokens", "max_answer_tokens")
        self.prompt, self.keep_end = Prompt(request, gold), gold.task.turns
        device = open_device(request.model.device)
        # Generation has no close calls to redo, so a CPU keeps to fp32. On a GPU, memory decides what can run.
        bf16 = request.model.precision == "auto" and device.type == "cuda" and has_bf16(device)
        self.causal = not files.config.get("is_encoder_decoder")
        auto_class = "AutoModelForCausalLM" if self.causal else "AutoModelForSeq2SeqLM"
        model, missing = files.load(auto_class, dtype="bfloat16" if bf16 else "float32")
        if missing:
            raise InputError(f"{files.name} cannot generate text: it lacks {min(missing)}.")
        self.model = model.to(device)
        self.tokenizer = files.part("AutoTokenizer", padding_side="left" if self.causal else "right")
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        # A fresh configuration, so that a checkpoint's own sampling and penalties cannot apply.
        own = model.generation_config
        model.generation_config = GenerationConfig(
            **{name: getattr(own, name) for name in ("bos_token_id", "eos_token_id", "decoder_start_token_id")},
            pad_token_id=self.tokenizer.pad_token_id,
            do_sample=False,
            max_new_tokens=self.prompt.max_answer_tokens,
        )
        positions = getattr(model.config, "max_position_embeddings", None) or 1 << 30
        positions -= self.prompt.max_answer_tokens if self.causal else 0
        self.max_tokens = request.settings.max_tokens or min(self.tokenizer.model_max_length, positions, _MAX_TOKENS)
        if self.max_tokens > positions:
            raise InputError(f"{files.name} has room for a prompt of {positions} tokens. Lower --max-tokens.")
        settings = replace(self.prompt.settings, max_tokens=self.max_tokens, precision="bf16" if bf16 else "fp32")
        self.record = files.record("generative", model, settings)

    def _encode(self, question: str, context: str) -> list[int]:
        text, chat = self.prompt.fill(question, context), bool(self.tokenizer.chat_template)
        if chat:
            messages = [{"role": "user", "content": text}]
            text = self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        elif self.causal:
            text += "\nAnswer:"
        return list(self.tokenizer(text, add_special_tokens=not chat)["input_ids"])

    def _fit(self, item: Question) -> list[int]:
        """Shorten the context, or a question longer than it, until the prompt fits. Instructions are never cut."""
        question, context = item.question, item.context
        while (excess := len(ids := self._encode(question, context)) - self.max_tokens) > 0:
            if not question and not context:
                raise InputError(f"The prompt alone is over {self.max_tokens} tokens. Raise --max-tokens.")
            if len(context) >= len(question):
                context = context[: max(len(context) // 2, len(context) - 3 * excess)]
            else:
                kept = max(len(question) // 2, len(question) - 3 * excess)
                question = question[len(question) - kept :] if self.keep_end else question[:kept]
        return ids

    def work(self, items: Sequence[Question]) -> Iterator[Mapping[str, Any]]:
        left = sorted(items, key=lambda item: -len(item.context))
        while left:
            size = min(16, max(1, _BATCH_CHARACTERS // min(len(left[0].context) + 1, 4 * self.max_tokens)))
            batch, left = left[:size], left[size:]
            inputs = self.tokenizer.pad({"input_ids": [self._fit(item) for item in batch]}, return_tensors="pt")
            with torch.inference_mode():
                output = self.model.generate(**inputs.to(self.model.device))
            new = output[:, inputs["input_ids"].shape[1] :] if self.causal else output
            replies = self.tokenizer.batch_decode(new, skip_special_tokens=True)
            if self.causal and not self.tokenizer.chat_template:  # Such a model runs on into questions of its own.
                replies = [reply.strip().partition("\n")[0] for reply in replies]
            yield {item.id: reply for item, reply in zip(batch, replies, strict=True)}
