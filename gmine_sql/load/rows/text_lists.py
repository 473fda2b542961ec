"""A list of items in one cell of text: between separators, or written as a program prints it."""

import re

from gmine_sql.errors import InputError
from gmine_sql.load.columns.chosen_columns import ChosenColumns
from gmine_sql.load.opening.text_files import pattern_of
from gmine_sql.load.rows.item_cells import NO_VALUE, NO_VALUE_SQL, ItemCells
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.messages import Message
from gmine_sql.store.templates import literal, template

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_OF_R = r"c\(.*\)|character\(0\)"
_LIST = rf"""\[.*\]|\{{.*\}}|\(['"\d].*\)|\(\)|(?:frozen)?set\(.*\)|{_OF_R}"""
_CLOSES_EARLY = r"[\[{(][^\[\]{}()]*[\]})]."
"""As in `[new] tea;jam [big]`, whose brackets belong to the names."""


def text_list(scan: SourceScan, chosen: ChosenColumns) -> ItemCells:
    """The items in a cell of text. The first cells show whether the lists stand in brackets."""
    table, (column,) = scan.table, chosen.items
    text = table.text(column)
    rows = scan.ask(f"SELECT {text} FROM {scan.sample(f'{text} IS NOT NULL')}")
    cells = [cell for (cell,) in rows if cell not in NO_VALUE]
    lists = [cell for cell in cells if _is_list(cell)]
    is_of_r = any(re.fullmatch(_OF_R, cell, re.DOTALL) for cell in lists)
    if chosen.separator and not is_of_r and 2 * len(lists) <= len(cells):
        split = template("load/text_lists.split")
        return ItemCells(split.format(text=text, separator=literal(chosen.separator)))
    if cells and not lists:
        raise InputError(
            Message(
                "{items}: the column {column!r} holds {type}, not lists. Use {item=} for one item "
                "a row, or {item_separator=} to split its text.",
                column=table.names[column],
                type=table.types[column],
            )
        )
    return ItemCells(_written(text, chosen.separator or ",", is_of_r))


def _is_list(cell: str) -> bool:
    bare = re.sub(_QUOTED, "''", cell) if cell[1:2] in "'\"" else cell
    return bool(re.fullmatch(_LIST, cell, re.DOTALL)) and not re.match(_CLOSES_EARLY, bare)


def _written(text: str, separator: str, is_of_r: bool) -> str:
    """SQL for the items of a list in brackets. R prints a list of one item without them."""
    separator = separator.strip() or separator
    mark = pattern_of(separator)
    # NumPy puts only spaces between quoted items, and wraps single values as np.str_('tea').
    element = rf"(?s)\s*(?:(?:np\.\w+\()?({_QUOTED})\)?(?:\s*(?:{mark}|,)|\s+)|(.*?){mark})"
    parts = {
        "separator": literal(separator),
        "element": literal(element),
        "list": literal(f"(?s){_LIST}"),
        "quoted": template("load/text_lists.quoted"),
        "is_of_r": is_of_r,
        "no_value": NO_VALUE_SQL,
        "unescaped": template("load/text_lists.unescaped"),
    }
    any_list = template("load/text_lists.any_list").format(**parts)
    return template("load/text_lists.written").format(text=text, any_list=any_list, **parts)
