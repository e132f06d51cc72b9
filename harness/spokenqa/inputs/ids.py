"""The question ids in any file that we read."""

import os
from collections.abc import Collection

from spokenqa.common.files import PathLike
from spokenqa.inputs.layouts import ID_COLUMNS
from spokenqa.inputs.records import ANSWER_COLUMNS, HEARD_COLUMNS, TEXT_COLUMNS
from spokenqa.inputs.tables import Wanted, read_table
from spokenqa.inputs.values import as_id, column_name

Ids = PathLike | Collection[str]

_COLUMNS = (*ID_COLUMNS, *ANSWER_COLUMNS, *HEARD_COLUMNS, *TEXT_COLUMNS, "question")
_WANTED = Wanted("ids", _COLUMNS, wrappers=("predictions", "transcripts", "data", "ids"), lines=True)


def read_ids(source: Ids) -> list[str]:
    """From text with no header row come whole lines, since an id may hold spaces."""
    if not isinstance(source, str | os.PathLike):
        return list(map(as_id, source))
    table = read_table(source, _WANTED)
    lines = [line.rstrip(",;\t").strip('"') for line in table.lines]
    below_header = next((i + 1 for i, line in enumerate(lines[:20]) if column_name(line) in ID_COLUMNS), 0)
    return [*filter(None, lines[below_header:]), *map(as_id, table.keyed), *(row["id"] for row in table.rows)]
