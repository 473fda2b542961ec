"""Brings both forms of a taxonomy, edges and level columns, to rows of (child, parent)."""

from collections.abc import Sequence
from dataclasses import dataclass

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.python_values import edge_pairs, nested, settled
from gmine_sql.load.sources import FORMATS, Reader
from gmine_sql.load.table import Column, Table, stem
from gmine_sql.options import one_of
from gmine_sql.store.templates import literal

CHILD_NAMES = ("child", "item", "product", "sku", "article", "page", "node", "term")
PARENT_NAMES = ("parent", "category", "group", "broader", "isa")


@dataclass(frozen=True)
class Shape:
    """Where the user says that the taxonomy stands."""

    child: Column | None = None
    parent: Column | None = None
    item: Column | None = None
    levels: Sequence[Column] = ()
    label: Column | None = None
    format: str | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            one_of("format", self.format, FORMATS)
        by_levels = self.item is not None or self.levels
        if by_levels and (self.child is not None or self.parent is not None or not self.levels):
            raise OptionError(
                "Give child= and parent= for edges, or item= and levels= for a column a level."
            )

    @property
    def columns(self) -> list[Column]:
        names = (self.child, self.parent, self.item, *self.levels, self.label)
        return [name for name in names if name is not None]


@dataclass(frozen=True)
class EdgeRows:
    rows: str
    """A table with a row (child, parent) for each row of the source."""
    categories: str | None
    """For level columns, a table of the edges between categories."""
    labels: str | None
    """A query for (child, label, level_name)."""
    table: Table


def edge_rows(reader: Reader, source: object, shape: Shape) -> EdgeRows:
    source, usual = settled(source), CHILD_NAMES + PARENT_NAMES
    if (edges := nested(source, shape.columns, usual)) is not None:
        table = reader.python_pairs(edge_pairs(edges), ["child", "parent"], "the list of edges")
    else:
        table = reader.table(source, shape.format, shape.columns, usual, whole_rows=False)
    named = [] if shape.label is None else [table.find(shape.label, "label")]
    label = table.text(named[0]) if named else "NULL::VARCHAR"
    return (_from_levels if shape.levels else _from_edges)(reader, table, shape, named, label)


def _from_edges(
    reader: Reader, table: Table, shape: Shape, named: list[int], label: str
) -> EdgeRows:
    sql = reader.session.sql
    child, parent = map(table.text, _edge_columns(table, shape, named))
    query = sql(
        "load/taxonomy.edge_rows", child=child, parent=parent, label=label, source=table.query
    )
    rows = reader.copied("edge_rows", query, table)
    labels = sql("load/taxonomy.edge_labels", rows=rows) if named else None
    return EdgeRows(rows, None, labels, table)


def _from_levels(
    reader: Reader, table: Table, shape: Shape, named: list[int], label: str
) -> EdgeRows:
    sql = reader.session.sql
    levels = [table.find(name, "levels") for name in reversed(shape.levels)]
    item = (
        table.other_than(levels + named) if shape.item is None else table.find(shape.item, "item")
    )
    if item is None:
        raise OptionError(
            f"Name the column of the items with item=. There are {list(table.names)}."
        )
    if len({item, *levels}) <= len(levels):
        raise OptionError(
            f"item= and levels= must each name a different column of {list(table.names)}."
        )
    cells = [f"{{'label': {table.text(i)}, 'name': {literal(table.names[i])}}}" for i in levels]
    query = sql(
        "load/taxonomy.level_rows",
        child=table.text(item),
        label=label,
        levels=", ".join(cells),
        source=table.query,
    )
    rows = reader.copied("edge_rows", query, table)
    categories = reader.session.scratch(
        "level_categories", sql("load/taxonomy.categories", rows=rows)
    )
    labels = sql(
        "load/taxonomy.level_labels",
        categories=categories,
        rows=rows,
        level=literal(table.names[item]),
    )
    return EdgeRows(rows, categories, labels, table)


def _edge_columns(table: Table, shape: Shape, named: list[int]) -> tuple[int, int]:
    """Fill in the columns that were not named, where there is only one reading."""
    child = None if shape.child is None else table.find(shape.child, "child")
    parent = None if shape.parent is None else table.find(shape.parent, "parent")
    if len(table.names) - len(named) == 2:
        taken = [each for each in (child, parent, *named) if each is not None]
        child = table.guess(CHILD_NAMES, taken) if child is None else child
        parent = table.guess(["parent"], taken) if parent is None else parent
        parent = table.guess(PARENT_NAMES, taken) if parent is None else parent
        # A "category" in the first column may well be the child, of a "department".
        if (
            child is None
            and parent is not None
            and (parent or shape.parent is not None or stem(table.names[parent]) == "parent")
        ):
            child = table.other_than([parent, *named])
        if parent is None and child is not None:
            parent = table.other_than([child, *named])
    else:  # Among more columns, an item and its category may be two of several levels.
        child = table.guess(["child"]) if child is None else child
        parent = table.guess(["parent"]) if parent is None else parent
    if child is None or parent is None or child == parent:
        raise InputError(
            f"Name two columns of {table.title} with child= and parent=, or its levels with "
            f"item= and levels=. It has {list(table.names)}. For a file with no header, pass "
            "header=False."
        )
    return child, parent
