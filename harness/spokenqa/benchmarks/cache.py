"""Parsed copies of the benchmarks, kept so that the next command starts at once."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from spokenqa.common.errors import InputError
from spokenqa.common.files import cache_folder, fingerprint, write

T = TypeVar("T")

_READERS = [Path(__file__).parent.with_name(name) for name in ("benchmarks", "inputs", "tasks")]


@cache
def _code_version() -> str:
    return fingerprint(b"".join(path.read_bytes() for folder in _READERS for path in sorted(folder.rglob("*.py"))))


def _seal(body: bytes | memoryview) -> bytes:
    return f"{_code_version()}{zlib.crc32(body):08x}".encode()


def cached(source: str, kind: type[T], read: Callable[[], T]) -> T:
    """What `read` makes of the data whose checksum or commit is `source`.

    A copy that is damaged, or that other code made, is replaced.
    """
    path = cache_folder() / "parsed" / f"{source}.msgpack"
    with suppress(OSError):
        stored, size = memoryview(path.read_bytes()), len(_seal(b""))
        if bytes(stored[:size]) == _seal(stored[size:]):
            return msgspec.msgpack.decode(stored[size:], type=kind)
    value = read()
    body = msgspec.msgpack.encode(value)
    with suppress(InputError):  # A cache that cannot be written only costs time.
        write(path, _seal(body) + body)
    return value
