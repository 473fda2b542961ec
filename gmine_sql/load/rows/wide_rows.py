"""Several columns that each hold an item, with padding in the rows of short baskets."""

from collections.abc import Sequence

from gmine_sql.load.columns.chosen_columns import ChosenColumns
from gmine_sql.load.opening.source_table import is_whole
from gmine_sql.load.rows.item_cells import NO_VALUE, NO_VALUE_SQL, ItemCells, filled
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.store.templates import literal, template


def wide(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """The cells of a row that are no padding."""
    table = scan.table
    types = {table.types[column] for column in chosen.items}
    if len(types) == 1 and is_whole(min(types)):
        return filled([f"c{column}" for column in chosen.items], min(types))
    texts = [table.text(column) for column in chosen.items]
    if table.untyped:
        texts = _without_added_decimals(scan, texts)
    words = _padding_words(scan, chosen.items, texts)
    for word in words:
        texts = [template("load/shapes.unless").format(text=t, word=literal(word)) for t in texts]
    return filled(texts)


def _without_added_decimals(scan: SourceScan, texts: list[str]) -> list[str]:
    """pandas saves the item 501 as 501.0 in those columns that have padding."""
    checks = [
        template("load/shapes.has_added_decimals").format(text=text, no_value=NO_VALUE_SQL)
        for text in texts
    ]
    (found,) = scan.ask(f"SELECT {', '.join(checks)} FROM {scan.sample()}")
    if not any(found):
        return texts
    # A column that is blank in the sample has padding too.
    return [
        text if has_them is False else template("load/rows.key").format(value=text)
        for text, has_them in zip(texts, found)
    ]


def _padding_words(scan: SourceScan, columns: Sequence[int], texts: list[str]) -> list[str]:
    """A word such as NA is padding if no cell is blank or a row repeats it, or else an item."""
    written = [f"c{i}" for i in columns if scan.table.types[i].startswith(("VARCHAR", "ENUM"))]
    if not written:
        return []
    source = scan.whole()
    distinct = " UNION ".join(f"SELECT DISTINCT {cell}::VARCHAR FROM {source}" for cell in written)
    query = template("load/shapes.words").format(distinct=distinct, no_value=NO_VALUE_SQL)
    found = {word for (word,) in scan.ask(query)}
    words = [word for word in NO_VALUE if word in found]
    if "" not in found:
        return words
    repeats = template("load/shapes.repeats")
    return [
        word
        for word in words
        if scan.ask(repeats.format(texts=", ".join(texts), word=literal(word), source=source))
    ]
