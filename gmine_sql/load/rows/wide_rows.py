"""Several columns that each hold an item, with padding in the rows of short baskets."""

from collections.abc import Sequence

from gmine_sql.errors import InputError
from gmine_sql.load.columns.chosen_columns import ChosenColumns
from gmine_sql.load.opening.source_table import Table, is_whole
from gmine_sql.load.rows.item_cells import NO_VALUE_SQL, ColumnItem, ItemCells, items_of_columns
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.messages import Message
from gmine_sql.store.templates import literal, template


def wide(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """The items of a row that has one in each of several columns, without the padding."""
    table, cells = scan.table, [f"c{column}" for column in chosen.items]
    types = {table.types[column] for column in chosen.items}
    if len(types) == 1 and is_whole(min(types)):
        return items_of_columns(
            [ColumnItem(cell, f"{cell} IS NOT NULL") for cell in cells], min(types)
        )
    texts = [table.text(column) for column in chosen.items]
    if table.delimited:
        _refuse_footer(scan, max(chosen.items))
    padding = _padding(scan, chosen.items, texts)
    items = texts
    if types == {"VARCHAR"}:  # Storing trims each spelling once, which is faster.
        items = cells
    if table.untyped:
        items = _without_added_decimals(scan, items, texts)
    conditions = [
        f"{cell}::VARCHAR NOT IN ({', '.join(map(literal, padding))})"
        if padding and _is_text(table, column)
        else f"{cell if _is_text(table, column) else text} IS NOT NULL"
        for column, cell, text in zip(chosen.items, cells, texts)
    ]
    return items_of_columns(list(map(ColumnItem, items, conditions)))


def _refuse_footer(scan: SourceScan, last: int) -> None:
    """Refuse a line of one cell where other short baskets are padded, as it may be a footer."""
    query = template("load/shapes.footer").format(last=f"c{last}", source=scan.whole([0, 1]))
    for (line,) in scan.ask(query):
        raise InputError(
            Message(
                "The line {line!r} of {title} has one cell, while other short baskets are padded. "
                "Complete it, or remove it if it is a footer.",
                line=line,
                title=scan.table.title,
            )
        )


def _is_text(table: Table, column: int) -> bool:
    return table.types[column].startswith(("VARCHAR", "ENUM"))


def _without_added_decimals(scan: SourceScan, items: list[str], texts: list[str]) -> list[str]:
    """pandas saves the item 501 as 501.0 in those columns that have padding."""
    checks = [
        template("load/shapes.has_added_decimals").format(text=text, no_value=NO_VALUE_SQL)
        for text in texts
    ]
    (found,) = scan.ask(f"SELECT {', '.join(checks)} FROM {scan.sample()}")
    if not any(found):
        return items
    # A column that is blank in the sample has padding too.
    return [
        text if has_them is False else template("load/rows.key").format(value=text)
        for text, has_them in zip(texts, found)
    ]


def _padding(scan: SourceScan, columns: Sequence[int], texts: list[str]) -> list[str]:
    """The padding cells as they are written: blanks, and words such as NA.

    A word is padding if no cell is blank or if a row repeats it. Otherwise it is an item.
    """
    source, no_values = scan.whole(), template("load/shapes.no_values")
    queries = [
        no_values.format(cell=f"c{column}", text=text, source=source, no_value=NO_VALUE_SQL)
        for column, text in zip(columns, texts)
        if _is_text(scan.table, column)
    ]
    spellings = dict(scan.ask(" UNION ALL ".join(queries))) if queries else {}
    words = set(spellings.values()) - {None}
    parts = {"texts": ", ".join(texts), "source": source}
    if words and scan.ask(template("load/shapes.has_blanks").format(**parts)):
        repeats = template("load/shapes.repeats")
        words = {word for word in words if scan.ask(repeats.format(word=literal(word), **parts))}
    return sorted(cell for cell, word in spellings.items() if word is None or word in words)
