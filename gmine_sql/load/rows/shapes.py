"""The step of SQL for each shape in which a row may hold its items."""

from collections.abc import Callable

from gmine_sql.load.columns.chosen_columns import ChosenColumns, Shape
from gmine_sql.load.rows.item_cells import NO_ITEMS, ItemCells
from gmine_sql.load.rows.one_hot import flags, pivot
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.load.rows.text_lists import text_list
from gmine_sql.load.rows.wide_rows import wide
from gmine_sql.store.templates import template


def item_cells(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """SQL for the items of each row."""
    return _STEPS[chosen.shape](scan, chosen)


def _long(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """One item a row."""
    (column,) = chosen.items
    scan.table.text(column)  # Refuses lists and structs.
    return ItemCells(f"c{column}", scan.table.types[column], many=False, is_cheap=True)


def _list(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """A list in each row. The slice turns an array of fixed size into a list."""
    (column,) = chosen.items
    return ItemCells(f"(c{column}[:])", scan.table.element_type(column), is_cheap=True)


def _json(_scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """A JSON array in each row, or a single value."""
    return ItemCells(template("load/shapes.json").format(cell=f"c{chosen.items[0]}"), "JSON")


_STEPS: dict[Shape, Callable[[SourceScan, ChosenColumns], ItemCells]] = {
    "long": _long,
    "list": _list,
    "json": _json,
    "text": text_list,
    "wide": wide,
    "flags": flags,
    "pivot": pivot,
    "no items": lambda _scan, _chosen: NO_ITEMS,
}
