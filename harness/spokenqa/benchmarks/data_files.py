"""The files that hold a split, wherever they lie, and the clips in their rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

from spokenqa.common.errors import blaming
from spokenqa.conditions.folders import remembered_checksum
from spokenqa.inputs.gold_files import MAX_GOLD
from spokenqa.inputs.parquet import clip_bytes, text_rows


class DataFile(Protocol):
    """A file on this machine or on the Hub. It prints as its path."""

    @property
    def checksum(self) -> str:
        """What tells its contents from others. Asking for it fetches nothing."""

    def open(self) -> AbstractContextManager[IO[bytes]]:
        """The file, of which only the parts that are read are fetched."""

    def path(self) -> Path:
        """The whole file on this machine."""

    def beside(self, name: str) -> "DataFile | None":
        """The file that a path in one of its rows leads to, if there is one."""


@dataclass(frozen=True)
class LocalFile:
    location: Path
    clips: Path | None = None
    """The folder that the paths in its rows start from, if that is not its own."""

    def __str__(self) -> str:
        return str(self.location)

    @property
    def checksum(self) -> str:
        return remembered_checksum(self.location)

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return self.location.open("rb")

    def path(self) -> Path:
        return self.location

    def beside(self, name: str) -> "LocalFile | None":
        path = (self.clips or self.location.parent) / name
        return LocalFile(path) if path.is_file() else None


class ClipPlace(NamedTuple):
    """Which row of which of a split's files has a clip."""

    file: int
    row: int
    name: str | None = None
    """The path that the row gives its clip."""


def is_parquet(file: DataFile) -> bool:
    return str(file).lower().endswith(".parquet")


def parquet_rows(file: DataFile, *, only: Sequence[str] = (), clip_column: str | None = None) -> list[dict[str, Any]]:
    """A Parquet file's text. None of its audio is fetched."""
    with file.open() as opened, blaming(str(file)):
        return text_rows(opened, MAX_GOLD, only=only, clip_column=clip_column)


def clips_at(
    files: Sequence[DataFile], column: str, places: Mapping[str, ClipPlace]
) -> Iterator[tuple[str, DataFile | bytes]]:
    """Each question's clip, from inside its row or beside its file. Files that hold none of these are not fetched."""
    wanted: defaultdict[int, dict[int, list[str]]] = defaultdict(dict)
    for key, place in places.items():
        wanted[place.file].setdefault(place.row, []).append(key)
    for number, ids_by_row in sorted(wanted.items()):
        file = files[number]
        cells: Iterator[tuple[int, bytes | None]] = ((row, None) for row in ids_by_row)
        if is_parquet(file):
            cells = clip_bytes(file.path(), column, ids_by_row)
        with blaming(str(file)):
            for row, content in cells:
                for key in ids_by_row[row]:
                    yield key, content or _clip_beside(file, places[key])


def _clip_beside(file: DataFile, place: ClipPlace) -> DataFile | bytes:
    """The file that a row names as its clip, or no bytes if there is none."""
    if place.name and (clip := file.beside(place.name)):
        return clip
    return b""


def read_clips(
    files: Sequence[DataFile], column: str, places: Mapping[str, ClipPlace]
) -> Iterator[tuple[str, Path | bytes]]:
    """The clips as `Recordings.read` yields them. One that is missing is empty."""
    for key, clip in clips_at(files, column, places):
        if isinstance(clip, bytes):
            yield key, clip
        else:
            yield key, clip.path()
