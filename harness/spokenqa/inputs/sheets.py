"""The one rule for columns: a role goes to the column that the user names, or to one whose name leaves no doubt."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from spokenqa.common.errors import InputError
from spokenqa.inputs.columns import ROLES, Columns
from spokenqa.inputs.layouts import Contents
from spokenqa.inputs.names import ANSWER_NAME, OPTION_STEMS, SURE_NAMES, tool_of
from spokenqa.inputs.nesting import MISSING, paths_in, value_at
from spokenqa.inputs.option_cells import column_series, options_of

_SAMPLE = 50
_MOST_PATHS = 200


class NamedRows:
    """A table's rows, with the role of each column that has one."""

    def __init__(self, table: Contents, columns: Columns, *, roles: Sequence[str]) -> None:
        """`roles` are those for which a user may name this file's columns."""
        self.table, self.rows, self.columns = table, table.rows, columns
        self.names, self.tool = list(table.columns), tool_of(table.columns)
        self.sample = table.rows[:: len(table.rows) // _SAMPLE + 1]
        """Rows from all over the table, which show what a column is like."""
        self.paths = self._paths()
        """Every column, with nested ones as `doc.answer`."""
        self.named = {role: list(filter(self._has, columns.named.get(role, ()))) for role in ROLES}
        """The columns that the user named and this file has."""
        columns.record_file([*self.paths, *self.names])
        for role in roles:
            columns.record_found(role, self.named[role])

    def _paths(self) -> list[str]:
        paths = (path for row in self.sample[:3] for path in islice(paths_in(row), _MOST_PATHS))
        return list(dict.fromkeys(paths))

    def _has(self, column: str) -> bool:
        """Whether there is such a column. A nested one is lifted into its row, to be read like any other."""
        if column not in self.names and "." in column and any(value_at(r, column) is not MISSING for r in self.sample):
            self.names.append(column)
            for row in self.rows:
                if (value := value_at(row, column)) is not MISSING:
                    row[column] = value
        return column in self.names

    def free(self, names: Iterable[str]) -> list[str]:
        """Those of these columns that the file has, and that the user gave no role."""
        taken = [name for names in self.named.values() for name in names]
        return [name for name in dict.fromkeys(names) if name not in taken and self._has(name)]

    def candidates(self, role: str) -> list[str]:
        """The columns that have this role, best first."""
        if self.named[role] or self.columns.says_none(role):
            return self.named[role]
        if role == "choices":
            return self._option_columns
        sure = self.free(SURE_NAMES[role])
        if role in ("id", "question") and self.table.nested:
            return []  # These would belong to the record that holds the rows.
        if role == "answer":
            sure = self._with_alternatives(sure[:1])
        tools = []
        if self.tool:
            tools = self.free(self.tool.names.get(role, ()))[:1]
        if role == "question":  # Where a tool has the spoken question too, `question` holds only an instruction.
            return [name for name in tools if any(row.get(name) for row in self.sample)] or sure or tools
        return sure or tools

    @cached_property
    def _option_columns(self) -> list[str]:
        """The columns that are named as options are, and that hold options. A log's `choices` hold replies."""
        series = column_series(self.free(self.names))
        named_so = [[name] for name in self.free(SURE_NAMES["choices"])]
        named_so += [series[stem] for stem in OPTION_STEMS if stem in series and not series[stem][0].isdecimal()]
        for columns in named_so:
            if any(options_of([row.get(column) for column in columns]) for row in self.sample):
                return columns
        return []

    def _with_alternatives(self, listed: list[str]) -> list[str]:
        """The answer columns. Beside a list of answers only numbered ones count, since `answer` may be a system's."""
        if listed == ["judges"]:
            return listed
        matches = filter(None, map(ANSWER_NAME.fullmatch, self.free(self.names)))
        return listed + [match[0] for match in matches if match["number"] or not listed]

    def answer_columns(self) -> list[str]:
        """The columns of gold. One that the user names brings its numbered ones, as `gold` brings `gold_2`."""
        found = self.candidates("answer")
        numbered = re.compile(rf"(?:{'|'.join(map(re.escape, self.named['answer']))})_?\d+")
        return found + [name for name in self.free(self.names) if self.named["answer"] and numbered.fullmatch(name)]

    def column(self, role: str) -> str | None:
        return self.merged(self.candidates(role))

    def merged(self, names: Sequence[str]) -> str | None:
        """The first of these columns. A row that lacks it gets the next that it has, as joined files need."""
        for name in names[1:]:
            for row in self.rows:
                if name in row:
                    row.setdefault(names[0], row[name])
        return names[0] if names else None

    def in_one_row(self, names: Sequence[str]) -> bool:
        """Whether some row has two of these columns."""
        return len(names) > 1 and any(len(row.keys() & names) > 1 for row in self.rows)

    def values(self, column: str) -> list[Any]:
        try:
            return [row[column] for row in self.rows]
        except KeyError:
            number = next(number for number, row in enumerate(self.rows, 1) if column not in row)
            raise InputError(f"record {number} has no {column}, though others have. Give every record one.") from None

    def texts(self, path: str) -> list[str]:
        """A column's text in each row of the sample. A list gives its longest, and any other value none."""
        texts = []
        for row in self.sample:
            value = value_at(row, path)
            items = value if isinstance(value, list) else [value]
            texts.append(max((item.strip() for item in items if isinstance(item, str)), key=len, default=""))
        return texts

    @cached_property
    def spare(self) -> list[str]:
        """The columns that have no role."""
        taken = [*self.answer_columns(), *self.columns.slices, self.columns.group or ""]
        taken += [name for role in ROLES for name in self.candidates(role)]
        if self.tool:
            taken += self.tool.others
        return [path for path in self.paths if not any(f"{path}.".startswith(f"{name}.") for name in taken)]
