"""Brings both forms of a taxonomy, edges and level columns, to rows of (child, parent)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.opening.python_values import edge_pairs, nested, settled
from gmine_sql.load.opening.source_table import Column, Table, check_one_column, is_place, stem
from gmine_sql.load.opening.sources import FORMATS, Reader
from gmine_sql.options import one_of
from gmine_sql.store.templates import literal

CHILD_NAMES = ("child", "item", "product", "sku", "article", "page", "node", "term")
PARENT_NAMES = ("parent", "category", "group", "broader", "isa")
_SAME_KIND = "child|parent|broader|narrower|is.?a$|super|ancestor|^(source|target|from|to|src|dst)"
"""Headers that speak of the two ends of an edge, and so of one set of ids."""
_SEPARATORS = ("/", "::", ">", "\\", "|", "»")
_STEP = r"[^\W\d_] > [^\W\d_]"
"""A ">" between letters, which is a step of a path and not a comparison."""


@dataclass(frozen=True)
class TaxonomyOptions:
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
        for option in ("child", "parent", "item", "label"):
            check_one_column(option, getattr(self, option))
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


def edge_rows(reader: Reader, source: object, shape: TaxonomyOptions) -> EdgeRows:
    source, usual = settled(source), CHILD_NAMES + PARENT_NAMES
    if (edges := nested(source, shape.columns, usual)) is not None:
        table = reader.python_pairs(edge_pairs(edges), ["child", "parent"], "the list of edges")
    else:
        table = reader.table(source, shape.format, shape.columns, usual, whole_rows=False)
    named = [] if shape.label is None else [table.find(shape.label, "label")]
    label = table.text(named[0]) if named else "NULL::VARCHAR"
    return (_from_levels if shape.levels else _from_edges)(reader, table, shape, named, label)


def _from_edges(
    reader: Reader, table: Table, shape: TaxonomyOptions, named: list[int], label: str
) -> EdgeRows:
    sql = reader.session.sql
    columns = _edge_columns(table, shape, named)
    child, parent = map(table.text, columns)
    query = sql(
        "load/taxonomy.edge_rows", child=child, parent=parent, label=label, source=table.query
    )
    rows = reader.copied("edge_rows", query, table)
    _refuse_shared_ids(reader, table, rows, *(table.names[i] for i in columns))
    _refuse_paths(reader, table, sql("load/taxonomy.implied_roots", rows=rows), columns[1])
    labels = sql("load/taxonomy.edge_labels", rows=rows) if named else None
    return EdgeRows(rows, None, labels, table)


def _from_levels(
    reader: Reader, table: Table, shape: TaxonomyOptions, named: list[int], label: str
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
    if len(levels) == 1:
        _refuse_paths(reader, table, sql("load/taxonomy.top_labels", rows=rows), levels[0])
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


def _refuse_shared_ids(reader: Reader, table: Table, rows: str, child: str, parent: str) -> None:
    """Product 2 and aisle 2 are two things, which edges would make into one."""
    if any(is_place(name) or re.search(_SAME_KIND, name.lower()) for name in (child, parent)):
        return
    are_ids = all(
        re.search(r"(?i)[\W_](id|code|key|no)$|(?-i:I[dD])$", name) for name in (child, parent)
    )
    if shared := reader.session.value("load/taxonomy.shared_id", rows=rows, are_ids=are_ids):
        raise InputError(
            f"{shared} stands in both {child!r} and {parent!r} of {table.title}. If it means two "
            f"things, pass item={child!r} and levels={parent!r} in place of child= and parent=. "
            f"If it means one, rename the column {parent!r} to 'parent'."
        )


def _refuse_paths(reader: Reader, table: Table, roots: str, column: int) -> None:
    """A path such as Pets > Birds would become one root, and Pets would count none of it."""
    names = [name for (name,) in reader.session.execute(roots).fetchall() if name is not None]
    for separator, path in _written_paths(names):
        raise InputError(
            f"The column {table.names[column]!r} of {table.title} holds paths, such as {path!r}. "
            f"Split it into a column a level, as split_part(path, '{separator}', 1) does in SQL, "
            "and name those with item= and levels=, most specific first. If it is just a name, "
            "load edges that give it a row of its own, with a blank parent."
        )


def _written_paths(roots: list[str]) -> Iterator[tuple[str, str]]:
    """Each separator that most roots hold, with an example.

    One that ordinary names have too, as COFFEE/TEA does, counts only if several roots start with
    the same step. A name in brackets is a category of level columns.
    """
    roots = [root for root in roots if not root.startswith("[")]
    for separator in _SEPARATORS:
        paths = [root for root in roots if separator in root]
        if paths and 2 * len(paths) >= len(roots):
            first_steps = {root.partition(separator)[0].strip() for root in roots}
            between_words = separator == ">" and any(re.search(_STEP, path) for path in paths)
            if between_words or len(first_steps) < len(roots):
                yield separator, min(paths)


def _edge_columns(table: Table, shape: TaxonomyOptions, named: list[int]) -> tuple[int, int]:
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
