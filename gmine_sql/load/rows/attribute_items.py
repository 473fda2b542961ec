"""Columns whose values become items of the form column=value."""

from typing import NamedTuple

from gmine_sql.errors import InputError
from gmine_sql.load.columns.chosen_columns import ChosenColumns
from gmine_sql.load.opening.source_table import Table, as_text
from gmine_sql.load.rows.item_cells import NO_ITEMS, ColumnItem, ItemCells, items_of_columns
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.messages import Message
from gmine_sql.store.templates import identifier, literal, template

FEW_VALUES = 10
"""A column with no more values than these loads from any table, however small."""
NEARLY_ALL = 0.8
"""A column with this many values for each row is a key or a measure, and no attribute."""


class AttributeItems(NamedTuple):
    """SQL for the items that the columns of `attributes=` give, such as smokes=no."""

    columns: list[str]
    """What the source's query calls the columns."""
    by_column: list[ColumnItem]
    names: str
    """A query for (item, attribute)."""

    def joined_to(self, items: ItemCells) -> ItemCells:
        """The items of a row that has several or none, followed by these."""
        if items is NO_ITEMS:
            # Row by row, a basket's answers stay together, and so are faster to group.
            return ItemCells(items_of_columns(self.by_column).sql, is_cheap=True)
        texts = items.sql
        if items.type != "VARCHAR":
            texts = f"list_transform({texts}, lambda raw: {as_text('raw', items.type, 'item')})"
        return ItemCells(f"list_concat({texts}, {items_of_columns(self.by_column).sql})")

    def beside(self, item: ItemCells, cells: str, key_cells: list[str], table: Table) -> str:
        """A query for rows of one `item` each, and for these. `cells` begin with the keys."""
        keys = [f"k{i}" for i in range(len(key_cells))]
        return template("load/attributes.beside_long_rows").format(
            cells=cells,
            item=item.sql if item.type == "VARCHAR" else as_text(item.sql, item.type, "item"),
            key_cells=", ".join(key_cells),
            keys=", ".join(keys),
            keyed=" AND ".join(f"{key} IS NOT NULL" for key in keys),
            columns=", ".join(self.columns),
            items=items_of_columns(self.by_column).sql,
            source=table.query,
        )


def attribute_items(scan: SourceScan, chosen: ChosenColumns) -> AttributeItems | None:
    """The items of the columns that `attributes=` names, if it names any.

    Raises:
        InputError: A column has nearly as many values as rows, or shares its name with another.
    """
    if not chosen.attributes:
        return None
    source, table, session = scan.whole(), scan.table, scan.reader.session
    names = list(chosen.attributes.values())
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(
            Message(
                "{attributes}: {title} has several columns {column!r}.",
                title=table.title,
                column=repeated[0],
            )
        )
    parts = {
        column: {"cell": f"c{column}", "name": literal(name), "text": table.text(column)}
        for column, name in chosen.attributes.items()
    }
    for each in parts.values():
        each["plain"] = template("load/attributes.plain_item").format(**each)
        number = template("load/rows.key").format(value=each["text"])
        each["item"] = template("load/attributes.item").format(number=number, **each)
    query = " UNION ALL ".join(
        template("load/attributes.values").format(column=column, source=source, **each)
        for column, each in parts.items()
    )
    scan.rehearse(query)
    values = session.scratch("attribute_values", query)
    by_column = []
    for column, count, is_plain in session.rows("load/attributes.by_column", values=values):
        if count > FEW_VALUES:
            _refuse_too_many_values(scan, chosen, column, count)
        cell, item = parts[column]["cell"], parts[column]["plain" if is_plain else "item"]
        by_column.append(ColumnItem(item, f"{cell if is_plain else f'({item})'} IS NOT NULL"))
    return AttributeItems(
        [each["cell"] for each in parts.values()],
        by_column or [ColumnItem("NULL::VARCHAR", "false")],
        session.sql("load/attributes.names", values=values),
    )


def _refuse_too_many_values(
    scan: SourceScan, chosen: ChosenColumns, column: int, count: int
) -> None:
    """Refuse a column whose values hardly any two baskets share.

    A value that the rows of one basket repeat counts once.
    """
    table = scan.table
    cells = ", ".join(f"c{each}" for each in {*chosen.keys, column})
    rows = f"(SELECT DISTINCT {cells} FROM {table.query})" if chosen.keys else table.query
    size = scan.size_of(rows)
    if count >= NEARLY_ALL * size:
        name = table.names[column]
        quoted = identifier(name)
        raise InputError(
            Message(
                "{attributes}: the column {name!r} has {count:,} values in {size:,} rows, so "
                "hardly any two baskets would share one. If it is the key, name it with {basket=}. "
                "Otherwise name only the other columns in {attributes=}, or cut it into ranges by "
                "loading a relation such as SELECT * REPLACE (floor({quoted} / 10) * 10 AS "
                "{quoted}) FROM source.",
                name=name,
                count=count,
                size=size,
                quoted=quoted,
            )
        )
