"""Brings every form of transactions to one: a row for each basket and item."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load import advice
from gmine_sql.load.columns import item_columns
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.columns.item_columns import ItemColumns
from gmine_sql.load.opening.basket_lines import basket_lines
from gmine_sql.load.opening.parquet import EXACT_UP_TO
from gmine_sql.load.opening.python_values import basket_pairs, nested, settled
from gmine_sql.load.opening.source_table import (
    Table,
    as_text,
    is_number,
    is_whole,
)
from gmine_sql.load.opening.sources import Reader, blaming
from gmine_sql.load.opening.usual_names import BASKET_NAMES, ITEM_NAMES
from gmine_sql.store.templates import template

_WITHIN_BIGINT = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")


@dataclass(frozen=True)
class BasketRows:
    """`query` has the key columns k0, k1…, the column `raw` for the item, and a0, a1… for `kept`.

    A key is NULL where it is blank. A basket with no items has one row, with a NULL item.
    """

    table: Table
    query: str
    keys: int
    item_type: str
    keyless: bool
    kept: Mapping[str, str] = field(default_factory=dict)
    """The name and the type of each kept column."""
    labels: str | None = None
    """A query for (item, label)."""
    attributes: str | None = None
    """A query for (item, attribute): each item of the form column=value, with that column."""
    filtered_out: int = 0
    """How many rows of the source `filter=` left out."""
    customer: str | None = None
    """The name of the kept column that says who made the basket."""
    value: str | None = None
    """The source's name for the further column `amount`, if `query` has it."""
    amounts_are_text: bool = False
    integer_key: bool = False
    """Whether there is one key column, and a BIGINT holds its values."""

    @property
    def parts(self) -> dict[str, str]:
        """The SQL by which queries speak of these rows."""
        keys = [f"k{i}" for i in range(self.keys)]
        texts = [f"CAST({key} AS VARCHAR)" for key in keys]
        keyed = " AND ".join(f"{key} IS NOT NULL" for key in keys)
        key_text = f"CAST(to_json([{', '.join(texts)}]) AS VARCHAR)" if keys[1:] else texts[0]
        return {
            "rows": self.query,
            "keys": ", ".join(keys),
            "keyed": keyed,
            "null_if_keyless": f"if({keyed}, true, NULL)" if keys[1:] else keys[0],
            "key_text": key_text,
            "item_text": as_text("raw", self.item_type, "item"),
        }


def basket_rows(reader: Reader, source: object, layout: BasketOptions) -> BasketRows:
    """The rows of a source, read once into a temporary table unless reading again is cheaper."""
    rows = _open(reader, settled(source), layout)
    with blaming(rows.table):
        reader.rehearse(f"SELECT *, {rows.parts['item_text']} FROM {rows.query}")
        if rows.table.cheap_to_reread:
            return rows
        return replace(rows, query=reader.session.scratch("rows", f"FROM {rows.query}"))


def _open(reader: Reader, source: object, layout: BasketOptions) -> BasketRows:
    usual = BASKET_NAMES + ITEM_NAMES
    if (baskets := nested(source, layout.columns, usual)) is not None:
        if layout.columns or layout.format not in (None, "baskets"):
            raise OptionError(
                "A list of baskets has no columns and no format=. For rows with columns, pass a "
                "frame or a list of dicts."
            )
        pairs = basket_pairs(baskets)
        table = reader.python_pairs(pairs, ["basket", "item"], "the list of baskets")
        rows = _from_columns(table, BasketOptions(["basket"], "item"))
        return replace(rows, keyless=not isinstance(baskets, Mapping))
    if layout.format in ("baskets", "spmf"):
        return _from_lines(reader, source, layout.format)
    table = reader.table(source, layout.format, layout.columns, usual, whole_rows=True)
    if table.partitions and not layout.basket:
        _refuse_keys_across_partitions(reader, table, layout)
    return _from_columns(table, layout)


def _refuse_keys_across_partitions(reader: Reader, table: Table, layout: BasketOptions) -> None:
    """A key that was only guessed may be unique just within its partition, as receipts are."""
    kept = layout.kept_in(table)
    for key in _item_columns(table, layout, kept).keys:
        query = template("load/rows.key_across_partitions").format(
            key=f"c{key}",
            partitions=", ".join(f"c{i}" for i in table.partitions),
            source=table.query,
        )
        for (value,) in reader.ask(query, table.title):
            name, partitions = table.names[key], [table.names[i] for i in table.partitions]
            raise InputError(
                f"The {name!r} {value} comes in several partitions of {partitions}. If those are "
                f"different baskets, name all of {[*partitions, name]} with basket=. If they are "
                f"one, pass basket={name!r}."
            )


