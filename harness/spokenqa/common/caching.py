"""Keep what took long to work out, so that the next command starts at once."""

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


@cache
def code_version(*folders: Path) -> str:
    return fingerprint(b"".join(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py"))))


def cached(name: str, version: str, kind: type[T], make: Callable[[], T]) -> T:
    """A copy that is damaged, or of another version, is replaced."""
    path = cache_folder() / f"{name}.msgpack"

    def seal(body: bytes | memoryview) -> bytes:
        return f"{version}{zlib.crc32(body):08x}".encode()

    with suppress(OSError):
        stored, size = memoryview(path.read_bytes()), len(seal(b""))
        if bytes(stored[:size]) == seal(stored[size:]):
            return msgspec.msgpack.decode(stored[size:], type=kind)
    made = make()
    body = msgspec.msgpack.encode(made)
    with suppress(InputError):  # A cache that cannot be written only costs time.
        write(path, seal(body) + body)
    return made
