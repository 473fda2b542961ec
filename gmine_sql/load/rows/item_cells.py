"""What the step of each shape gives: SQL for the items of one row, and so for all rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gmine_sql.load.opening.source_table import Table
from gmine_sql.store.templates import literal, template

NO_VALUE = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N", "None")
"""What R, pandas, spreadsheets and databases write in a cell that has no value."""
NO_VALUE_SQL = ", ".join(map(literal, NO_VALUE))
MOST_COLUMNS_IN_TURN = 64
"""Planning a query for each column takes time that grows with the square of their number."""


class ColumnItem(NamedTuple):
    """SQL for the item that one column may hold, and for whether it does."""

    item: str
    is_filled: str


@dataclass(frozen=True)
class ItemCells:
    """SQL for the item of a row or, if `many`, for the list of its items. `type` is an item's."""

    sql: str
    type: str = "VARCHAR"
    many: bool = True
    by_column: Sequence[ColumnItem] = ()
    """The same items column by column, where each has a column of its own."""
    is_cheap: bool = False
    """Whether working `sql` out again takes less time than copying its rows would."""

    def reads_columns_in_turn(self, table: Table) -> bool:
        """Whether to make no lists, which pays where single columns are cheap to read."""
        return table.is_columnar and 0 < len(self.by_column) <= MOST_COLUMNS_IN_TURN

    def rows(self, cells: str, table: Table) -> str:
        """A query with a row for each item, which has the given `cells` and then `raw`."""
        if not self.reads_columns_in_turn(table):
            query = f"(SELECT {cells}, {self.sql} AS raw FROM {table.query})"
            return template("load/rows.unnested").format(rows=query) if self.many else query
        is_empty = " AND ".join(f"({each.is_filled}) IS NOT TRUE" for each in self.by_column)
        parts = [
            template("load/rows.of_one_column").format(
                cells=cells, source=table.query, **each._asdict()
            )
            for each in (*self.by_column, ColumnItem("NULL", is_empty))
        ]
        return f"({' UNION ALL '.join(parts)})"


def items_of_columns(by_column: Sequence[ColumnItem], type: str = "VARCHAR") -> ItemCells:
    """The items of a row that has a column for each."""
    cells = ", ".join(f"if({each.is_filled}, {each.item}, NULL)" for each in by_column)
    return ItemCells(template("load/shapes.filled").format(cells=cells), type, by_column=by_column)


NO_ITEMS = ItemCells("[]::VARCHAR[]")