def _from_lines(reader: Reader, source: object, format: str) -> BasketRows:
    paths = reader.paths(source)
    if paths is None:
        raise OptionError(f'format="{format}" is for files. {advice.WIDE}')
    files, labels = reader.text_files(paths), None
    if format == "spmf":
        lines = " UNION ALL ".join(file.lines() for file in files)
        query = template("load/opening.spmf_lines").format(csv=lines)
        labels = template("load/opening.spmf_names").format(csv=lines)
    else:
        query = " UNION ALL ".join(map(basket_lines, files))
    table = replace(reader.described(query, str(paths[0])), names=["items"], untyped=True)
    return replace(_from_columns(table, BasketOptions(items="items")), labels=labels)


def _from_columns(table: Table, layout: BasketOptions) -> BasketRows:
    kept = layout.kept_in(table)
    keys, items, item_type, many = columns = _item_columns(table, layout, kept)
    value = _value_column(table, layout, columns)
    key_cells = [_key(table, key, alone=len(keys) == 1) for key in keys] or ["row_number() OVER ()"]
    cells = [f"{cell} AS k{i}" for i, cell in enumerate(key_cells)]
    cells += [f"{table.text(c) if table.untyped else f'c{c}'} AS a{i}" for i, c in enumerate(kept)]
    if value is not None:
        cells.append(f"{_amount(table, value)} AS amount")
    query = f"(SELECT {', '.join(cells)}, {items} AS raw FROM {table.query})"
    if many:
        query = template("load/rows.unnested").format(rows=query)
    kept_types = {table.names[c]: "TEXT" if table.untyped else table.types[c] for c in kept}
    return BasketRows(
        table,
        query,
        len(key_cells),
        item_type,
        not keys,
        kept_types,
        customer=layout.customer_in(table),
        value=None if value is None else table.names[value],
        amounts_are_text=value is not None and not is_number(table.types[value]),
        integer_key=len(keys) <= 1 and all(table.types[key] in _WITHIN_BIGINT for key in keys),
    )


def _value_column(table: Table, layout: BasketOptions, columns: ItemColumns) -> int | None:
    if layout.value is None:
        return None
    value = table.find(layout.value, "value")
    if columns.many:
        raise OptionError(
            f"value= needs one item a row, named with item=. A row of {table.title} has several, "
            "and its amount cannot be shared out among them."
        )
    if value in columns.keys or columns.items == f"c{value}":
        raise OptionError(f"value: the column {table.names[value]!r} is the basket or the item.")
    return value


def _amount(table: Table, column: int) -> str:
    """SQL for a cell's amount: a DOUBLE if the column holds numbers, and otherwise its text."""
    if not is_number(table.types[column]):
        return table.text(column)
    # By way of its text, a FLOAT's 0.1 stays 0.1.
    cell = f"c{column}::VARCHAR" if table.types[column] == "FLOAT" else f"c{column}"
    return template("load/amounts.finite").format(number=f"{cell}::DOUBLE")


def _item_columns(table: Table, layout: BasketOptions, kept: list[int]) -> ItemColumns:
    keys = [table.find(name, "basket") for name in layout.basket]
    if layout.item is not None:
        return item_columns.long(table, keys, layout.item)
    if layout.items is not None:
        column = table.find(layout.items, "items")
        return item_columns.listed(table, keys, column, layout.item_separator)
    rest = [i for i in range(len(table.names)) if i not in (*keys, *kept, *table.partitions)]
    if rest and (layout.format == "onehot" or item_columns.looks_one_hot(table, rest)):
        return item_columns.one_hot(table, keys, rest)
    lists = [i for i in rest if table.is_list(i) or (len(rest) == 1 and table.types[i] == "JSON")]
    if len(lists) == 1 and table.guess(ITEM_NAMES, keys) in (None, *lists):
        return item_columns.listed(table, keys, lists[0], None)
    return item_columns.long(table, keys, None)


def _key(table: Table, column: int, alone: bool) -> str:
    if is_whole(table.types[column]):
        return f"c{column}"
    key = template("load/rows.key").format(value=table.text(column))
    if limit := EXACT_UP_TO.get(table.types[column]):
        key = template("load/rows.float_key").format(cell=f"c{column}", key=key, limit=limit)
    elif table.untyped:
        key = template("load/rows.exported_key").format(cell=f"c{column}", key=key, alone=alone)
    return key
