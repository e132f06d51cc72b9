"""The question ids in any file that we read."""

import os
from collections.abc import Collection

from spokenqa.common.errors import blaming
from spokenqa.common.files import PathLike
from spokenqa.inputs.columns import Columns
from spokenqa.inputs.layouts import Wanted
from spokenqa.inputs.names import SURE_NAMES
from spokenqa.inputs.records import DOUBTFUL_TRANSCRIPTS
from spokenqa.inputs.row_ids import row_ids
from spokenqa.inputs.sheets import NamedRows
from spokenqa.inputs.tables import read_table
from spokenqa.inputs.values import as_id, column_name

Ids = PathLike | Collection[str]

_ROLES = ("id", "prediction", "transcript", "question")
_WANTED = Wanted(
    what="ids",
    columns=[*(name for role in _ROLES for name in SURE_NAMES[role]), *DOUBTFUL_TRANSCRIPTS],
    wrappers=("predictions", "transcripts", "data", "ids"),
    lines=True,
)


def read_ids(source: Ids, columns: Columns | None = None) -> list[str]:
    """The ids in a file or a list. From text with no header row come whole lines, since an id may hold spaces."""
    if not isinstance(source, str | os.PathLike):
        return list(map(as_id, source))
    columns = columns or Columns()
    table = read_table(source, _WANTED, columns)
    lines = [line.rstrip(",;\t").strip('"') for line in table.lines]
    headers = [*SURE_NAMES["id"], *columns.named.get("id", ())]
    below_header = next((i + 1 for i, line in enumerate(lines[:20]) if column_name(line) in headers), 0)
    columns.record_found("id", map(column_name, lines[:below_header]))
    with blaming(table.name):
        in_rows = row_ids(NamedRows(table, columns, roles=["id"]))
        return [*filter(None, lines[below_header:]), *map(as_id, table.keyed), *in_rows]
