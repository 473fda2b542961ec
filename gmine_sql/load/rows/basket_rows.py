"""Brings every form of transactions to one: a row for each basket and item."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from duckdb import DuckDBPyRelation

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load import shape_advice
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.columns.chosen_columns import ChosenColumns, choose_columns
from gmine_sql.load.opening.basket_lines import basket_lines
from gmine_sql.load.opening.parquet import EXACT_UP_TO
from gmine_sql.load.opening.python_values import basket_pairs, plain_collection, rereadable
from gmine_sql.load.opening.source_table import Table, as_text, format_option, is_number, is_whole
from gmine_sql.load.opening.sources import Reader, blaming
from gmine_sql.load.opening.usual_names import BASKET_NAMES, ITEM_NAMES
from gmine_sql.load.rows.attribute_items import attribute_items
from gmine_sql.load.rows.row_filter import apply_filter
from gmine_sql.load.rows.shapes import item_cells
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.messages import Message, Option
from gmine_sql.store.templates import template

_USUAL_NAMES = BASKET_NAMES + ITEM_NAMES
_WITHIN_BIGINT = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER")


@dataclass(frozen=True)
class BasketRows:
    """A source as a row for each basket and item, whatever shape it had.

    `query` has the key columns k0, k1…, the column `raw` for the item as it is written, and a0, a1…
    for `kept`. A key is NULL where it is blank. A basket with no items has one row, with a NULL
    item.
    """

    table: Table
    query: str
    keys: int
    """The number of key columns."""
    item_text: str
    """SQL for the text of the item `raw`."""
    keyless: bool
    """Whether the source has no keys, so that each of its rows was numbered as a basket."""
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
            "item_text": self.item_text,
        }


def basket_rows(reader: Reader, source: object, options: BasketOptions) -> BasketRows:
    """The rows of a source, read once into a temporary table unless reading again is cheaper."""
    source = rereadable(source)
    if (baskets := plain_collection(source, options.columns, _USUAL_NAMES)) is not None:
        return _from_python(reader, baskets, options)
    if options.format in ("baskets", "spmf"):
        return _from_lines(reader, source, options.format)
    # Where several columns each hold an item, a short basket may end its line early.
    whole_rows = len(options.item_columns) < 2 or options.format == "onehot"
    table = reader.table(source, options.format, options.columns, _USUAL_NAMES, whole_rows)
    chosen = choose_columns(table, options)
    if table.partitions and not options.basket:
        _refuse_keys_across_partitions(reader, table, chosen.keys)
    scan = SourceScan(reader, table, chosen.used, isinstance(source, DuckDBPyRelation))
    filtered_out = 0 if options.filter is None else apply_filter(scan, options.filter)
    rows = _from_columns(scan, chosen)
    return replace(rows, customer=options.customer_in(table), filtered_out=filtered_out)


def _from_python(reader: Reader, baskets: Iterable[object], options: BasketOptions) -> BasketRows:
    """Read a list of baskets, or a dict from key to basket."""
    if options.needs_columns or options.format not in (None, "baskets"):
        raise OptionError(
            Message(
                "A list of baskets has no columns and no {format=}. For rows with columns, pass a "
                "frame or a list of dicts."
            )
        )
    table = reader.python_pairs(basket_pairs(baskets), ["basket", "item"], "the list of baskets")
    rows = _from_columns(SourceScan(reader, table, [0, 1]), ChosenColumns("long", [0], [1]))
    return replace(rows, keyless=not isinstance(baskets, Mapping))


def _refuse_keys_across_partitions(reader: Reader, table: Table, keys: Sequence[int]) -> None:
    """A key that was only guessed may be unique just within its partition, as receipts are."""
    for key in keys:
        query = template("load/rows.key_across_partitions").format(
            key=f"c{key}",
            partitions=", ".join(f"c{i}" for i in table.partitions),
            source=table.query,
        )
        for (value,) in reader.ask(query, table.title):
            name, partitions = table.names[key], [table.names[i] for i in table.partitions]
            raise InputError(
                Message(
                    "The {name!r} {value} comes in several partitions of {partitions}. If those "
                    "are different baskets, name all of {columns} with {basket=}. If they are one, "
                    "pass {with_basket}.",
                    name=name,
                    value=value,
                    partitions=partitions,
                    columns=[*partitions, name],
                    with_basket=Option.set_to("basket", name),
                )
            )


def _from_lines(reader: Reader, source: object, format: str) -> BasketRows:
    """Read files with one basket a line."""
    paths = reader.paths(source)
    if paths is None:
        raise OptionError(
            Message(
                "{with_format} is for files, so leave it out. {advice}",
                with_format=format_option(format),
                advice=shape_advice.WIDE,
            )
        )
    files, labels = reader.text_files(paths), None
    if format == "spmf":
        lines = " UNION ALL ".join(file.lines() for file in files)
        query = template("load/opening.spmf_lines").format(csv=lines)
        labels = template("load/opening.spmf_names").format(csv=lines)
    else:
        query = " UNION ALL ".join(map(basket_lines, files))
    table = replace(reader.described(query, str(paths[0])), names=["items"], untyped=True)
    rows = _from_columns(SourceScan(reader, table, [0]), ChosenColumns("list", [], [0]))
    return replace(rows, labels=labels)


def _from_columns(scan: SourceScan, chosen: ChosenColumns) -> BasketRows:
    """Put the keys, the items and the further columns together into one query."""
    items, attributes = item_cells(scan, chosen), attribute_items(scan, chosen)
    table, keys, value = scan.table, chosen.keys, chosen.value
    key_cells = [_key(table, key, alone=len(keys) == 1) for key in keys] or ["row_number() OVER ()"]
    key_cells = [f"{cell} AS k{i}" for i, cell in enumerate(key_cells)]
    cells = ", ".join([*key_cells, *_further_cells(table, chosen)])
    if attributes and items.many:
        items = attributes.joined_to(items)
    query = items.rows(cells, table)
    if attributes and not items.many:
        query = attributes.beside(items, cells, key_cells, table)
    rows = BasketRows(
        table,
        query,
        len(key_cells),
        as_text("raw", "VARCHAR" if attributes else items.type, "item"),
        keyless=not keys,
        kept={table.names[c]: "TEXT" if table.untyped else table.types[c] for c in chosen.kept},
        attributes=attributes.names if attributes else None,
        value=None if value is None else table.names[value],
        amounts_are_text=value is not None and not is_number(table.types[value]),
        integer_key=len(keys) <= 1 and all(table.types[key] in _WITHIN_BIGINT for key in keys),
    )
    with blaming(table):
        scan.rehearse(f"SELECT *, {rows.item_text} FROM {query}")
        if not table.is_columnar or not (items.is_cheap or items.reads_columns_in_turn(table)):
            rows = replace(rows, query=scan.reader.session.scratch("rows", f"FROM {query}"))
    if chosen.label is None:
        return rows
    label_text = as_text("label", table.types[chosen.label], table.names[chosen.label])
    labels = template("load/rows.labels").format(label_text=label_text, **rows.parts)
    return replace(rows, labels=labels)


def _further_cells(table: Table, chosen: ChosenColumns) -> list[str]:
    """SQL for the kept columns, the amount and the label."""
    kept = [table.text(column) if table.untyped else f"c{column}" for column in chosen.kept]
    cells = [f"{cell} AS a{i}" for i, cell in enumerate(kept)]
    if chosen.value is not None:
        cells.append(f"{_amount(table, chosen.value)} AS amount")
    if chosen.label is not None:
        cells.append(f"c{chosen.label} AS label")
    return cells


def _amount(table: Table, column: int) -> str:
    """SQL for a cell's amount: a DOUBLE if the column holds numbers, and otherwise its text."""
    if not is_number(table.types[column]):
        return table.text(column)
    # By way of its text, a FLOAT's 0.1 stays 0.1.
    cell = f"c{column}::VARCHAR" if table.types[column] == "FLOAT" else f"c{column}"
    return template("load/amounts.finite").format(number=f"{cell}::DOUBLE")


def _key(table: Table, column: int, alone: bool) -> str:
    """SQL for a column as a basket key, or as one part of it if not `alone`."""
    if is_whole(table.types[column]):
        return f"c{column}"
    key = template("load/rows.key").format(value=table.text(column))
    if limit := EXACT_UP_TO.get(table.types[column]):
        key = template("load/rows.float_key").format(cell=f"c{column}", key=key, limit=limit)
    elif table.untyped:
        key = template("load/rows.exported_key").format(cell=f"c{column}", key=key, alone=alone)
    return key
