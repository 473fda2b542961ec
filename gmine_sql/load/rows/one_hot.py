"""A column for each item: of flags or, in a pivot, of quantities."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gmine_sql.errors import InputError
from gmine_sql.load.columns.chosen_columns import ChosenColumns
from gmine_sql.load.opening.source_table import Table, folded, is_number, stem
from gmine_sql.load.opening.usual_names import BASKET_NAMES
from gmine_sql.load.rows.item_cells import NO_VALUE_SQL, ItemCells, filled
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.store.templates import literal, template

_KEY_NAMES = (*BASKET_NAMES, "id", "index", "row", "customer", "user")
_TOTALS = ("all", "total", "grand total", "sum", "size", "count")
_ROWS_TO_TELL_A_ROW_NUMBER = 4
_ROWS_TO_TELL_A_MEASURE = 20


def flags(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """Columns that only look one-hot, so that any number but 0 and 1 is an error."""
    return _cells(scan.table, chosen.items, "flag")


def pivot(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """Any positive number means that the basket holds the item."""
    table, columns = scan.table, chosen.items
    names = {table.names[i].lower() for i in columns}
    are_numbers = all(re.fullmatch(r"[\d.]+", name) for name in names)
    if (
        not names
        or (table.delimited and names <= {"true", "false"})
        or (table.delimited and are_numbers and len(columns) > len(names))
    ):
        raise InputError(f"{table.title} needs a header with the name of each item.")
    if not chosen.items_are_named:
        _refuse_keys_and_totals(scan, [i for i in columns if table.types[i] != "BOOLEAN"])
    return _cells(table, columns, "quantity")


def _cells(table: Table, columns: Sequence[int], of_numbers: str) -> ItemCells:
    cells = []
    for i in columns:
        kind = of_numbers if is_number(table.types[i]) else "written_quantity"
        cell = template(f"load/shapes.{'boolean' if table.types[i] == 'BOOLEAN' else kind}")
        parts = {"text": table.text(i), "name": literal(table.names[i]), "no_value": NO_VALUE_SQL}
        cells.append(cell.format(cell=f"c{i}", **parts))
    return filled(cells)


def _refuse_keys_and_totals(scan: SourceScan, columns: Sequence[int]) -> None:
    """A key or a total is a positive number too, and would be an item of every basket."""
    if not columns:
        return
    numbers = ", ".join(f"try_cast({scan.table.text(i)} AS DOUBLE)" for i in columns)
    rows = scan.ask(f"SELECT {numbers} FROM {scan.sample()}")
    for column, values in zip(columns, zip(*rows)):
        name = scan.table.names[column]
        if _is_no_quantity(name, [value or 0 for value in values], is_first=column == 0):
            raise InputError(
                f"The column {name!r} of {scan.table.title} looks like a key or a total, and not "
                "like the quantities of an item. If it is the key, name it with basket=. Otherwise "
                "name the columns that are items with items=, and leave out any row of totals "
                "with filter=."
            )


def _is_no_quantity(name: str, values: Sequence[float], is_first: bool) -> bool:
    if max(values) <= 1:
        return False
    if stem(name) in _KEY_NAMES or folded(name) in _TOTALS or folded(name).endswith(" id"):
        return True
    rises = all(earlier < later for earlier, later in pairwise(values))
    if is_first and rises and len(values) >= _ROWS_TO_TELL_A_ROW_NUMBER:
        return True
    return min(values) > 0 and (len(values) >= _ROWS_TO_TELL_A_MEASURE or min(values) >= 100)
