"""A column for each item: of flags or, in a pivot, of quantities."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gmine_sql.errors import InputError
from gmine_sql.load.columns.chosen_columns import ChosenColumns
from gmine_sql.load.opening.source_table import Table, folded, is_number, is_whole, stem
from gmine_sql.load.opening.usual_names import BASKET_NAMES
from gmine_sql.load.rows.item_cells import NO_VALUE_SQL, ColumnItem, ItemCells, items_of_columns
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.messages import Message
from gmine_sql.store.templates import literal, template

_KEY_NAMES = (*BASKET_NAMES, "id", "index", "row", "customer", "user")
_TOTALS = ("all", "total", "grand total", "sum", "size", "count")
_ROWS_TO_TELL_A_ROW_NUMBER = 4
_ROWS_TO_TELL_A_MEASURE = 20


def flags(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """Columns that only look one-hot, so that any number but 0 and 1 is an error."""
    return items_of_columns(
        [_column_item(scan.table, column, only_flags=True) for column in chosen.items]
    )


def pivot(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """Columns of quantities, where any positive number means that the basket holds the item."""
    table, columns = scan.table, chosen.items
    names = {table.names[i].lower() for i in columns}
    are_numbers = all(re.fullmatch(r"[\d.]+", name) for name in names)
    if (
        not names
        or (table.delimited and names <= {"true", "false"})
        or (table.delimited and are_numbers and len(columns) > len(names))
    ):
        raise InputError(
            Message("{title} needs a header with the name of each item.", title=table.title)
        )
    if not chosen.items_are_named:
        _refuse_keys_and_totals(scan, [i for i in columns if table.types[i] != "BOOLEAN"])
    return items_of_columns([_column_item(table, column, only_flags=False) for column in columns])


def _column_item(table: Table, column: int, only_flags: bool) -> ColumnItem:
    """The item that a column stands for, and whether a row has it.

    A negative quantity, such as a return, gives a blank item, which is counted as left out.
    """
    cell, type, name = f"c{column}", table.types[column], literal(table.names[column])
    if type == "BOOLEAN":
        return ColumnItem(name, cell)
    parts = {"cell": cell, "text": table.text(column), "name": name, "no_value": NO_VALUE_SQL}
    if only_flags:
        return ColumnItem(name, f"{template('load/shapes.flag').format(**parts)} = 1")
    if not is_number(type):
        cell = template("load/shapes.written_quantity").format(**parts)
    elif not is_whole(type):
        cell = f"if(isnan({cell}), 0, {cell})"
    return ColumnItem(f"if({cell} > 0, {name}, '')", f"{cell} <> 0")


def _refuse_keys_and_totals(scan: SourceScan, columns: Sequence[int]) -> None:
    """A key or a total is a positive number too, and would be an item of every basket."""
    if not columns:
        return
    table = scan.table
    cells = [f"c{i}" if is_number(table.types[i]) else table.text(i) for i in columns]
    numbers = ", ".join(f"try_cast({cell} AS DOUBLE)" for cell in cells)
    rows = scan.ask(f"SELECT {numbers} FROM {scan.sample()}")
    for column, values in zip(columns, zip(*rows)):
        name = table.names[column]
        if _is_no_quantity(
            name, [each if each and each > 0 else 0 for each in values], is_first=column == 0
        ):
            raise InputError(
                Message(
                    "The column {name!r} of {title} looks like a key or a total, and not like the "
                    "quantities of an item. If it is the key, name it with {basket=}. Otherwise "
                    "name the columns that are items with {items=}, and leave out any row of "
                    "totals with {filter=}.",
                    name=name,
                    title=table.title,
                )
            )


def _is_no_quantity(name: str, values: Sequence[float], is_first: bool) -> bool:
    """Whether a column's name or its first values show a key, a row number or a total."""
    if max(values) <= 1:
        return False
    if stem(name) in _KEY_NAMES or folded(name) in _TOTALS or folded(name).endswith(" id"):
        return True
    rises = all(earlier < later for earlier, later in pairwise(values))
    if is_first and rises and len(values) >= _ROWS_TO_TELL_A_ROW_NUMBER:
        return True
    return min(values) > 0 and (len(values) >= _ROWS_TO_TELL_A_MEASURE or min(values) >= 100)
