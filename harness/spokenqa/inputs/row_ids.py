"""Each row's id: from a column, from its clip's name, or made from its question. It is never the row's number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from spokenqa.common.errors import InputError
from spokenqa.common.files import fingerprint
from spokenqa.inputs.asking import UNKNOWN, ask, likely_columns
from spokenqa.inputs.names import CLIP_COLUMN, INDEX_COLUMNS, SURE_NAMES
from spokenqa.inputs.sheets import NamedRows
from spokenqa.inputs.values import CLIP_SUFFIX, as_id, is_blank

_LAYOUT = re.compile(r"""[\s'"\ud800-\udfff]+""")


def id_column(sheet: NamedRows) -> str | None:
    """The column of ids, which may be pandas' index or the only column of clips."""
    if sheet.columns.says_none("id") and sheet.column("question"):
        return None
    sure = sheet.candidates("id")
    if sheet.columns.says_none("id"):  # A file with no questions can only go by its own ids.
        sure = sheet.free(SURE_NAMES["id"])
    return sheet.merged(sure) or _index_column(sheet) or _clip_column(sheet)


def _index_column(sheet: NamedRows) -> str | None:
    if sheet.tool:  # A tool's index counts the rows, also where it has left some out.
        return None
    columns = sheet.free(INDEX_COLUMNS)
    if columns and any(str(row.get(columns[0])).strip() != str(number) for number, row in enumerate(sheet.rows)):
        return columns[0]
    return None


def clip_columns(sheet: NamedRows) -> list[str]:
    return [name for name in sheet.free(sheet.names) if all(_is_clip(row.get(name)) for row in sheet.rows)]


def _clip_column(sheet: NamedRows) -> str | None:
    clips = clip_columns(sheet)
    if len(clips) != 1:
        return None
    shared = len(set(map(_stem, sheet.values(clips[0])))) < len(sheet.rows)
    if shared and _stands_alone(sheet):
        return None
    return clips[0]


def _is_clip(value: Any) -> bool:
    return isinstance(value, str) and CLIP_SUFFIX.search(value.rstrip()) is not None


def _stem(path: Any) -> str:
    return PureWindowsPath(as_id(path)).stem


def _stands_alone(sheet: NamedRows) -> bool:
    """Whether the file holds its own gold, and so is matched with no other."""
    return all(sheet.candidates(role) for role in ("question", "answer", "prediction"))


def named_by_question(sheet: NamedRows) -> bool:
    """Whether the ids are made from the questions."""
    if sheet.columns.says_none("id"):
        return bool(sheet.candidates("question"))
    if sheet.columns.in_card and sheet.candidates("question") and id_column(sheet) is None:
        return _stands_alone(sheet) or not likely_columns(sheet, ["id"])
    return _stands_alone(sheet) and id_column(sheet) is None


def has_ids(sheet: NamedRows) -> bool:
    return not sheet.rows or named_by_question(sheet) or id_column(sheet) is not None


def row_ids(sheet: NamedRows) -> list[str]:
    if not sheet.rows:
        return []
    if named_by_question(sheet):
        return _from_questions(sheet)
    if (column := id_column(sheet)) is None:
        raise ask_for_ids(sheet)
    values = sheet.values(column)
    is_own_name = column in SURE_NAMES["id"] or column in INDEX_COLUMNS
    if column == CLIP_COLUMN or (not is_own_name and all(map(_is_clip, values))):
        return list(map(_stem, values))
    return list(map(as_id, values))


def _from_questions(sheet: NamedRows) -> list[str]:
    """A checksum of each question. Rows that share one also get this file's own, so that no other file's match them."""
    keys = [f"q-{_checksum(question)}" for question in sheet.values(sheet.candidates("question")[0])]
    counts = Counter(keys)
    if len(counts) == len(keys):
        return keys
    if sheet.columns.in_card and not _stands_alone(sheet):
        return _told_apart(sheet, keys)
    columns = [*sheet.candidates("answer"), *sheet.candidates("prediction")]
    file = _checksum([keys, *([row.get(column) for row in sheet.rows] for column in columns)])
    return [key if counts[key] == 1 else f"{key}-{file}-{number}" for number, key in enumerate(keys, 1)]


def _told_apart(sheet: NamedRows, keys: list[str]) -> list[str]:
    """Ids for a card's rows, of which some share a question. They do not depend on the order of the rows.

    Such rows go by the rest of what they ask, then by their answers, and are counted only where all that is the same.
    """
    if all(map(is_blank, sheet.values(sheet.candidates("question")[0]))):
        raise InputError('its questions are all blank. If they are only clips, write columns: {question: ""}.')
    asked = [*sheet.candidates("context"), *sheet.candidates("choices")]
    for columns in filter(None, (asked, sheet.answer_columns())):
        counts = Counter(keys)
        for number, row in enumerate(sheet.rows):
            if counts[keys[number]] > 1:
                keys[number] += f"-{_checksum([row.get(column) for column in columns])[:8]}"
    seen: Counter[str] = Counter()
    for number, key in enumerate(keys):
        seen[key] += 1
        if seen[key] > 1:
            keys[number] = f"{key}-{seen[key]}"
    return keys


def _checksum(value: Any) -> str:
    """A checksum without white space and quotes, which differ with how a file was saved or parsed."""
    text = _LAYOUT.sub("", unicodedata.normalize("NFC", str(value)))
    return fingerprint(text.encode())[:12]


def id_offer(sheet: NamedRows, likely: Mapping[str, str]) -> dict[str, str]:
    """What to offer for the ids, if they are in doubt. With no likely column they can be made from the questions."""
    if has_ids(sheet):
        return {}
    if "id" in likely:
        return {"id": likely["id"]}
    if likely.get("question") or sheet.candidates("question"):
        return {"id": ""}
    return {"id": UNKNOWN}


def ask_for_ids(sheet: NamedRows) -> InputError:
    problem = "it has no id column, and rows are never matched by their order."
    return ask(sheet, problem, id_offer(sheet, likely_columns(sheet, ["id"])))
