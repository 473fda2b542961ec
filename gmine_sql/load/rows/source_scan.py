"""Looks at a source's values before its rows are formed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gmine_sql.load.opening.source_table import Table
from gmine_sql.load.opening.sources import Reader, blaming
from gmine_sql.store.arrow import held_rows

SAMPLED_ROWS = 1000


@dataclass
class SourceScan:
    """A source that the steps of a load may question as often as they need.

    `table` is the source itself until a step needs all its rows. Unless those are cheap to read
    again, a temporary copy of the `columns` in use then takes its place.
    """

    reader: Reader
    table: Table
    columns: Sequence[int]
    may_be_a_stream: bool = False
    """A relation may give its rows only once, or other rows each time."""
    _copy: str | None = None
    """The scratch name of the temporary table that `table` reads, if it reads one."""

    def sample(self, condition: str = "true") -> str:
        """A query for the first rows that meet a condition."""
        if self.may_be_a_stream:
            self.whole()
        return f"(FROM {self.table.query} WHERE {condition} LIMIT {SAMPLED_ROWS})"

    def whole(self, further: Sequence[int] = ()) -> str:
        """A query for all rows that is cheap to repeat, with `further` columns in it too."""
        if not self.table.cheap_to_reread:
            columns = ", ".join(f"c{i}" for i in sorted({*self.columns, *further}))
            self.continue_with("scanned", f"SELECT {columns} FROM {self.table.query}")
        return self.table.query

    def continue_with(self, name: str, query: str) -> None:
        """Let a temporary table of a query on the source stand for the source."""
        with blaming(self.table):
            self.rehearse(query)
            copy = self.reader.session.scratch(name, query)
        self.table, self._copy = replace(self.table, query=copy, cheap_to_reread=True), name

    def ask(self, query: str) -> list[Any]:
        """The rows of a query on the source."""
        with blaming(self.table):
            self.rehearse(query)
            return self.reader.session.execute(query).fetchall()

    def size_of(self, rows: str) -> int:
        """The number of rows of a query on the source."""
        return int(self.ask(f"SELECT count(*) FROM {rows}")[0][0])

    def rehearse(self, query: str) -> None:
        """Let a query on the source fail where that costs the caller's transaction nothing."""
        session = self.reader.session
        if self._copy is None:
            self.reader.rehearse(query)
        elif session.in_callers_transaction:  # The side connection sees no temporary table.
            rows = held_rows(session.connection.table(session.scratch_name(self._copy)))
            session.rehearse(query, {self._copy: rows})
