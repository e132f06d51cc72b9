"""Where each question's audio comes from: a folder of the user's, or the Hub."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.hub import HubData
from spokenqa.benchmarks.input import RELEASED_CLIPS
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, first_few
from spokenqa.common.files import PathLike, file_checksum, fingerprint

SUFFIXES = (".wav", ".flac", ".mp3", ".ogg", ".opus")
_UNREAD = (".m4a", ".aac", ".mp4", ".webm", ".wma", ".amr")

Clip = tuple[str, Path | bytes]


@dataclass(frozen=True)
class Clips:
    origin: str
    ids: list[str]
    read: Callable[[Sequence[str]], Iterator[Clip]]
    """Yields the clips of these ids, in any order."""
    checksum: str = RELEASED_CLIPS
    noise: float | None = None
    """The signal-to-noise ratio, in dB, at which noise is to be added."""


def find_clips(gold: Gold, folder: PathLike | None, noise: float | None = None) -> tuple[Gold, Clips]:
    """Also returns the questions that have clips."""
    gold.require_speech(to_run=True)
    own = gold.benchmark.audio if isinstance(gold.benchmark.audio, Path) else None
    folder = folder or own
    clips = from_folder(Path(folder), gold) if folder else from_hub(gold)
    if own and folder and Path(folder).resolve() == own.resolve():
        clips = replace(clips, checksum=RELEASED_CLIPS)
    if absent := len(gold.questions) - len(clips.ids):
        note(f"{absent:,} questions have no clip in {folder}. The output is a subset, of {len(clips.ids):,}.")
    return gold.subset(clips.ids), replace(clips, noise=noise)


def from_folder(folder: Path, gold: Gold) -> Clips:
    """Files named `<question id>.wav`, `.flac`, `.mp3` or `.ogg`, at any depth."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    wanted = {key.casefold(): key for key in gold.by_id}
    paths: dict[str, Path] = {}
    unread = {}
    for path in sorted(folder.rglob("[!.]*")):
        key = path.stem if path.stem in gold.by_id else wanted.get(path.stem.casefold())
        if key and path.suffix.lower() in SUFFIXES and paths.setdefault(key, path) != path:
            raise InputError(f"{paths[key]} and {path} are both clips of one question. Keep one.")
        if key and path.suffix.lower() in _UNREAD:
            unread[key] = path
    for path in (unread[key] for key in unread if key not in paths):
        command = shlex.join(["ffmpeg", "-i", str(path), str(path.with_suffix(".wav"))])
        raise InputError(
            f"{path} is {path.suffix} audio, which spokenqa does not read. Convert each such clip: {command}"
        )
    if not paths:
        example = gold.questions[0].id
        raise InputError(f"{folder} has no clip of {gold}. Name each after its question, as in {example}.wav.")
    ids = [key for key in gold.by_id if key in paths]
    contents = fingerprint({key: file_checksum(path) for key, path in paths.items() if path.is_file()})[:16]
    return Clips("a folder", ids, lambda keys: ((key, paths[key]) for key in keys), checksum=contents)


def suffix_of(content: bytes) -> str:
    return {b"RIFF": ".wav", b"fLaC": ".flac", b"OggS": ".ogg"}.get(content[:4], ".mp3")


def from_hub(gold: Gold) -> Clips:
    if not isinstance(data := gold.benchmark.audio, HubData):
        raise InputError(f"{gold.benchmark.name} has no audio on the Hub. Give a folder of clips with --audio.")
    if data.has_ids:
        columns, keys = ["id"], {question.id: _key(question.id) for question in gold.questions}
    else:  # Questions with the same words and passage share a clip.
        pairs = zip(gold.questions, gold.typed, strict=True)
        columns, keys = ["question", "context"], {q.id: _key(typed, q.context) for q, typed in pairs}

    def rows(more: list[str]) -> Iterator[tuple[tuple[str, ...], dict[str, dict[str, bytes]]]]:
        return ((_key(*(row[name] for name in columns)), row) for row in data.rows(gold.split, columns + more))

    present = {key for key, _ in rows([])}
    if missing := [name for name, key in keys.items() if key not in present]:
        raise InputError(
            f"{data.repository} has no clip for {len(missing):,} questions of {gold}: {first_few(missing)}."
        )

    def read(ids: Sequence[str]) -> Iterator[Clip]:
        left: dict[tuple[str, ...], list[str]] = {}
        for name in ids:
            left.setdefault(keys[name], []).append(name)
        for key, row in rows(["audio"]) if left else ():
            for name in left.pop(key, ()):
                yield name, (isinstance(row["audio"], dict) and row["audio"].get("bytes")) or b""
            if not left:
                return

    return Clips(f"{data.repository}@{data.revision}", list(keys), read)


def _key(*texts: object) -> tuple[str, ...]:
    return tuple(" ".join(str(text).split()) for text in texts)
