"""Keep what took long to read, so that the next command starts at once."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from spokenqa.common.errors import InputError
from spokenqa.common.files import cache_folder, fingerprint, write
from spokenqa.tasks.question import Question


@cache
def _code_version() -> str:
    """Any change to the code that reads benchmarks makes old copies stale."""
    folders = [Path(__file__).parent.with_name(name) for name in ("benchmarks", "inputs", "tasks")]
    return fingerprint(b"".join(path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))))


def cached_questions(source: str, read: Callable[[], list[Question]]) -> list[Question]:
    """`source` is the checksum or commit of the data. A copy that is damaged or stale is replaced."""
    path = cache_folder() / "parsed" / f"{source}.msgpack"

    def seal(body: bytes | memoryview) -> bytes:
        return f"{_code_version()}{zlib.crc32(body):08x}".encode()

    with suppress(OSError):
        stored, size = memoryview(path.read_bytes()), len(seal(b""))
        if bytes(stored[:size]) == seal(stored[size:]):
            return msgspec.msgpack.decode(stored[size:], type=list[Question])
    questions = read()
    body = msgspec.msgpack.encode(questions)
    with suppress(InputError):  # A cache that cannot be written only costs time.
        write(path, seal(body) + body)
    return questions
