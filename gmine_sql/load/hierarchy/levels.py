"""Items with their categories from the top level down, as level columns and paths give them."""

from collections.abc import Sequence
from typing import NamedTuple

from gmine_sql.load.opening.source_table import Table
from gmine_sql.load.opening.sources import Reader
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal


class LevelRows(NamedTuple):
    """Items that each have a path of categories, and the names of the levels."""

    rows: str
    """A table with a row (child, parent) for each row of the source, and its path as lists."""
    item_level: str | None
    """The name of the items' level."""
    level_names: Sequence[str]
    """The names of the categories' levels."""
    has_items: bool = True
    """False for a source of bare paths, whose rows have no child yet."""


def level_rows(reader: Reader, table: Table, item: str, label: str, levels: str) -> str:
    """The table for `LevelRows.rows`. `levels` is SQL for a list of each level's label and name."""
    query = reader.session.sql(
        "load/taxonomy.level_rows", child=item, label=label, levels=levels, source=table.query
    )
    return reader.copied("edge_rows", query, table)


def keep_hierarchies_apart(session: Session, read: LevelRows) -> None:
    """Name an appended brand `[brand: Other]` where a department is already called `[Other]`."""
    clashing = session.sql(
        "load/taxonomy.clashing_roots",
        rows=read.rows,
        level_names=", ".join(f"lower({literal(name)})" for name in read.level_names),
    )
    session.rows("load/taxonomy.qualify_roots", rows=read.rows, clashing=clashing)
