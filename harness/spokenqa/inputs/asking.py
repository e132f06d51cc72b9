"""The refusal of a file whose columns are in doubt, with the option that would read it.

The likenesses here never choose a column. They raise a doubt, and shape what the user is offered.
"""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from statistics import median

from spokenqa.common.errors import InputError, closest, printable
from spokenqa.inputs.columns import ROLES
from spokenqa.inputs.nesting import value_at
from spokenqa.inputs.sheets import NamedRows

UNKNOWN = "COLUMN"

_REPLY = ("predict|^pred", "response|reply|replies", "output", "generat|completion", "model_(?!input)")
_OUTPUT = (*_REPLY, "hyp|asr|whisper|heard")
_LIKENESSES = {
    "prediction": _REPLY,
    "transcript": (*_OUTPUT, "transcri", "text"),
    "answer": ("answer", "gold|truth", r"ref(erence)?s?$", "target|expected|label|solution", "^correct|^key$"),
    "question": ("question", "query", "prompt|input|instruction"),
    "id": (r"(^|_)id$", "id$|key|utt", "name|file|path|audio"),
}
_ABOUT_A_COLUMN = re.compile(
    r"(?:^|[._])(?:id|index|type|name|hash|start|score|confidence|tokens|time|latency|length|count|model|language)$"
)
_PASSAGE_NAME = re.compile(r"(?:^|[._])(?:text|story|article|document|context|passage|paragraph)s?$")
_LONG_TEXT = 120
_MOST_LISTED = 40


def looks_like_output(path: str) -> bool:
    """Whether a column's name suggests that a system wrote it."""
    return not _ABOUT_A_COLUMN.search(path) and any(re.search(likeness, path) for likeness in _OUTPUT)


def varied_text(sheet: NamedRows, path: str, words: int) -> bool:
    """Whether a column mostly holds text of so many words, and is not the same in every row as a setting is."""
    texts = sheet.texts(path)
    varies = len(set(texts)) > 1 or len(texts) == 1
    return varies and median(map(_word_count, texts)) >= words


def _word_count(text: str) -> int:
    """How many words a text has. One without a letter has none."""
    if not re.search(r"[^\W\d_]", text):
        return 0
    return len(text.split())


def possible_passages(sheet: NamedRows, answers: Sequence[str]) -> list[str]:
    """The columns with no role that could be the passage: by their length, their name, or by holding the answers."""
    gold = sheet.texts(answers[0]) if answers else []
    found = []
    for path in sheet.spare:
        texts = sheet.texts(path)
        filled = [text for text in texts if text]
        if not filled:
            continue
        quoting = sum(map(_quotes, texts, gold))
        is_long = median(map(len, filled)) >= _LONG_TEXT and not all(map(_is_address, filled))
        named_so = _PASSAGE_NAME.search(path) and median(len(text.split()) for text in filled) >= 4
        if is_long or named_so or 2 * quoting > len(filled):
            found.append(path)
    return sorted(found, key=lambda path: -sum(map(len, sheet.texts(path))))


def _quotes(text: str, answer: str) -> bool:
    return len(answer) > 1 and answer.casefold() in text.casefold() and len(text) > len(answer) + 15


def _is_address(text: str) -> bool:
    return "/" in text and " " not in text


def likely_columns(sheet: NamedRows, roles: Sequence[str]) -> dict[str, str]:
    """The likeliest column of each of these roles that has one. The earlier roles choose first."""
    likely: dict[str, str] = {}
    for role in roles:
        left = [path for path in sheet.spare if path not in likely.values()]
        if role == "id":
            left = [path for path in left if _could_be_ids(sheet, path)]
        else:
            left = [path for path in left if not _ABOUT_A_COLUMN.search(path)]
        if role in ("question", "answer"):
            left = [path for path in left if not looks_like_output(path)]
        if choice := _most_alike(left, role) or _by_content(sheet, left, role):
            likely[role] = choice
    return likely


def _most_alike(paths: Sequence[str], role: str) -> str | None:
    """The path whose last key is most like the role's names. An output may also lie under such a key."""
    for likeness in _LIKENESSES[role]:
        for path in paths:
            name = path if likeness in _OUTPUT else path.rpartition(".")[2]
            if re.search(likeness, name):
                return path
    return None


def _by_content(sheet: NamedRows, paths: Sequence[str], role: str) -> str | None:
    if role == "question":
        return next((path for path in paths if 2 * "".join(sheet.texts(path)).count("?") > len(sheet.sample)), None)
    if role == "id":
        words = (path for path in paths if varied_text(sheet, path, words=1))
        return next((path for path in words if not any(" " in text for text in sheet.texts(path))), None)
    return None


def only_text(sheet: NamedRows, likely: Mapping[str, str]) -> str:
    """The one column of text that is left, as a last suggestion."""
    left = [path for path in sheet.spare if path not in likely.values() and not looks_like_output(path)]
    texts = [path for path in left if varied_text(sheet, path, words=1) and not _ABOUT_A_COLUMN.search(path)]
    texts = [path for path in texts if not _most_alike(path.split(".")[-2:], "question")]
    if len(texts) != 1:
        return UNKNOWN
    return texts[0]


def _could_be_ids(sheet: NamedRows, path: str) -> bool:
    values = [value_at(row, path) for row in sheet.sample]
    is_row_number = path == "doc_id"
    return not is_row_number and all(isinstance(v, str | int) for v in values) and len(set(values)) == len(values)


def ask(
    sheet: NamedRows, problem: str, offer: Mapping[str, str | list[str]], *, gold: bool = False, or_else: str = ""
) -> InputError:
    """The refusal. `offer` has the columns for each role in doubt, and what the user has named already is kept."""
    named = {role: list(names) for role, names in sheet.columns.named.items()}
    for role, offered in offer.items():
        kept = []
        columns = [offered] if isinstance(offered, str) else offered
        for name in named.get(role, []):
            if name in sheet.names:
                continue
            if close := closest(name, sheet.paths):
                problem += f" It has no column {printable(name)}. Did you mean {printable(close)}?"
                columns = [close]
            elif not (gold and sheet.columns.must_fit(role)):
                kept.append(name)  # It may be meant for another file.
        named[role] = list(filter(None, [*kept, *columns]))
    named = {role: named[role] for role in ROLES if role in named}

    listed = ", ".join(printable(path, 60) for path in sheet.paths[:_MOST_LISTED])
    if len(sheet.paths) > _MOST_LISTED:
        listed += " and more"
    lines = [problem, f"Its columns are: {listed}.", "Check these, and read it with:"]
    if not sheet.columns.in_card:
        lines.append(f"  --columns {_as_option(named)}")
    if gold:
        lines.append(f"  in a card, columns: {_as_card_field(named)}")
    return InputError("\n".join(filter(None, [*lines, or_else])))


def _as_option(named: Mapping[str, Sequence[str]]) -> str:
    pairs = [f"{role}={printable(name)}" for role, names in named.items() for name in names or [""]]
    return shlex.quote(",".join(pairs))


def _as_card_field(named: Mapping[str, Sequence[str]]) -> str:
    fields = []
    for role, names in named.items():
        written = ", ".join(name if re.fullmatch(r"[\w.]+", name) else json.dumps(name) for name in names or [""])
        if len(names) > 1:
            written = f"[{written}]"
        fields.append(f"{role}: {written}")
    return "{" + ", ".join(fields) + "}"
