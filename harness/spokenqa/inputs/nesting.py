"""Nested keys, such as `doc.answer`, and tables that lie inside a JSON object."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from spokenqa.inputs.values import column_name

Row = dict[str, Any]

MISSING: Any = object()
_LISTED_DEPTH = 6


def value_at(value: Any, path: str) -> Any:
    """The value under a nested key, or MISSING. In a list, a number picks one item and a key is taken from each."""
    if not path:
        return value
    if isinstance(value, Mapping):
        for key, inner in value.items():
            name = column_name(key)
            if path == name or path.startswith(f"{name}."):
                return value_at(inner, path[len(name) + 1 :])
    if isinstance(value, list):
        step, _, rest = path.partition(".")
        if step.isdecimal() and len(step) < 10 and int(step) < len(value):
            return value_at(value[int(step)], rest)
        found = [value_at(item, path) for item in value]
        if MISSING not in found:
            return found
    return MISSING


def paths_in(record: Mapping[Any, Any], depth: int = _LISTED_DEPTH) -> Iterator[str]:
    """The nested key of each value in a record. A list of records is told by its first."""
    for key, value in record.items():
        if _is_table(value):
            value = value[0]
        if isinstance(value, Mapping) and value and depth:
            yield from (f"{column_name(key)}.{path}" for path in paths_in(value, depth - 1))
        else:
            yield column_name(key)


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Mapping) for item in value)


def route_to_table(record: Mapping[Any, Any], signs: Collection[str], depth: int = _LISTED_DEPTH) -> list[Any]:
    """The keys that lead to the innermost list of records with one of these columns. It is empty if there is none.

    Records with a `start` are an answer's spans or a transcript's segments, and no table.
    """
    for key, value in record.items():
        inner = value[0] if _is_table(value) else value
        if not isinstance(inner, Mapping) or not depth or "start" in inner:
            continue
        if route := route_to_table(inner, signs, depth - 1):
            return [key, *route]
        if inner is not value and any(path.rpartition(".")[2] in signs for path in paths_in(inner)):
            return [key]
    return []


def unnested(value: Any, route: Sequence[Any]) -> Iterator[Any]:
    """A copy of the value for each record at the end of the route, with that record in place of its list."""
    if isinstance(value, list):
        for item in value:
            yield from unnested(item, route)
    elif route and isinstance(value, Mapping) and route[0] in value:
        for inner in unnested(value[route[0]], route[1:]):
            yield {**value, route[0]: inner}
    else:
        yield value
