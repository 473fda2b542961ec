"""Finds the keys and the items among a table's columns: long, in lists or one-hot."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load import advice
from gmine_sql.load.opening.source_table import Column, Table, folded, is_number, stem
from gmine_sql.load.opening.usual_names import BASKET_NAMES, ITEM_NAMES
from gmine_sql.store.templates import literal, template


class ItemColumns(NamedTuple):
    keys: Sequence[int]
    items: str
    """SQL for a row's item or, if `many`, for the list of its items."""
    item_type: str
    many: bool


def long_columns(table: Table, keys: list[int], item: Column | None) -> tuple[list[int], int]:
    """The keys and the item, with those that were not named filled in if there is one reading."""
    column = table.guess(ITEM_NAMES, keys) if item is None else table.find(item, "item")
    if not keys:
        taken = _listed(column)
        keys = _usual_key(table, taken) or _listed(table.other_than(taken) if taken else None)
    if column is None and keys:
        column = table.other_than(keys)
    if not keys or column is None:
        other_forms = (
            'For one basket a line, pass format="baskets"; for a column an item, format="onehot"; '
            "for a file with no header, header=False."
            if table.delimited
            else f'For a column an item, pass format="onehot". {advice.WIDE} {advice.SURVEY}'
        )
        raise InputError(
            f"Name the columns of {table.title} with basket= and item=. It has "
            f"{list(table.names)}. {other_forms}"
        )
    if column in keys:
        raise OptionError(f"The column {table.names[column]!r} cannot be both basket and item.")
    return keys, column


def long(table: Table, keys: list[int], item: Column | None) -> ItemColumns:
    """One item a row."""
    (keys, column), named = long_columns(table, keys, item), item is not None
    if not named and table.types[column] == "JSON":
        return ItemColumns(keys, template("load/rows.json_items").format(c=column), "JSON", True)
    if not named and folded(table.names[column]) == "items" and table.types[column] == "VARCHAR":
        raise InputError(
            f"The column {table.names[column]!r} may hold one item a row or several. Name it with "
            "item=, or with items= and item_separator=."
        )
    table.text(column)  # Refuses lists and structs.
    return ItemColumns(keys, f"c{column}", table.types[column], False)


def listed(table: Table, keys: Sequence[int], column: int, separator: str | None) -> ItemColumns:
    """A list of items in each row."""
    if table.is_list(column):
        items, item_type = f"(c{column}[:])", table.types[column].rpartition("[")[0]
    elif separator:
        split = template("load/rows.split")
        items = split.format(text=table.text(column), separator=literal(separator))
        item_type = "VARCHAR"
    elif table.types[column] == "JSON":
        items, item_type = template("load/rows.json_items").format(c=column), "JSON"
    else:
        raise InputError(
            f"items: the column {table.names[column]!r} holds {table.types[column]}, not lists. "
            "Use item= for one item a row, or item_separator= to split its text. "
            + advice.LISTS_AS_TEXT
        )
    return ItemColumns(keys or _usual_key(table, [column]), items, item_type, True)


def one_hot(table: Table, keys: Sequence[int], columns: Sequence[int]) -> ItemColumns:
    """A column for each item. One with no name, such as a saved row index, is no item."""
    columns = [i for i in columns if not re.fullmatch(r"\s*|Unnamed: \d+", table.names[i])]
    names = {table.names[i].lower() for i in columns}
    if (
        not names
        or (table.delimited and names <= {"true", "false"})
        or (table.delimited and names <= {"0", "1"} and len(columns) > len(names))
    ):
        raise InputError(f"{table.title} needs a header with the name of each item.")
    cell = template("load/rows.one_hot_cell")
    cells = [
        f"if(c{i}, {literal(table.names[i])}, NULL)"
        if table.types[i] == "BOOLEAN"
        else cell.format(value=table.text(i), name=literal(table.names[i]))
        for i in columns
    ]
    items = f"list_filter([{', '.join(cells)}], lambda item: item IS NOT NULL)"
    return ItemColumns(keys, items, "VARCHAR", True)


def looks_one_hot(table: Table, columns: Sequence[int]) -> bool:
    """Flags, or numbers under names that are no usual ones. Reading refuses all but 0 and 1."""
    types = {table.types[i] for i in columns}
    return types == {"BOOLEAN"} or (
        len(columns) > 1
        and all(each == "BOOLEAN" or is_number(each) for each in types)
        and not any(stem(table.names[i]) in BASKET_NAMES + ITEM_NAMES for i in columns)
    )


def _usual_key(table: Table, taken: Sequence[int]) -> list[int]:
    return _listed(table.guess(BASKET_NAMES, taken))


def _listed(column: int | None) -> list[int]:
    return [] if column is None else [column]
