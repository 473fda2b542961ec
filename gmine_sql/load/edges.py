"""Brings both forms of a taxonomy, edges and level columns, to rows of (child, parent)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.sources import FORMATS, Reader, blaming, is_plain_python
from gmine_sql.load.table import Column, Table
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
    title: str


def edge_rows(reader: Reader, source: object, shape: Shape) -> EdgeRows:
    session = reader.session
    if is_plain_python(source):
        assert isinstance(source, Iterable)
        table = reader.python_rows(_pairs(source), ["child", "parent"], "the list of edges")
    else:
        table = reader.table(
            source, shape.format, shape.columns, CHILD_NAMES + PARENT_NAMES, whole_rows=False
        )
    named = [] if shape.label is None else [table.find(shape.label, "label")]
    label = table.text(named[0]) if named else "NULL::VARCHAR"
    with blaming(table):
        if not shape.levels:
            child, parent = map(table.text, _edge_columns(table, shape, named))
            query = session.sql(
                "load/taxonomy.edge_rows",
                child=child,
                parent=parent,
                label=label,
                source=table.query,
            )
            rows = session.scratch("edge_rows", query)
            labels = (
                f"SELECT child, label, NULL::VARCHAR AS level_name FROM {rows}" if named else None
            )
            return EdgeRows(rows, None, labels, table.title)

        levels = [table.find(name, "levels") for name in reversed(shape.levels)]
        item = (
            table.other_than(levels + named)
            if shape.item is None
            else table.find(shape.item, "item")
        )
        if item is None or len({item, *levels}) <= len(levels):
            raise OptionError(
                f"item= and levels= must each name a different column of {list(table.names)}."
            )
        cells = ", ".join(
            f"{{'label': {table.text(i)}, 'name': {literal(table.names[i])}}}" for i in levels
        )
        query = session.sql(
            "load/taxonomy.level_rows",
            child=table.text(item),
            label=label,
            levels=cells,
            source=table.query,
        )
        rows = session.scratch("edge_rows", query)
    categories = session.scratch(
        "level_categories", session.sql("load/taxonomy.categories", rows=rows)
    )
    labels = f"SELECT child, label, level_name FROM {categories} UNION ALL SELECT child, label, {literal(table.names[item])} FROM {rows}"
    return EdgeRows(rows, categories, labels, table.title)


def _pairs(edges: Iterable[object]) -> Iterator[Sequence[object]]:
    for edge in edges.items() if isinstance(edges, Mapping) else edges:
        pair = list(edge) if isinstance(edge, Iterable) and not isinstance(edge, str | set) else []
        if len(pair) != 2 or any(isinstance(each, list | tuple | set | dict) for each in pair):
            raise InputError(f"{edge!r} is not a (child, parent) pair.")
        yield pair


def _edge_columns(table: Table, shape: Shape, named: list[int]) -> tuple[int, int]:
    """Fill in the columns that were not named, where there is only one reading."""
    child = None if shape.child is None else table.find(shape.child, "child")
    parent = None if shape.parent is None else table.find(shape.parent, "parent")
    if len(table.names) - len(named) == 2:
        taken = [each for each in (child, parent, *named) if each is not None]
        child = table.guess(CHILD_NAMES, taken) if child is None else child
        parent = table.guess(PARENT_NAMES, taken) if parent is None else parent
        if child is None and parent is not None:
            child = table.other_than([parent, *named])
        if parent is None and child is not None:
            parent = table.other_than([child, *named])
    else:  # Among more columns, an item and its category may be two of several levels.
        child = table.guess(["child"]) if child is None else child
        parent = table.guess(["parent"]) if parent is None else parent
    if child is None or parent is None or child == parent:
        raise InputError(
            f"Name two columns of {table.title} with child= and parent=, or its levels with item= "
            f"and levels=. It has {list(table.names)}. For a file with no header, pass header=False."
        )
    return child, parent
