"""Values as files hold them: numbers as written, cells, and lists that a program printed into a cell."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from spokenqa.common.errors import InputError, quoted

_SURROGATE = re.compile("[\ud800-\udfff]")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")


class Number(str):
    """A JSON number as it was written, so that the answer 1.50 stays "1.50"."""

    __slots__ = ()


class CellText(str):
    """The text of a table's cell."""

    __slots__ = ()


def clean_text(text: str) -> str:
    if not text.isascii() and _SURROGATE.search(text):
        raise InputError(f"{quoted(text)} holds half of a UTF-16 character. Fix the text's encoding.")
    return str(text)


def column_name(name: object) -> str:
    return str(name).strip().lower().replace(" ", "_").replace("-", "_")


def as_id(key: object) -> str:
    if isinstance(key, bool) or not isinstance(key, str | int):
        raise InputError(f"the id {quoted(key)} is not text.")
    return clean_text(str(key)).strip()


def unprinted(value: Any, context: str = "") -> Any:
    """The texts or dicts that a cell holds as Python, NumPy or JSON print them. Any other value stays as it is."""
    text = value.strip() if isinstance(value, CellText) else ""
    if text[:1] not in ("[", "(", "{") or text in context:
        return value
    bare = _QUOTED.sub("", text)
    with suppress(ValueError, SyntaxError, TypeError, IndexError, MemoryError, RecursionError):
        # NumPy puts no commas between items, and Python would join such texts into one.
        if ":" in bare or re.fullmatch(r"\[[\s,]*\]|\(\s*,[\s,]*\)", bare):
            with suppress(ValueError):
                return json.loads(text)
            if ":" in bare:
                with_commas = re.sub(rf"({_QUOTED.pattern})|\}}\s+\{{", lambda found: found[1] or "}, {", text)
                return ast.literal_eval(_WithoutArrays().visit(ast.parse(with_commas, mode="eval")))
            return [ast.literal_eval(part) for part in _QUOTED.findall(text)]
    return value


class _WithoutArrays(ast.NodeTransformer):
    """`array([1], dtype=int32)` stands for its list. Nothing is evaluated."""

    def visit_Call(self, node: ast.Call) -> Any:
        return self.visit(node.args[0])
