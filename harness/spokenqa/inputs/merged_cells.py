"""Merged cells, which a spreadsheet saves as one value with blanks below it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from spokenqa.common.errors import InputError, quoted
from spokenqa.inputs.gold_columns import GoldColumns
from spokenqa.inputs.nesting import Row
from spokenqa.inputs.row_ids import id_column
from spokenqa.inputs.sheets import NamedRows
from spokenqa.inputs.values import CellText, column_name, is_blank


def fill_merged_cells(sheet: NamedRows, columns: GoldColumns) -> None:
    """Give each blank question, passage and meeting the value above it, where the rows show that they were merged."""
    if sheet.table.squad or sheet.tool:
        return
    merged = _fill_questions(sheet, columns)
    if columns.context and _passages_are_merged(sheet.rows, columns.context, columns.answers):
        _fill_down(sheet.rows, columns.context)
        merged = True
    if merged:
        for column in sheet.free(["meeting", "title", column_name(sheet.columns.group or "group")]):
            _fill_down(sheet.rows, column)


def _is_empty_cell(value: Any) -> bool:
    """Whether a sheet or pandas left this empty. In JSON, `""` is a value that someone chose."""
    return type(value) is not str and is_blank(value) and (value is None or isinstance(value, CellText | float))


def _fill_down(rows: Sequence[Row], column: str) -> None:
    for above, row in pairwise(rows):
        if column in above and _is_empty_cell(row.get(column, "")):
            row[column] = above[column]


def _fill_questions(sheet: NamedRows, columns: GoldColumns) -> bool:
    """Fill in the rows that add an answer to the question above them, and say whether there were any."""
    key, question = id_column(sheet), columns.question
    if key is None or question is None:
        return False
    filled = False
    for above, row in pairwise(sheet.rows):
        no_id, no_question = _is_empty_cell(row.get(key, "")), _is_empty_cell(row.get(question, ""))
        if no_id:
            continues = no_question or row.get(question) == above.get(question)
        else:
            continues = no_question and _question_part(row.get(key)) == _question_part(above.get(key))
        if continues and not is_blank(above.get(question)):
            filled = True
            for column in filter(None, (key, question, columns.context)):
                _fill_down([above, row], column)
    return filled


def _question_part(key: Any) -> str:
    """An id without its judge."""
    return str(key).rpartition("_")[0] or str(key)


def _passages_are_merged(rows: Sequence[Row], context: str, answers: Sequence[str]) -> bool:
    """Whether blank passages stand for the one above. They do if that holds their answers."""
    if not any(_is_empty_cell(row.get(context, "")) for row in rows):
        return False
    passage, first_blank = "", None
    own: list[bool] = []
    below: list[bool] = []
    for row in rows:
        blank = _is_empty_cell(row.get(context, ""))
        if not blank:
            passage = str(row.get(context, "")).casefold()
        elif passage and first_blank is None:
            first_blank = row
        texts = _plain_answers(row, answers)
        if not passage or not texts:
            continue
        is_quoted = any(text in passage for text in texts)
        if blank:
            below.append(is_quoted)
        else:
            own.append(is_quoted)
    if first_blank is None:
        return False
    if 2 * sum(below) >= len(below):
        return True
    if not any(below) and own and all(own):  # Unlike all the others, these questions have no passage to quote.
        return False
    raise InputError(
        f"some passages are blank, as in the row with the answer {quoted(first_blank.get(answers[0]))}. They may be "
        "merged cells, but the passage above does not hold their answers. Put the passage on every row that has one, "
        'and if some questions have none, save the sheet as JSON with "" for those.'
    )


def _plain_answers(row: Row, answers: Sequence[str]) -> list[str]:
    """A row's answers, near enough to look for in a passage."""
    texts = []
    for column in answers:
        value = row.get(column)
        items = value if isinstance(value, list) else [value]
        for item in items:
            if not is_blank(item):
                texts += str(item).casefold().replace("|", ";").removesuffix(".0").split(";")
    texts = [text.strip(" .[]'\"") for text in texts]
    return [text for text in texts if text not in ("", "unanswerable", "no answer")]
