"""The data that pages load on demand. It comes as scripts, because `file://` pages may not fetch."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from spokenqa_leaderboard.model import Board, Table, Track
from spokenqa_leaderboard.shown import ShownAnswer, ShownQuestion
from spokenqa_metrics.answers import Answer, Offsets, Span, answer_text, locate, span_text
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
    for track in table.tracks:
        yield from _score_payloads(table, track)
        yield from _text_payloads(table, track)


def _score_payloads(table: Table, track: Track) -> Iterator[tuple[str, Any]]:
    answerable = table.sample.answerable
    parts = {} if answerable.all() else {"answer": {"HasAns": answerable, "NoAns": ~answerable}}
    yield f"{track.key}/slices", _slices({**parts, **track.slices})
    for protocol in track.people:
        yield f"{track.key}/human/{protocol}", _scores(track.human[protocol])
    for run in track.runs:
        own = _slices({name: masks for name, masks in run.slices.items() if name not in track.slices})
        for protocol, scores in {**run.scores, **run.beside_people}.items():
            marks = {"slices": own, "abstained": _digits(run.main.abstained)}
            yield f"{track.key}/scores/{protocol}/{run.entry.slug}", _scores(scores) | marks


def _text_payloads(table: Table, track: Track) -> Iterator[tuple[str, Any]]:
    if track.items is None:
        return
    yield f"{track.key}/questions", [_searched(item, table.turns or MARKER) for item in track.items]
    for number, at in enumerate(range(0, len(track.items), QUESTIONS_A_FILE)):
        yield f"{track.key}/text/{number}", [_item(item) for item in track.items[at : at + QUESTIONS_A_FILE]]
    for run in track.runs:
        pairs = zip(track.items, run.answers or (), strict=True)
        yield f"{track.key}/answers/{run.entry.slug}", [_answer(item, answer, table.turns) for item, answer in pairs]


def _scores(scores: Scores) -> dict[str, Any]:
    """Each question's score by each metric. The judges have none on some questions."""
    return {"scores": {m.key: values.round(3).tolist() for m, values in scores.values.items()}, "abstained": ""}


def _searched(item: ShownQuestion, turns: re.Pattern[str]) -> list[str]:
    """The question as it is listed, and then its other form and its gold answers, which a search also looks in."""
    texts = [item.typed or item.question, item.question, *(answer_text(item.context, own) for own in item.judges)]
    return [turns.sub(" ", text).strip() for text in dict.fromkeys(texts)]


def _answer(item: ShownQuestion, answer: ShownAnswer, turns: re.Pattern[str] | None) -> dict[str, Any]:
    """An answer's fields, without those that it does not have."""
    known = {
        "clip": answer.clip,
        "replyClip": answer.reply_clip,
        "text": answer.text,
        "reason": answer.reason,
        "remarks": answer.remarks,
    }
    fields: dict[str, Any] = {name: value for name, value in known.items() if value}
    if answer.reply is not None:
        fields["reply"] = answer.reply
    if answer.spans is not None:
        fields["spans"] = _spans(item.context, answer.spans, turns)
    if answer.heard is not None:
        fields["heard"] = _changes(item.typed or answer.heard, answer.heard)
    return fields


def _item(item: ShownQuestion) -> dict[str, Any]:
    return {
        "question": item.question,
        "changes": None if item.typed in (None, item.question) else _changes(item.typed or "", item.question),
        "options": item.options,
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


def catalogue(board: Board) -> list[dict[str, Any]]:
    """What the compare and browse pages offer. Each table also offers the tracks that pair with its own."""
    listed = []
    for table in board.main_first:
        others = [track for track in board.paired_tracks(table) if track not in table.tracks]
        tracks = [*table.usual_first, *others]
        turns = None
        if table.turns is MARKER:
            turns = r"&\s+SPEAKER_(\d+):"
        elif table.turns:
            turns = _for_javascript(table.turns)
        listed.append(
            {
                "key": table.key,
                "title": table.title,
                "groups": table.groups,
                "metrics": [{"key": metric.key, "title": metric.label} for metric in table.sample.main_first],
                "turns": turns,
                "perFile": QUESTIONS_A_FILE,
                "protocols": list(table.tracks[0].human),
                "inputs": table.inputs or bool(others),
                "tracks": list(map(_listed, tracks)),
            }
        )
    return listed


def _listed(track: Track) -> dict[str, Any]:
    runs = [
        {
            "key": run.entry.slug,
            "title": run.entry.name,
            "trained": run.trained,
            "tuned": run.tuned,
            "human": run.is_human,
            "latency": run.latency and str(run.latency),
        }
        for run in track.ordered()
    ]
    ranked = track.ranked and not any(run.is_human for run in track.runs)
    return {
        "key": track.key,
        "input": track.choice,
        "title": track.full_title,
        "audio": track.own_audio,
        "withheld": track.withheld,
        "gold": track.gold,
        "metric": track.human[track.protocol].main.key,
        "people": track.people or None,
        "text": track.items is not None,
        "runs": runs,
        "levels": {protocol: track.ranking(protocol).level for protocol in track.human if ranked},
    }
