"""Find the clips that a run is to hear: spoken by a voice, in a folder of the user's, or the benchmark's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.hub import HubData
from spokenqa.benchmarks.listed_clips import ListedClips
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, first_few
from spokenqa.common.files import PathLike
from spokenqa.conditions.condition import Condition
from spokenqa.conditions.folders import folder_recordings
from spokenqa.conditions.item import Recordings
from spokenqa.conditions.source import RELEASED_CLIPS
from spokenqa.conditions.steps.voice import EXAMPLE

_Match = tuple[str, ...]


def with_recordings(gold: Gold, condition: Condition, folder: PathLike | None = None) -> tuple[Gold, Condition]:
    """The questions that have clips, and the condition with those clips as its source."""
    gold.require_speech(to_run=True)
    condition = condition.with_steps(*(step.identified() for step in condition.steps))  # A run needs their files.
    if condition.voice:
        if folder:
            raise InputError("--voice speaks the questions, and --audio names recordings of them. Leave one out.")
        spoken = condition.voice.recordings(dict(zip(gold.by_id, gold.typed, strict=True)))
        return gold, replace(condition, source=replace(condition.source, recordings=spoken))
    audio = gold.benchmark.audio
    if folder:
        audio = Path(folder)
    if audio is None:
        raise InputError(
            f"{gold.title} has no recordings. Add --voice to have its questions spoken, as in --voice {EXAMPLE}, "
            "or give a folder of clips with --audio."
        )
    if isinstance(audio, HubData):
        recordings = _hub_recordings(audio, gold)
    elif isinstance(audio, ListedClips):
        recordings = audio.recordings()
    else:
        recordings = folder_recordings(audio, (gold.whole or gold).by_id)
    ids = [key for key in gold.by_id if key in recordings.identities]
    if not ids:
        example = gold.questions[0].id
        raise InputError(f"{audio} has no clip of {gold}. Name each after its question, as in {example}.wav.")
    if absent := len(gold.questions) - len(ids):
        note(f"{absent:,} questions have no clip in {audio}. The output is a subset, of {len(ids):,}.")
    source = replace(gold.audio_source(recordings.checksum), recordings=recordings)
    return gold.subset(ids), replace(condition, source=source)


def _hub_recordings(data: HubData, gold: Gold) -> Recordings:
    if data.has_ids:
        columns = ["id"]
        matches = {question.id: _match(question.id) for question in gold.questions}
    else:  # Questions with the same words and passage share a clip.
        columns = ["question", "context"]
        matches = {q.id: _match(typed, q.context) for q, typed in zip(gold.questions, gold.typed, strict=True)}

    def rows(more: list[str]) -> Iterator[tuple[_Match, dict[str, Any]]]:
        for row in data.rows(gold.split, columns + more):
            yield _match(*(row[name] for name in columns)), row

    present = {match for match, _ in rows([])}
    if missing := [key for key, match in matches.items() if match not in present]:
        raise InputError(
            f"{data.repository} has no clip for {len(missing):,} questions of {gold}: {first_few(missing)}."
        )

    def read(ids: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        left: dict[_Match, list[str]] = {}
        for key in ids:
            left.setdefault(matches[key], []).append(key)
        for match, row in rows(["audio"]):
            for key in left.pop(match, ()):
                yield key, (isinstance(row["audio"], dict) and row["audio"].get("bytes")) or b""
            if not left:
                return

    return Recordings(RELEASED_CLIPS, dict.fromkeys(matches, f"{data.repository}@{data.revision}"), read)


def _match(*texts: object) -> _Match:
    return tuple(" ".join(str(text).split()) for text in texts)
