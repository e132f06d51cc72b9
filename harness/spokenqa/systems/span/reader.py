"""The checkpoints that `train` writes: any encoder, with span and has-answer heads, and tuned thresholds."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from spokenqa.common.errors import InputError
from spokenqa.common.files import pretty_json, read_text
from spokenqa.systems.model_files import READER_FILE, ModelFiles
from spokenqa.systems.request import Settings
from spokenqa.systems.span.decoding import Decision

_HEADS_FILE = "heads.safetensors"


class ReaderCard(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The contents of reader.json."""

    format: Literal[1]
    task: str
    representation: str | None
    reading: Settings
    decision: Decision
    training_data: str
    trained_on: list[str]
    tuned_on: list[str]
    training: dict[str, Any]
    recipe: list[str] = []
    """The arguments of each `spokenqa train` that led to it."""


class ReaderOutput(NamedTuple):
    start_logits: Any
    end_logits: Any
    has_answer_logits: Any


class Reader(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.base_model, self.config = encoder, encoder.config
        size = encoder.config.hidden_size
        self.heads = torch.nn.ModuleDict({"span": torch.nn.Linear(size, 2), "has_answer": torch.nn.Linear(size, 2)})
        for name, parameter in encoder.named_parameters():
            parameter.requires_grad_(not name.startswith("pooler"))  # Its output is never used.

    def forward(self, input_ids: Any, attention_mask: Any, token_type_ids: Any = None) -> ReaderOutput:
        types = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        states = self.base_model(input_ids=input_ids, attention_mask=attention_mask, **types)[0]
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            start, end = self.heads.span(states).unbind(-1)
            return ReaderOutput(start, end, self.heads.has_answer(states[:, 0]))

    def save(self, folder: Path, card: ReaderCard) -> None:
        self.base_model.save_pretrained(folder)
        save_file(self.heads.state_dict(), folder / _HEADS_FILE)
        (folder / READER_FILE).write_bytes(pretty_json(card))


def read_card(files: ModelFiles) -> ReaderCard | None:
    path = files.folder / READER_FILE
    try:
        return msgspec.json.decode(read_text(path), type=ReaderCard) if path.is_file() else None
    except msgspec.DecodeError as error:
        raise InputError(f"{files.name}: {READER_FILE} is damaged, or from a later release: {error}.") from None


def load_reader(files: ModelFiles) -> Reader:
    """A checkpoint's heads are restored. A question-answering model keeps its span head. Other heads start new."""
    encoder, missing = files.load("AutoModel")
    if lacking := sorted(name for name in missing if not name.startswith("pooler")):
        raise InputError(f"{files.name} lacks weights for its encoder, such as {lacking[0]}.")
    reader = Reader(encoder)
    if (files.folder / READER_FILE).is_file():
        try:
            reader.heads.load_state_dict(load_file(files.folder / _HEADS_FILE))
        except (OSError, RuntimeError, SafetensorError):
            raise InputError(f"{files.name}: {_HEADS_FILE} is missing or damaged.") from None
    elif files.architecture.endswith("ForQuestionAnswering"):
        head = getattr(files.load("AutoModelForQuestionAnswering")[0], "qa_outputs", None)
        if isinstance(head, torch.nn.Linear):
            reader.heads.span.load_state_dict(head.state_dict())
    reader.eval()
    return reader
