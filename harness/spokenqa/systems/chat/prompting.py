"""What local models and endpoints share: the conversation that a question becomes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spokenqa import tasks
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import InputError
from spokenqa.common.files import MB, fingerprint, read_text
from spokenqa.conditions.item import ItemForm
from spokenqa.systems.chat.shots import choose_shots
from spokenqa.systems.record import RunRecord, RunSettings
from spokenqa.systems.request import Request
from spokenqa_metrics.choices import LETTERS

REPLY_TOKENS = 8192
"""A chat model's default limit. Reasoning counts against it."""

STOCK_PROMPTS = Path(tasks.__file__).with_name("prompts")

_SLOT = re.compile(r"\{(question|context)\}")

Message = dict[str, Any]


def _text(path: Path) -> str:
    return read_text(path, MB).replace("\r\n", "\n").strip()


def _listed(choices: Sequence[str]) -> str:
    """The lines that follow a question whose options come beside it."""
    return "".join(f"\n{letter}. {text}" for letter, text in zip(LETTERS, choices, strict=False) if text)


def _stock(form: ItemForm, gold: Gold) -> str:
    """The name of the task's prompt for items of this form."""
    prompts = gold.task.prompts
    name = prompts.plain
    if gold.has_unanswerable:
        name = prompts.abstaining
    if not form.has_context and prompts.without_context:
        name = prompts.without_context
    if form.has_clip:
        name = prompts.for_clips.get(name, name)
    return name


class Prompt:
    """A stock prompt never changes: a new wording is a new file with the next number."""

    def __init__(self, request: Request, gold: Gold) -> None:
        options, stock = request.chat, _stock(request.form, gold)
        path = Path(options.prompt) if options.prompt else STOCK_PROMPTS / f"{stock}.txt"
        self.template, self.own = _text(path), bool(options.prompt)
        slots = set(_SLOT.findall(self.template))
        if request.form.has_context and slots != {"question", "context"}:
            raise InputError(f"{path} must hold both {{question}} and {{context}}.")
        if not request.form.has_context and slots != {"question"}:
            raise InputError(f"{path} must hold {{question}}, and with --closed-book no {{context}}.")
        self.system = _text(Path(options.system_prompt)) if options.system_prompt else None
        self.opening: list[Message] = [{"role": "system", "content": self.system}] if self.system else []
        examples, source = choose_shots(gold, options.shots) if options.shots else ([], None)
        if source:
            note(f"The {options.shots} examples are from {source}.")
        for example, reply in examples:
            asked = example.question + _listed(example.item().choices)
            self.opening += [self._turn(asked, example.context), {"role": "assistant", "content": reply}]
        self.settings = RunSettings(
            prompt=f"own-{fingerprint(self.template)[:12]}" if self.own else stock,
            system_prompt=fingerprint(self.system)[:12] if self.system else None,
            shots=options.shots or None,
            shots_from=source,
        )

    def describe(self, record: RunRecord) -> RunRecord:
        record.prompt_text, record.system_prompt_text = self.template if self.own else None, self.system
        return record

    def _turn(self, question: str, context: str) -> Message:
        return {
            "role": "user",
            "content": _SLOT.sub(lambda slot: question if slot[1] == "question" else context, self.template),
        }

    def messages(self, question: str, context: str, choices: Sequence[str] = ()) -> list[Message]:
        return [*self.opening, self._turn(question + _listed(choices), context)]

    def spoken_messages(self, audio: Message, context: str, choices: Sequence[str] = ()) -> list[Message]:
        """`audio` is the part of a message that stands where the question would."""
        before, _, after = (text.replace("{context}", context) for text in self.template.partition("{question}"))
        after = _listed(choices) + after.replace("{question}", "")
        parts = [{"type": "text", "text": before}, audio, {"type": "text", "text": after}]
        return [*self.opening, {"role": "user", "content": [part for part in parts if part.get("text") != ""]}]
