"""A model's reply, and OpenAI's chat completion that holds one."""

from typing import Any, NamedTuple

from spokenqa.common.errors import InputError


class Reply(NamedTuple):
    text: str
    cut: bool = False
    """Whether it was stopped before the model had ended it."""
    prompt_tokens: int = 0
    completion_tokens: int = 0


def completion_reply(completion: Any) -> Reply:
    """Content can be text, or a list of parts of which some are thoughts."""
    try:
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        content = choice["message"].get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type", "text") in ("text", "output_text"))
        read, written = (count if isinstance(count := usage.get(key), int) else 0 for key in Reply._fields[2:])
        cut = choice.get("finish_reason") == "length"
        return Reply(content.encode(errors="replace").decode(), cut, prompt_tokens=read, completion_tokens=written)
    except (LookupError, TypeError, AttributeError):
        raise InputError("this is not a chat completion.") from None
