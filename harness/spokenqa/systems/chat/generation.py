"""Greedy decoding on this machine: when a reply ends, and what its tokens say."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import GenerationConfig, StoppingCriteria, StoppingCriteriaList

from spokenqa.common.console import note
from spokenqa.common.errors import InputError
from spokenqa.systems.batches import BatchBudget
from spokenqa.systems.chat.prompting import REPLY_TOKENS
from spokenqa.systems.devices import input_device, open_device, placement, spread_over
from spokenqa.systems.fast.layers import has_bf16
from spokenqa.systems.model_files import ModelFiles
from spokenqa.systems.request import Request
from spokenqa.tasks.response import Response, failed
from spokenqa_metrics.thoughts import THOUGHT_CLOSES, THOUGHT_OPENS

TOO_LARGE = failed("memory ran out with this question alone")

CPU_BATCH_TOKENS = 4096
_SHORTEST_ROW = 128  # A short prompt's reply takes memory too.
_MOST_BATCH_TOKENS = 65_536

_LOOP = 32
"""A reply whose last so many tokens stand in it four times is going round in a loop."""


def load_generator(files: ModelFiles, request: Request, auto_class: str) -> tuple[Any, str]:
    """The model and its precision. Generation has no close calls to redo, so a CPU keeps to fp32. On a GPU, memory
    decides what can run."""
    device = open_device(request.model.device)
    bf16 = request.model.precision == "auto" and device.type == "cuda" and has_bf16(device)
    dtype, precision = torch.float32, "fp32"
    if bf16:
        dtype, precision = torch.bfloat16, "bf16"
    assert files.adapter or files.weights  # A missing adapter is refused before the weights are downloaded.
    where = placement(device, request.model.device, weight_bytes=files.stored_parameters() * dtype.itemsize)
    model, missing = files.load(auto_class, dtype=dtype, **where)
    if missing:
        raise InputError(f"{files.name} cannot generate text: it lacks {min(missing)}.")
    if places := spread_over(model):
        note(f"{files.name} is too large for one device, so it is spread over {', '.join(places)}. That is slower.")
    return model, precision


def positions_of(model: Any) -> int:
    return int(getattr(model.config.get_text_config(), "max_position_embeddings", None) or 1 << 30)


def chat_limit(model: Any) -> int:
    return min(REPLY_TOKENS, positions_of(model) // 2)


def loops(tokens: Sequence[int]) -> bool:
    if len(tokens) < 4 * _LOOP or len(tokens) % 8:
        return False
    text = "".join(map(chr, tokens))
    return text.count(text[-_LOOP:]) >= 4


class _StopLoops(StoppingCriteria):
    def __init__(self, start: int) -> None:
        self.start = start

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        return torch.tensor(list(map(loops, input_ids[:, self.start :].tolist())), device=input_ids.device)


class Generation:
    def __init__(self, model: Any, tokenizer: Any, limit: int) -> None:
        self.model, self.tokenizer, self.limit = model, tokenizer, limit
        self.device = input_device(model)
        self.budget = BatchBudget.of(model, on_cpu=CPU_BATCH_TOKENS, most=_MOST_BATCH_TOKENS, shortest=_SHORTEST_ROW)
        own = model.generation_config
        listed = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        self.ends = {end for end in (*listed, tokenizer.eos_token_id, _end_of_turn(tokenizer)) if end is not None}
        pad = tokenizer.pad_token_id
        # A fresh configuration, so that a checkpoint's own sampling and penalties cannot apply.
        model.generation_config = GenerationConfig(
            bos_token_id=own.bos_token_id,
            decoder_start_token_id=own.decoder_start_token_id,
            eos_token_id=sorted(self.ends) or None,
            pad_token_id=min(self.ends, default=0) if pad is None else pad,
            do_sample=False,
            max_new_tokens=limit,
        )

    def is_over(self, tokens: Sequence[int]) -> bool:
        return tokens[-1] in self.ends or len(tokens) >= self.limit or loops(tokens)

    def generate(self, inputs: Any) -> list[list[int]]:
        """The plain path: transformers' own. Returns each row's new tokens."""
        start = 1 if self.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        with torch.inference_mode():
            output = self.model.generate(**inputs, stopping_criteria=StoppingCriteriaList([_StopLoops(start)]))
        rows = output[:, start:].tolist()
        return [next((row[:n] for n in range(1, len(row)) if self.is_over(row[:n])), row) for row in rows]

    def reply(self, prompt: Sequence[int], tokens: Sequence[int]) -> Response:
        """The marks of a thought are kept, also where they are special tokens or the template has opened one."""
        ended = tokens[-1] in self.ends
        said = tokens[:-1] if ended else tokens
        opening = self.tokenizer.decode(prompt[-6:]).rstrip()
        opened = [mark[0] + "\n" for mark in THOUGHT_OPENS.finditer(opening) if mark.end() == len(opening)]
        whole = "".join([*opened, self.tokenizer.decode(said)])
        thinks = THOUGHT_OPENS.search(whole) or THOUGHT_CLOSES.search(whole)
        text = whole if thinks else self.tokenizer.decode(said, skip_special_tokens=True)
        return Response(reply=text, cut=not ended, prompt_tokens=len(prompt), completion_tokens=len(tokens))


def _end_of_turn(tokenizer: Any) -> int | None:
    """The special token that the chat template puts after a reply. A generation config can lack it."""
    if not getattr(tokenizer, "chat_template", None):
        return None
    turns = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "REPLY"}]
    after = tokenizer.apply_chat_template(turns, tokenize=False).rpartition("REPLY")[2].strip()
    first = tokenizer(after, add_special_tokens=False)["input_ids"][:1]
    return first[0] if first and first[0] in tokenizer.added_tokens_decoder else None
