"""Chooses, by the options and the headers alone, the part that each of a table's columns plays."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load import shape_advice
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.source_table import Column, Table, column_list, folded, is_number, stem
from gmine_sql.load.opening.usual_names import BASKET_NAMES, ITEM_NAMES
from gmine_sql.messages import Message, Option

Shape = Literal["long", "list", "json", "text", "wide", "flags", "pivot", "no items"]
"""How a row holds its items. `rows/shapes.py` has the step of SQL for each.

- long: one item in one column.
- list, json, text: several in one cell, as a list, a JSON array, or text such as `tea;jam`.
- wide: one item in each of several columns.
- pivot: a column for each item, with a quantity in it, as `format="onehot"` says.
- flags: the same, where it was only guessed, so that a cell must be 0 or 1.
- no items: only attributes, as in a survey.
"""


@dataclass(frozen=True)
class ChosenColumns:
    """The shape of a table and the part that each column plays. Columns go by place, from 0."""

    shape: Shape
    keys: Sequence[int]
    """Empty if each row is a basket."""
    items: Sequence[int]
    items_are_named: bool = False
    """Whether the user named the columns of the items, so that none needs to be doubted."""
    separator: str | None = None
    attributes: Mapping[int, str] = field(default_factory=dict)
    """Each one's name as the caller spells it, so that a header's letter case changes no item."""
    kept: Sequence[int] = ()
    value: int | None = None
    label: int | None = None

    @property
    def used(self) -> list[int]:
        """The columns that a load reads."""
        named = *self.keys, *self.items, *self.attributes, *self.kept, self.value, self.label
        return sorted({column for column in named if column is not None})


def choose_columns(table: Table, options: BasketOptions) -> ChosenColumns:
    """The shape of a table, and its columns for each option.

    Raises:
        InputError: A named column is missing, or the headers allow several readings.
        OptionError: The options give one column two parts, or do not suit the shape.
    """
    keys = [table.find(name, "basket") for name in options.basket]
    kept = options.kept_in(table)
    value = None if options.value is None else table.find(options.value, "value")
    label = None if options.label is None else table.find(options.label, "label")
    named = [] if options.all_are_attributes else column_list(options.attributes)
    attributes = dict(_attribute(table, name) for name in named)
    chosen = _keys_and_items(table, options, keys, [*kept, *attributes], _given(value, label))
    if options.all_are_attributes:
        customer = None if options.customer is None else table.find(options.customer, "customer")
        rest = _others(table, [*chosen.used, *_given(value, label, customer)])
        attributes = {column: table.names[column] for column in rest}
        if not attributes:
            raise OptionError(
                Message("{attributes}: {title} has no column left for them.", title=table.title)
            )
    for noun, column in ("value", value), ("label", label):
        if column is not None and chosen.shape != "long":
            raise OptionError(
                Message(
                    "{option} needs one item a row, named with {item=}. A row of {title} has "
                    "several, and its {noun} cannot be shared out among them.",
                    option=Option(noun, "="),
                    title=table.title,
                    noun=noun,
                )
            )
    if value in chosen.used:
        raise OptionError(
            Message(
                "{value}: the column {column!r} is the basket or the item.", column=options.value
            )
        )
    return replace(chosen, attributes=attributes, kept=kept, value=value, label=label)


def _attribute(table: Table, name: Column) -> tuple[int, str]:
    """The column of an attribute, and the name that its items start with."""
    column = table.find(name, "attributes")
    header = table.names[column]
    return column, str(name).strip() if folded(name) == folded(header) else header


def _keys_and_items(
    table: Table, options: BasketOptions, keys: list[int], of_basket: list[int], of_item: list[int]
) -> ChosenColumns:
    """The shape, with the columns of the keys and the items, guessed if they were not named.

    `of_basket` and `of_item` are the columns that other options have taken to describe a basket, as
    `keep=` does, or an item, as `value=` does.
    """
    if options.item is not None:
        keys, item = long_columns(table, keys, options.item, of_item)
        return ChosenColumns("long", keys, [item])
    if options.items is not None:
        return _named_items(table, options, keys)
    rest = _others(table, [*keys, *of_basket, *table.partitions])
    if options.format == "onehot":
        return ChosenColumns("pivot", keys, rest)
    if options.all_are_attributes or column_list(options.attributes):
        if not keys and _has_usual_columns(table, of_basket):
            raise InputError(
                Message(
                    "{title} seems to have one item a row. Beside {attributes=}, name its columns "
                    "with {basket=} and {item=}, or pass {basket=} alone to load only the "
                    "attributes. It has {columns}.",
                    title=table.title,
                    columns=list(table.names),
                )
            )
        return ChosenColumns("no items", keys, [])
    if rest and not of_item and _looks_one_hot(table, rest):
        return ChosenColumns("flags", keys, rest)
    # A JSON column may hold anything, so it is taken for the items only where there is no other.
    holders = [
        (column, shape)
        for column in rest
        if (shape := _shape_of_cells(table, column)) and (shape != "json" or len(rest) == 1)
    ]
    if len(holders) == 1:
        ((column, shape),) = holders
        if table.guess(ITEM_NAMES, keys) in (None, column):
            return ChosenColumns(shape, keys or usual_key(table, [column]), [column])
    keys, item = long_columns(table, keys, None, of_item)
    if folded(table.names[item]) == "items" and table.types[item] == "VARCHAR":
        raise InputError(
            Message(
                "The column {column!r} may hold one item a row or several. Name it with {item=}, "
                "or with {items=} and, unless its lists stand in brackets, {item_separator=}.",
                column=table.names[item],
            )
        )
    return ChosenColumns("json" if table.types[item] == "JSON" else "long", keys, [item])


def _named_items(table: Table, options: BasketOptions, keys: list[int]) -> ChosenColumns:
    """The shape of the columns that `items=` names."""
    columns = list(dict.fromkeys(table.find(name, "items") for name in options.item_columns))
    shape: Shape = "text"
    if options.format == "onehot":
        shape = "pivot"
    elif len(columns) > 1:
        shape = "wide"
    elif typed := _shape_of_cells(table, columns[0]):
        shape = "text" if typed == "json" and options.item_separator else typed
    if both := set(keys) & set(columns):
        raise OptionError(f"The column {table.names[min(both)]!r} cannot be both basket and item.")
    keys = keys or ([] if shape == "pivot" else usual_key(table, columns))
    return ChosenColumns(shape, keys, columns, True, options.item_separator)


def _shape_of_cells(table: Table, column: int) -> Shape | None:
    """The shape that a column's type stands for, if one of its cells can hold several items."""
    if table.is_list(column):
        return "list"
    if table.types[column] == "JSON":
        return "json"
    return None


