"""Replies that come as audio: keeping them beside a run's output, and transcribing those that come with no text."""

import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from spokenqa.common.console import progress
from spokenqa.common.files import fingerprint, write
from spokenqa.common.side_files import audio_folder
from spokenqa.conditions.item import Clip, Item, Recordings
from spokenqa.systems.worker import Worker
from spokenqa.tasks.response import Response

_SUFFIXES = {b"RIFF": ".wav", b"fLaC": ".flac", b"OggS": ".ogg"}
_OUR_NAME = re.compile(r"[0-9a-f]{16}\.(wav|flac|ogg|mp3)")


def suffix_of(audio: bytes) -> str:
    """The suffix for an audio file, by the bytes that it starts with."""
    return _SUFFIXES.get(audio[:4], ".mp3")


def reply_audio(output: Path, response: Response) -> Path | None:
    """The file that holds a response's audio, if it is still there."""
    if not response.audio_file or not _OUR_NAME.fullmatch(response.audio_file):
        return None
    path = audio_folder(output) / response.audio_file
    if not path.is_file():
        return None
    return path


def with_audio_saved(response: Response, output: Path) -> Response:
    """The response with its audio moved into a file, so that a long run does not hold it in memory."""
    if not response.audio:
        return response
    name = fingerprint(response.audio)[:16] + suffix_of(response.audio)
    write(audio_folder(output) / name, response.audio)
    return replace(response, audio=None, audio_file=name)


def copy_audio(responses: Iterable[Response], source: Path, target: Path) -> None:
    """Copy these responses' audio from beside one output to beside another."""
    for response in responses:
        if path := reply_audio(source, response):
            audio_folder(target).mkdir(exist_ok=True)
            shutil.copyfile(path, audio_folder(target) / path.name)


def remove_other_audio(responses: Iterable[Response], output: Path) -> None:
    """Remove the audio that an earlier run left beside this output, and nothing else."""
    kept, folder = {response.audio_file for response in responses}, audio_folder(output)
    for path in folder.glob("*"):
        if _OUR_NAME.fullmatch(path.name) and path.name not in kept:
            path.unlink()
    with suppress(OSError):
        folder.rmdir()


def transcribed(
    responses: Mapping[str, Response], recogniser: Worker, output: Path, again: bool
) -> dict[str, Response]:
    """The responses, with a transcript for each that is only audio. With `again`, earlier transcripts are replaced."""
    wanted = {key: own for key, own in responses.items() if own.reply is None or (again and own.transcribed)}
    paths = {key: path for key, response in wanted.items() if (path := reply_audio(output, response))}
    revised = dict(responses)
    if not paths:
        return revised
    names = {key: path.name for key, path in paths.items()}
    clip = Clip(Recordings("replies", names, read=lambda ids: ((key, paths[key]) for key in ids)))
    with progress("Transcribing the replies", len(paths)) as advance:
        for batch in recogniser.work([Item(key, "", "", clip) for key in paths]):
            for key, heard in batch.items():
                revised[key] = replace(responses[key], reply=heard.reply, transcribed=True, failure=heard.failure)
            advance(len(batch))
    return revised
