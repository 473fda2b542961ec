"""What the step of each shape gives: SQL for the items of one row."""

from typing import NamedTuple

from gmine_sql.store.templates import literal, template

NO_VALUE = ("NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "\\N", "None")
"""What R, pandas, spreadsheets and databases write in a cell that has no value."""
NO_VALUE_SQL = ", ".join(map(literal, NO_VALUE))


class ItemCells(NamedTuple):
    """`sql` gives a row's item or, if `many`, the list of its items, each of the given `type`."""

    sql: str
    type: str = "VARCHAR"
    many: bool = True

    def rows(self, cells: str, source: str) -> str:
        """A query with a row for each item, which has the given `cells` and then `raw`."""
        query = f"(SELECT {cells}, {self.sql} AS raw FROM {source})"
        return template("load/rows.unnested").format(rows=query) if self.many else query


def filled(cells: list[str], type: str = "VARCHAR") -> ItemCells:
    """The items of a row that has a cell for each, with NULL in those that hold none."""
    return ItemCells(template("load/shapes.filled").format(cells=", ".join(cells)), type)
