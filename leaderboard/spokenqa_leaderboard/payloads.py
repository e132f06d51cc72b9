"""The data that pages load on demand. It comes as scripts, because `file://` pages may not fetch."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from spokenqa_leaderboard.model import ShownQuestion, Table, Track
from spokenqa_metrics.answers import Answer, Offsets, Span, locate, span_text
from spokenqa_metrics.scores import Scores, Slices
from spokenqa_metrics.words import MARKER, Transcript

QUESTIONS_A_FILE = 50

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TOKEN = re.compile(r"\w+|\W+")


def script(name: str, value: object) -> str:
    """Safe also between script tags. NaN becomes null."""
    text = msgspec.json.encode([name, value]).decode().replace("<", "\\u003c")
    return f"spokenqa.provide({text[1:-1]});\n"


def slice_title(name: str) -> str:
    return name.replace("wer_", "WER_").replace("yes_no", "yes/no").replace("_", " ")


def _digits(codes: Any) -> str:
    """One character for each question."""
    return str((48 + np.asarray(codes)).astype("<u4").tobytes(), "utf-32-le")


def _slices(slices: Slices) -> dict[str, Any]:
    return {
        name: {
            "title": slice_title(name),
            "values": list(masks),
            "of": _digits(np.argmax(list(masks.values()), axis=0)),
        }
        for name, masks in slices.items()
    }


def table_payloads(table: Table) -> Iterator[tuple[str, Any]]:
    yield f"{table.key}/ids", table.ids
    yield f"{table.key}/groups", table.sample.groups.group_of.tolist()
    for protocol in (first := table.tracks[0]).people:
        yield f"{table.key}/human/{protocol}", _scores(first.human[protocol])
    for track in table.tracks:
        yield from _track_payloads(table, track) if track.runs else ()


def _track_payloads(table: Table, track: Track) -> Iterator[tuple[str, Any]]:
    answerable = table.sample.answerable
    parts = {} if answerable.all() else {"answer": {"HasAns": answerable, "NoAns": ~answerable}}
    yield f"{track.key}/slices", _slices({**parts, **track.slices})
    for run in track.runs:
        own = _slices({name: masks for name, masks in run.slices.items() if name not in track.slices})
        for protocol, scores in {**run.scores, **run.beside_people}.items():
            marks = {"slices": own, "abstained": _digits(run.main.abstained)}
            yield f"{track.key}/scores/{protocol}/{run.entry.slug}", _scores(scores) | marks
    if track.items is None:
        return
    forms = (dict.fromkeys([item.typed or item.question, item.question]) for item in track.items)
    yield f"{track.key}/questions", [[(table.turns or MARKER).sub(" ", text).strip() for text in own] for own in forms]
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


def _scores(scores: Scores) -> dict[str, Any]:
    """Each question's score by each metric, with the one that ranks first. The judges have none on some questions."""
    values = [scores.values[metric].round(3).tolist() for metric in scores.main_first]
    return {"values": values, "abstained": ""}


def _item(item: ShownQuestion) -> dict[str, Any]:
    return {
        "question": item.question,
        "changes": None if item.typed in (None, item.question) else _changes(item.typed or "", item.question),
        "context": item.context,
        "judges": [_spans(item.context, answer, turns=None) for answer in item.judges],
    }


def _spans(context: str, answer: Answer, turns: re.Pattern[str] | None) -> list[Any]:
    """Offsets as JavaScript counts them, in UTF-16 units, and text for what is not in the context."""
    if context.isascii() and all(type(span) is Offsets for span in answer):
        return list(answer)
    placed = (
        Transcript(context, turns).place(answer)
        if turns
        else [_in_any_case(context, span) for span in locate(context, answer)]
    )
    return [
        [at + len(_ASTRAL.findall(context, 0, at)) for at in span]
        if isinstance(span, Offsets)
        else span_text(context, span)
        for span in placed
    ]


def _in_any_case(context: str, span: Span) -> Span:
    found = re.search(re.escape(span), context, re.IGNORECASE) if isinstance(span, str) else None
    return Offsets(*found.span()) if found else span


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
            "protocols": list(table.tracks[0].human),
            "people": table.tracks[0].people or None,
            "inputs": table.inputs,
            "tracks": [_listed(track, usual=-table.usual_first.index(track)) for track in table.tracks if track.runs],
        }
        for table in tables
        if table.entries
    ]


def _listed(track: Track, usual: int) -> dict[str, Any]:
    return {
        "key": track.key,
        "input": track.name,
        "title": track.title,
        "usual": usual,
        "audio": track.own_audio,
        "gold": track.gold,
        "text": track.items is not None,
        "runs": [
            {"key": run.entry.slug, "title": run.entry.name, "trained": run.trained, "tuned": run.tuned}
            for run in track.ordered()
        ],
        "levels": {protocol: track.ranking(protocol).level for protocol in track.human if track.ranked},
    }
