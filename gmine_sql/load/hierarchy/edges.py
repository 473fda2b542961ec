"""Brings each form of a taxonomy (edges, level columns, paths) to rows of (child, parent)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.hierarchy.category_paths import PATH_SEPARATOR, path_rows, written_paths
from gmine_sql.load.hierarchy.levels import LevelRows, keep_hierarchies_apart, level_rows
from gmine_sql.load.opening.python_values import edge_pairs, plain_collection, rereadable
from gmine_sql.load.opening.source_table import Column, Table, check_one_column, is_place, stem
from gmine_sql.load.opening.sources import Reader
from gmine_sql.messages import Message, Option
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal

CHILD_NAMES = ("child", "item", "product", "sku", "article", "page", "node", "term")
PARENT_NAMES = ("parent", "category", "group", "broader", "isa")
_SAME_KIND = "child|parent|broader|narrower|is.?a$|super|ancestor|^(source|target|from|to|src|dst)"
"""Headers that speak of the two ends of an edge, and so of one set of ids."""


@dataclass(frozen=True)
class TaxonomyOptions:
    """The options of `Database.load_taxonomy` that describe the rows of a source.

    Making one checks that they go together, and raises an `OptionError` if they do not.
    """

    child: Column | None = None
    parent: Column | None = None
    item: Column | None = None
    levels: Sequence[Column] = ()
    label: Column | None = None
    format: str | None = None
    path: Column | None = None
    path_separator: str = PATH_SEPARATOR

    def __post_init__(self) -> None:
        for option in ("child", "parent", "item", "label", "path"):
            check_one_column(option, getattr(self, option))
        by_edges = self.child is not None or self.parent is not None
        by_levels, by_path = bool(self.levels), self.path is not None
        if by_edges + by_levels + by_path > 1 or (
            self.item is not None and not (by_levels or by_path)
        ):
            raise OptionError(
                Message(
                    "Give {child=} and {parent=} for edges, {item=} and {levels=} for a column a "
                    "level, or {item=} and {path=} for a column of paths."
                )
            )
        if not isinstance(self.path_separator, str) or not self.path_separator:
            raise OptionError(
                Message(
                    "{path_separator} must be some text; got {given!r}.", given=self.path_separator
                )
            )
        if self.path_separator != PATH_SEPARATOR and not by_path:
            raise OptionError(
                Message("{path_separator} is the text between the steps of {path=}. Name that.")
            )

    @property
    def columns(self) -> list[Column]:
        """Every column that an option names."""
        names = (self.child, self.parent, self.item, *self.levels, self.path, self.label)
        return [name for name in names if name is not None]


@dataclass(frozen=True)
class EdgeRows:
    """A taxonomy as it was read, by names, whichever form it had."""

    rows: str
    """A table with a row (child, parent) for each row of the source."""
    categories: str | None
    """For level columns and paths, a table of the edges between categories."""
    labels: str | None
    """A query for (child, label, level_name)."""
    table: Table
    has_items: bool = True
    """False for a source of bare paths, which has only categories."""


def edge_rows(
    reader: Reader, source: object, options: TaxonomyOptions, appending: bool
) -> EdgeRows:
    """Read a taxonomy into temporary tables. The options say which form it has."""
    source, usual = rereadable(source), CHILD_NAMES + PARENT_NAMES
    if (edges := plain_collection(source, options.columns, usual)) is not None:
        table = reader.python_pairs(edge_pairs(edges), ["child", "parent"], "the list of edges")
    else:
        only_paths = options.columns == [options.path] and str(options.path) == "1"
        table = reader.table(
            source,
            options.format,
            options.columns,
            usual,
            whole_rows=False,
            may_be_lines=only_paths,
        )
    label_columns = [] if options.label is None else [table.find(options.label, "label")]
    label = table.text(label_columns[0]) if label_columns else "NULL::VARCHAR"
    if options.path is not None:
        path = table.find(options.path, "path")
        has_only_paths = options.item is None and len(table.names) == 1
        item = None if has_only_paths else _item_column(table, options, [path, *label_columns])
        read = path_rows(reader, table, item, path, options.path_separator, label)
    elif options.levels:
        read = _from_levels(reader, table, options, label_columns, label)
    else:
        return _from_edges(reader, table, options, label_columns, label)
    return _with_categories(reader.session, table, read, appending)


def _item_column(table: Table, options: TaxonomyOptions, taken: list[int]) -> int:
    """The column that `item=` names, or else the only one that is left."""
    item = table.other_than(taken) if options.item is None else table.find(options.item, "item")
    if item is None:
        raise OptionError(
            Message(
                "Name the column of the items with {item=}. There are {columns}.",
                columns=list(table.names),
            )
        )
    return item


def _from_edges(
    reader: Reader, table: Table, options: TaxonomyOptions, label_columns: list[int], label: str
) -> EdgeRows:
    """Read a column of children and one of parents."""
    sql = reader.session.sql
    columns = _edge_columns(table, options, label_columns)
    child, parent = map(table.text, columns)
    query = sql(
        "load/taxonomy.edge_rows", child=child, parent=parent, label=label, source=table.query
    )
    rows = reader.copied("edge_rows", query, table)
    _refuse_shared_ids(reader, table, rows, *(table.names[i] for i in columns))
    _refuse_paths(reader, table, sql("load/taxonomy.implied_roots", rows=rows), *columns)
    labels = sql("load/taxonomy.edge_labels", rows=rows) if label_columns else None
    return EdgeRows(rows, None, labels, table)


def _from_levels(
    reader: Reader, table: Table, options: TaxonomyOptions, label_columns: list[int], label: str
) -> LevelRows:
    """Read a column of items, and one for each level above them."""
    sql = reader.session.sql
    levels = [table.find(name, "levels") for name in reversed(options.levels)]
    item = _item_column(table, options, levels + label_columns)
    if len({item, *levels}) <= len(levels):
        raise OptionError(
            Message(
                "{item=} and {levels=} must each name a different column of {columns}.",
                columns=list(table.names),
            )
        )
    cells = [
        sql("load/taxonomy.level", label=table.text(i), name=literal(table.names[i]))
        for i in levels
    ]
    rows = level_rows(reader, table, table.text(item), label, f"[{', '.join(cells)}]")
    if len(levels) == 1:
        _refuse_paths(reader, table, sql("load/taxonomy.top_labels", rows=rows), item, levels[0])
    return LevelRows(rows, table.names[item], [table.names[i] for i in levels])


def _with_categories(session: Session, table: Table, read: LevelRows, appending: bool) -> EdgeRows:
    """Add the edges between the categories that the rows' paths pass through."""
    if appending:
        keep_hierarchies_apart(session, read)
    if not read.has_items:
        session.rows("load/taxonomy.paths_as_children", rows=read.rows)
    query = session.sql("load/taxonomy.categories", rows=read.rows)
    categories = session.scratch("level_categories", query)
    labels = session.sql(
        "load/taxonomy.level_labels",
        categories=categories,
        rows=read.rows,
        level="NULL" if read.item_level is None else literal(read.item_level),
    )
    return EdgeRows(read.rows, categories, labels, table, read.has_items)


