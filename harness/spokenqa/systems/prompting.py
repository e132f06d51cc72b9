"""What local generators and endpoints share: the prompt and the length of a reply."""

import re
from pathlib import Path
from typing import Any

from spokenqa.benchmarks.types import MEETING, Gold
from spokenqa.errors import InputError
from spokenqa.files import MB, fingerprint, read_text
from spokenqa.systems.request import Request

GENERATED = ("generative", "endpoint")
"""The kinds of system whose output is free text, still to be placed in the context."""

_SLOT = re.compile(r"\{(question|context)\}")


class Prompt:
    """A stock prompt never changes: a new wording is a new file with the next number."""

    def __init__(self, request: Request, gold: Gold) -> None:
        stock = "meeting-1" if gold.task is MEETING else "passage-or-none-1" if gold.has_unanswerable else "passage-1"
        path = request.prompt or Path(__file__).with_name("prompts") / f"{stock}.txt"
        self.template = read_text(path, MB).replace("\r\n", "\n").strip()
        if set(_SLOT.findall(self.template)) != {"question", "context"}:
            raise InputError(f"{path} must hold both {{question}} and {{context}}.")
        self.name = f"own-{fingerprint(self.template)[:12]}" if request.prompt else stock
        self.max_answer_tokens = request.settings.max_answer_tokens or gold.task.max_answer_tokens

    def fill(self, question: str, context: str) -> str:
        return _SLOT.sub(lambda slot: question if slot[1] == "question" else context, self.template)

    def settings(self) -> dict[str, Any]:
        return {"prompt": self.name, "max_answer_tokens": self.max_answer_tokens, "decoding": "greedy"}
