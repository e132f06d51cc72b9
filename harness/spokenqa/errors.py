"""The one error that users can cause, and the phrases that its messages share."""

import importlib.util
from collections.abc import Collection, Iterable
from itertools import islice


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


def shown(value: object) -> str:
    """A user's value, quoted and cut short, with control characters escaped."""
    text = repr(value)
    return text if len(text) <= 90 else text[:86] + "..."


def printable(text: str, most: int = 120) -> str:
    """A user's file name or phrase with no quotes around it, and with control characters escaped."""
    return repr(text[:most])[1:-1]


def some(ids: Collection[str], most: int = 3) -> str:
    listed = ", ".join(map(shown, islice(ids, most)))
    return listed if len(ids) <= most else f"{listed} and {len(ids) - most:,} more"


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    import difflib

    names = list(known)
    close = difflib.get_close_matches(name.lower(), names, 1)
    guess = f" Did you mean {close[0]}?" if close else ""
    return InputError(f"Unknown {kind} {shown(name)}.{guess} Choose from: {', '.join(names) or 'none'}.")


def require(extra: str, *modules: str) -> None:
    """Name the extra that a feature needs, before any of its imports fail."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise InputError(
            f"This needs the '{extra}' extra ({', '.join(missing)} not found). "
            f"In a clone of spokenqa, run: pip install '.[{extra}]'"
        )
