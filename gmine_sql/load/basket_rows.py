"""Brings every form of transactions to one: a row for each basket and item."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.sources import FORMATS, Reader, blaming, is_plain_python, paths_of
from gmine_sql.load.table import Column, Table, as_text, is_whole
from gmine_sql.options import one_of
from gmine_sql.store.templates import literal, template

BASKET_NAMES = (
    "basket",
    "transaction",
    "trans",
    "txn",
    "tid",
    "order",
    "invoice",
    "receipt",
    "ticket",
    "session",
    "visit",
)
ITEM_NAMES = ("item", "items", "product", "sku", "article", "page")


@dataclass(frozen=True)
class Layout:
    """Where the user says that baskets and items stand."""

    basket: Sequence[Column] = ()
    item: Column | None = None
    items: Column | None = None
    item_separator: str | None = None
    keep: Sequence[Column] = ()
    format: str | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            one_of("format", self.format, (*FORMATS, "baskets", "spmf", "onehot"))
        if self.item is not None and self.items is not None:
            raise OptionError("Give item= for one item a row or items= for a list, not both.")
        if self.format in ("baskets", "spmf") and self.columns:
            raise OptionError(f'format="{self.format}" has no columns to name; got {self.columns}.')

    @property
    def columns(self) -> list[Column]:
        return [
            name for name in (*self.basket, self.item, self.items, *self.keep) if name is not None
        ]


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

    @property
    def parts(self) -> dict[str, str]:
        """The SQL by which queries speak of these rows."""
        keys = [f"k{i}" for i in range(self.keys)]
        texts = [f"CAST({key} AS VARCHAR)" for key in keys]
        return {
            "rows": self.query,
            "keys": ", ".join(keys),
            "keyed": " AND ".join(f"{key} IS NOT NULL" for key in keys),
            "key_text": texts[0]
            if len(keys) == 1
            else f"CAST(to_json([{', '.join(texts)}]) AS VARCHAR)",
            "item_text": as_text("raw", self.item_type, "item"),
        }


def basket_rows(reader: Reader, source: object, layout: Layout) -> BasketRows:
    """The rows of a source, read once into a temporary table unless reading again is cheaper."""
    rows = _open(reader, source, layout)
    if rows.table.cheap_to_reread:
        return rows
    with blaming(rows.table):
        return replace(rows, query=reader.session.scratch("rows", f"FROM {rows.query}"))


def _open(reader: Reader, source: object, layout: Layout) -> BasketRows:
    if is_plain_python(source):
        assert isinstance(source, Iterable)
        if layout.columns:
            raise OptionError(f"A list of baskets has no columns to name; got {layout.columns}.")
        table = reader.python_rows(_pairs(source), ["basket", "item"], "the list of baskets")
        return replace(
            _from_columns(table, Layout(["basket"], "item")),
            keyless=not isinstance(source, Mapping),
        )
    if layout.format not in ("baskets", "spmf"):
        table = reader.table(
            source, layout.format, layout.columns, BASKET_NAMES + ITEM_NAMES, whole_rows=True
        )
        return _from_columns(table, layout)
    paths = paths_of(source)
    if paths is None:
        raise OptionError(f'format="{layout.format}" is for files.')
    files = reader.text_files(paths)
    labels = None
    if layout.format == "spmf":
        lines = " UNION ALL ".join(file.lines() for file in files)
        query, labels = (
            template(f"load/text.spmf_{each}").format(csv=lines) for each in ("lines", "names")
        )
    else:
        query = " UNION ALL ".join(file.baskets() for file in files)
    table = replace(reader.described(query, str(paths[0])), names=["items"])
    return replace(_from_columns(table, Layout(items="items")), labels=labels)


def _pairs(baskets: Iterable[object]) -> Iterator[tuple[object, object]]:
    for key, basket in baskets.items() if isinstance(baskets, Mapping) else enumerate(baskets, 1):
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable | None):
            raise InputError(f"Basket {key} is {basket!r}, and not a list of items.")
        for item in [*([] if basket is None else basket)] or [None]:
            yield key, item


def _from_columns(table: Table, layout: Layout) -> BasketRows:
    keys = [table.find(name, "basket") for name in layout.basket]
    kept = list(dict.fromkeys(table.find(name, "keep") for name in layout.keep))
    rest = [i for i in range(len(table.names)) if i not in keys + kept]
    unnamed = layout.item is None and layout.items is None
    lists = [i for i in rest if table.is_list(i)]
    if layout.format == "onehot" or (
        unnamed and rest and {table.types[i] for i in rest} == {"BOOLEAN"}
    ):
        items, item_type = _one_hot(table, rest), "VARCHAR"
    elif layout.items is not None or (unnamed and len(lists) == 1):
        column = lists[0] if layout.items is None else table.find(layout.items, "items")
        items, item_type = _list_column(table, column, layout.item_separator)
        if not keys and (key := table.guess(BASKET_NAMES, [column])) is not None:
            keys = [key]
    else:
        keys, column = _long_columns(table, keys, layout.item)
        table.text(column)
        items, item_type = f"c{column}", table.types[column]

    cells = [_key(table, key) for key in keys] or ["row_number() OVER ()"]
    cells = [f"{cell} AS k{i}" for i, cell in enumerate(cells)]
    cells += [f"{table.text(c) if table.untyped else f'c{c}'} AS a{i}" for i, c in enumerate(kept)]
    query = f"(SELECT {', '.join(cells)}, {items} AS raw FROM {table.query})"
    if not items.removeprefix("c").isdigit():
        query = f"(SELECT * REPLACE (unnest(if(len(raw) > 0, raw, [NULL])) AS raw) FROM {query})"
    kept_types = {table.names[c]: "TEXT" if table.untyped else table.types[c] for c in kept}
    return BasketRows(table, query, max(len(keys), 1), item_type, not keys, kept_types)


def _long_columns(table: Table, keys: list[int], item: Column | None) -> tuple[list[int], int]:
    """Fill in the columns that were not named, where there is only one reading."""
    column = table.guess(ITEM_NAMES, keys) if item is None else table.find(item, "item")
    if not keys:
        taken = [] if column is None else [column]
        key = table.guess(BASKET_NAMES, taken)
        key = table.other_than(taken) if key is None and taken else key
        keys = [] if key is None else [key]
    if column is None and keys:
        column = table.other_than(keys)
    if not keys or column is None:
        raise InputError(
            f"Name the columns of {table.title} with basket= and item=. It has {list(table.names)}. "
            'For one basket a line, pass format="baskets"; for a column an item, format="onehot"; '
            "for a file with no header, header=False."
        )
    if column in keys:
        raise OptionError(f"The column {table.names[column]!r} cannot be both basket and item.")
    return keys, column


def _key(table: Table, column: int) -> str:
    if is_whole(table.types[column]):
        return f"c{column}"
    return template("load/text.key").format(value=table.text(column))


def _list_column(table: Table, column: int, separator: str | None) -> tuple[str, str]:
    if table.is_list(column):
        return f"(c{column}[:])", table.types[column].rpartition("[")[0]
    if separator:
        return f"string_split({table.text(column)}, {literal(separator)})", "VARCHAR"
    if table.types[column] == "JSON":
        return f"CAST(c{column} AS JSON[])", "JSON"
    raise InputError(
        f"items: the column {table.names[column]!r} holds {table.types[column]}, not lists. Use "
        "item= for one item a row, or item_separator= to split its text."
    )


def _one_hot(table: Table, columns: list[int]) -> str:
    cells = [
        f"if(c{i}, {literal(table.names[i])}, NULL)"
        if table.types[i] == "BOOLEAN"
        else template("load/text.one_hot_cell").format(
            value=table.text(i), name=literal(table.names[i])
        )
        for i in columns
    ]
    return f"list_filter([{', '.join(cells)}], lambda item: item IS NOT NULL)"
