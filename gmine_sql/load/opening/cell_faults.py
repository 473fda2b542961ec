"""Words the faults that queries find in the cells of a source.

A query checks each cell as it reads it, so that a sound source is read only once. At a bad cell it
stops with `error(json_object('cell_fault', 'open_quote', 'line', c0))`: the name of the fault, and
the values that its wording needs. The wording stands here, where it can hold options as data.
"""

import json
import re
from typing import LiteralString

from gmine_sql.messages import Message

_WORDING: dict[str, LiteralString] = {
    "long_row": (
        'The row "{row}" has more cells than the header. Quote values that hold the delimiter.'
    ),
    "short_row": (
        'The row "{row}" has fewer cells than the header. Complete it, or remove it if it is a '
        "footer."
    ),
    "rounded_by_workbook": (
        "The workbook has rounded a number of over 15 digits: {cell}. Export that column as text."
    ),
    "late_comment": (
        'The comment "{line}" stands among the baskets. Move it to the top, or remove it.'
    ),
    "open_quote": "A quote is not closed on the line {line}. A basket must stand on one line.",
    "not_spmf": (
        'The line "{line}" is not a list of item numbers. For names, use {format="baskets"}.'
    ),
    "list_for_value": (
        "A list stands where one value should: {cell}. Name a list column with {items=}."
    ),
    "object_for_value": "An object stands where one value should: {cell}",
    "key_rounded_by_float": (
        "The basket key {cell} is too long for a floating-point column, which has rounded it. Read "
        "the column as text or as whole numbers."
    ),
    "key_rounded_by_spreadsheet": (
        "The basket key {cell} is a number that a spreadsheet has rounded. Export the column as "
        "text."
    ),
    "infinite_amount": "{value}: an amount must be finite; got {cell}.",
    "not_a_flag": (
        "The column {column} holds {cell}, and not 1 or 0. For a pivot of quantities, pass "
        '{format="onehot"}. If this column is the key, name it with {basket=}. Name one column of '
        "items with {item=}, several with {items=}, and columns of answers with {attributes=}."
    ),
    "not_a_quantity": (
        "The one-hot column {column} holds {cell}. Only true, false and numbers belong there. If "
        "this column is the key, name it with {basket=}, and if it describes the basket, with "
        "{keep=} or {attributes=}. Or name just the columns that are items with {items=}."
    ),
    "no_whole_list": (
        "The cell {cell} is no whole list in brackets, as the others are. Correct it, or leave its "
        "row out with {filter=}."
    ),
    "no_plain_list": (
        "The cell {cell} is no plain list of items: see {element}. Correct it, or leave its row "
        "out with {filter=}."
    ),
}
_TEXT = r'"(?:[^"\\]|\\.)*"'
_REPORT = rf'Invalid Input Error: (\{{"cell_fault":"\w+"(?:,"\w+":{_TEXT})*\}})'


def cell_fault(error: BaseException) -> Message | None:
    """The message for a fault that a query has reported, or None for any other error.

    >>> report = 'Invalid Input Error: {"cell_fault":"infinite_amount","cell":"inf"}'
    >>> print(cell_fault(Exception(report)))
    value: an amount must be finite; got inf.
    """
    report = re.search(_REPORT, str(error))
    values = json.loads(report[1]) if report else {}
    wording = _WORDING.get(values.pop("cell_fault", ""))
    if wording is None:
        return None
    return Message(wording, **{name: " ".join(text.split()) for name, text in values.items()})
