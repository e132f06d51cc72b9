"""What local generators and endpoints share: the prompt and the length of a reply."""

import re
from pathlib import Path

from spokenqa import tasks
from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.common.files import MB, fingerprint, read_text
from spokenqa.systems.record import RunSettings
from spokenqa.systems.request import Request

GENERATED = ("generative", "endpoint")
"""The kinds of system whose output is free text, still to be placed in the context."""

_SLOT = re.compile(r"\{(question|context)\}")


class Prompt:
    """A stock prompt never changes: a new wording is a new file with the next number."""

    def __init__(self, request: Request, gold: Gold) -> None:
        own, stock = request.chat.prompt, gold.task.abstaining_prompt if gold.has_unanswerable else gold.task.prompt
        path = Path(own) if own else Path(tasks.__file__).with_name("prompts") / f"{stock}.txt"
        self.template = read_text(path, MB).replace("\r\n", "\n").strip()
        if set(_SLOT.findall(self.template)) != {"question", "context"}:
            raise InputError(f"{path} must hold both {{question}} and {{context}}.")
        name = f"own-{fingerprint(self.template)[:12]}" if own else stock
        self.max_answer_tokens = request.settings.max_answer_tokens or gold.task.max_answer_tokens
        self.settings = RunSettings(prompt=name, max_answer_tokens=self.max_answer_tokens, decoding="greedy")

    def fill(self, question: str, context: str) -> str:
        return _SLOT.sub(lambda slot: question if slot[1] == "question" else context, self.template)
