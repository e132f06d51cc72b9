"""The data that pages load on demand. It comes as scripts, because `file://` pages may not fetch."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from spokenqa_leaderboard.model import Item, Run, Table, Track
from spokenqa_metrics.answers import Answer, Offsets, locate, span_text
from spokenqa_metrics.scores import Slices
from spokenqa_metrics.words import MARKER, Transcript

QUESTIONS_A_FILE = 50

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TOKEN = re.compile(r"\w+|\W+")


def script(name: str, value: object) -> str:
    """Safe also between script tags."""
    text = json.dumps([name, value], separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return f"spokenqa.provide({text[1:-1]});\n"


def _slices(slices: Slices) -> dict[str, Any]:
    """For each slice, its values and one character for each question that says which value it has."""
    return {
        name: {"values": list(masks), "of": "".join(map(chr, 48 + np.argmax(list(masks.values()), axis=0)))}
        for name, masks in slices.items()
    }


def track_payloads(table: Table, track: Track) -> Iterator[tuple[str, Any]]:
    answerable = table.sample.answerable
    parts = {} if answerable.all() else {"answer": {"HasAns": answerable, "NoAns": ~answerable}}
    yield f"{track.key}/slices", _slices({**parts, **track.slices})
    yield f"{track.key}/groups", table.sample.groups.group_of.tolist()
    for run in track.runs:
        yield f"{track.key}/scores/{run.entry.slug}", _scores(run)
    if track.items is None:
        return
    yield (
        f"{track.key}/questions",
        [[item.id, (table.turns or MARKER).sub(" ", item.question)[-200:].strip()] for item in track.items],
    )
    for at in range(0, len(track.items), QUESTIONS_A_FILE):
        yield (
            f"{track.key}/text/{at // QUESTIONS_A_FILE}",
            [_item(i) for i in track.items[at : at + QUESTIONS_A_FILE]],
        )
    for run in track.runs:
        pairs = zip(track.items, run.answers or (), strict=True)
        answers = [None if answer is None else _spans(item.context, answer, table.turns) for item, answer in pairs]
        heard = (
            [_changes(i.typed or "", text) for i, text in zip(track.items, run.heard, strict=True)]
            if run.heard
            else None
        )
        yield f"{track.key}/answers/{run.entry.slug}", {"answers": answers, "heard": heard}


def _scores(run: Run) -> list[list[float]]:
    """Each question's score by each metric, with the one that ranks first."""
    rounded = (np.nan_to_num(run.main.values[metric]).round(3).tolist() for metric in run.main.main_first)
    return [[int(value) if value.is_integer() else value for value in values] for values in rounded]


def _item(item: Item) -> dict[str, Any]:
    return {
        "question": item.question,
        "changes": None if item.typed in (None, item.question) else _changes(item.typed or "", item.question),
        "context": item.context,
        "judges": [_spans(item.context, answer, turns=None) for answer in item.judges],
    }


def _spans(context: str, answer: Answer, turns: re.Pattern[str] | None) -> list[Any]:
    """Offsets as JavaScript counts them, in UTF-16 units, and text for what is not in the context."""
    placed = Transcript(context, turns).place(answer) if turns else locate(context, answer)
    return [
        [at + len(_ASTRAL.findall(context, 0, at)) for at in span]
        if isinstance(span, Offsets)
        else span_text(context, span)
        for span in placed
    ]


def _changes(typed: str, heard: str) -> list[list[tuple[str, bool]]]:
    """Both texts in pieces, each marked if it is a word that the other text lacks there."""
    sides = [_TOKEN.findall(text) for text in (typed, heard)]
    words = [[i for i, token in enumerate(tokens) if token[0].isalnum()] for tokens in sides]
    ours, theirs = ([tokens[i].casefold() for i in places] for tokens, places in zip(sides, words, strict=True))
    blocks = difflib.SequenceMatcher(None, ours, theirs).get_matching_blocks()
    marked = []
    for side, (tokens, places) in enumerate(zip(sides, words, strict=True)):
        changed = set(places) - {places[block[side] + i] for block in blocks for i in range(block.size)}
        marked.append(_merge([(token, i in changed) for i, token in enumerate(tokens)]))
    return marked


def _merge(pieces: Sequence[tuple[str, bool]]) -> list[tuple[str, bool]]:
    return [("".join(text for text, _ in group), mark) for mark, group in groupby(pieces, lambda piece: piece[1])]


def _for_javascript(marker: re.Pattern[str]) -> str:
    """There \\w is ASCII alone, and an escaped character of no special meaning is an error."""
    pattern = re.sub(r"\\([ &#~-])", lambda found: f"\\x{ord(found[1]):02x}", marker.pattern)
    return pattern.replace(r"[\w", r"[\p{L}\p{N}_").replace(r"\w", r"[\p{L}\p{N}_]")


def catalogue(tables: Sequence[Table]) -> list[dict[str, Any]]:
    """What the compare and browse pages offer."""
    return [
        {
            "key": table.key,
            "title": table.title,
            "groups": table.groups,
            "metrics": [metric.label for metric in table.sample.main_first],
            "turns": table.turns and (r"&\s+SPEAKER_(\d+):" if table.turns is MARKER else _for_javascript(table.turns)),
            "perFile": QUESTIONS_A_FILE,
            "tracks": [
                {
                    "key": track.key,
                    "title": track.title,
                    "gold": track.gold,
                    "text": track.items is not None,
                    "runs": [[run.entry.slug, run.entry.name] for run in track.ordered()],
                    "unranked": [run.entry.slug for run in track.runs if run.trained],
                    "level": track.rankings[track.protocol].level if track.ranked else None,
                }
                for track in table.tracks
                if track.runs
            ],
        }
        for table in sorted(tables, key=lambda table: (table.dataset.secondary, not table.headline))
        if table.rows
    ]