def long_columns(
    table: Table, keys: list[int], item: Column | None, taken: Collection[int] = ()
) -> tuple[list[int], int]:
    """The keys and the item, with those that were not named filled in if there is one reading."""
    column = table.guess(ITEM_NAMES, [*keys, *taken]) if item is None else table.find(item, "item")
    if column is None and item is None:
        column = table.guess(ITEM_NAMES, keys)
    if not keys:
        keys = usual_key(table, _given(column))
    if not keys and column is not None:
        keys = _given(_only_other(table, [column], taken))
    if column is None and keys:
        column = _only_other(table, keys, taken)
    if not keys or column is None:
        of_files = Message(
            ' For one basket a line, pass {format="baskets"}; for a file with no header, '
            "{header=False}."
        )
        raise InputError(
            Message(
                "Name the columns of {title} with {basket=} and {item=}. It has {columns}. If one "
                "column holds a list, or several each hold an item, name them with {items=}. For a "
                'column an item, pass {format="onehot"}. {of_surveys}{of_files}',
                title=table.title,
                columns=list(table.names),
                of_surveys=shape_advice.SURVEY,
                of_files=of_files if table.delimited else "",
            )
        )
    if column in keys:
        raise OptionError(f"The column {table.names[column]!r} cannot be both basket and item.")
    return keys, column


def usual_key(table: Table, taken: Sequence[int]) -> list[int]:
    """The column whose header is a usual one for a key, or none."""
    return _given(table.guess(BASKET_NAMES, taken))


def _only_other(table: Table, known: Sequence[int], taken: Collection[int]) -> int | None:
    """The one column that is left. A saved row index counts only where there is no other."""
    rest = _others(table, [*known, *taken, *table.partitions])
    return rest[0] if len(rest) == 1 else table.other_than(known)


def _others(table: Table, taken: Collection[int]) -> list[int]:
    """The columns that are left, without those that have no name, such as a saved row index."""
    return [
        i
        for i, name in enumerate(table.names)
        if i not in taken and not re.fullmatch(r"\s*|Unnamed: [\d.]+|__index_level_\d+__", name)
    ]


def _has_usual_columns(table: Table, taken: Collection[int]) -> bool:
    return None not in (table.guess(BASKET_NAMES, taken), table.guess(ITEM_NAMES, taken))


def _looks_one_hot(table: Table, columns: Sequence[int]) -> bool:
    """Flags, or numbers under names that are no usual ones. Reading refuses all but 0 and 1."""
    types = {table.types[i] for i in columns}
    return types == {"BOOLEAN"} or (
        len(columns) > 1
        and all(each == "BOOLEAN" or is_number(each) for each in types)
        and not any(stem(table.names[i]) in BASKET_NAMES + ITEM_NAMES for i in columns)
    )


def _given(*columns: int | None) -> list[int]:
    return [column for column in columns if column is not None]