def _refuse_shared_ids(reader: Reader, table: Table, rows: str, child: str, parent: str) -> None:
    """Product 2 and aisle 2 are two things, which edges would make into one."""
    if any(is_place(name) or re.search(_SAME_KIND, name.lower()) for name in (child, parent)):
        return
    are_ids = all(
        re.search(r"(?i)[\W_](id|code|key|no)$|(?-i:I[dD])$", name) for name in (child, parent)
    )
    if shared := reader.session.value("load/taxonomy.shared_id", rows=rows, are_ids=are_ids):
        raise InputError(
            Message(
                "{shared} stands in both {child!r} and {parent!r} of {title}. If it means two "
                "things, pass {with_item} and {with_levels} in place of {child=} and {parent=}. If "
                "it means one, rename the column {parent!r} to 'parent'.",
                shared=shared,
                child=child,
                parent=parent,
                title=table.title,
                with_item=Option.set_to("item", child),
                with_levels=Option.set_to("levels", parent),
            )
        )


def _refuse_paths(reader: Reader, table: Table, roots: str, item: int, column: int) -> None:
    """A path such as Pets > Birds would become one root, and Pets would count none of it."""
    names = [name for (name,) in reader.session.execute(roots).fetchall() if name is not None]
    for separator, path in written_paths(names):
        options = Message(
            "{with_item} and {with_path}",
            with_item=Option.set_to("item", table.names[item]),
            with_path=Option.set_to("path", table.names[column]),
        )
        if separator != PATH_SEPARATOR:
            options = Message(
                "{options}, with {with_path_separator}",
                options=options,
                with_path_separator=Option.set_to("path_separator", separator),
            )
        raise InputError(
            f"The column {table.names[column]!r} of {table.title} holds paths, such as {path!r}. "
            f"Name the columns as {options}. If it is just a name, load edges that give it a row "
            "of its own, with a blank parent."
        )


def _edge_columns(
    table: Table, options: TaxonomyOptions, label_columns: list[int]
) -> tuple[int, int]:
    """Fill in the columns that were not named, where there is only one reading."""
    child = None if options.child is None else table.find(options.child, "child")
    parent = None if options.parent is None else table.find(options.parent, "parent")
    if len(table.names) - len(label_columns) == 2:
        taken = [each for each in (child, parent, *label_columns) if each is not None]
        child = table.guess(CHILD_NAMES, taken) if child is None else child
        parent = table.guess(["parent"], taken) if parent is None else parent
        parent = table.guess(PARENT_NAMES, taken) if parent is None else parent
        # A "category" in the first column may well be the child, of a "department".
        if (
            child is None
            and parent is not None
            and (parent or options.parent is not None or stem(table.names[parent]) == "parent")
        ):
            child = table.other_than([parent, *label_columns])
        if parent is None and child is not None:
            parent = table.other_than([child, *label_columns])
    else:  # Among more columns, an item and its category may be two of several levels.
        child = table.guess(["child"]) if child is None else child
        parent = table.guess(["parent"]) if parent is None else parent
    if child is None or parent is None or child == parent:
        raise InputError(
            Message(
                "Name two columns of {title} with {child=} and {parent=}, its levels with {item=} "
                "and {levels=}, or a column of paths with {item=} and {path=}. It has {columns}. "
                "For a file with no header, pass {header=False}, and if each line is a path, also "
                "{path=1}.",
                title=table.title,
                columns=list(table.names),
            )
        )
    return child, parent
