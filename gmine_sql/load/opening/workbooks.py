"""A sheet of a workbook as CSV text, so that it is read just as a text file is."""

import csv
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gmine_sql.errors import InputError
from gmine_sql.load.opening.source_table import folded, is_place
from gmine_sql.messages import Message

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook


def sheet_as_csv(path: Path, sheet: str | int | None) -> tuple[str, int]:
    """The sheet's rows with commas between their cells, and its number of columns.

    Raises:
        InputError: The file is no workbook, or it is not clear which sheet is meant.
    """
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        # Given an open file, the reader goes by its content and not by its name.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            rows = _only_sheet(book, path) if sheet is None else _named_sheet(book, path, sheet)
    except (CalamineError, OSError) as error:
        raise InputError(
            Message(
                "Cannot read {path} as a workbook: {error}. If it has a password, save it without. "
                'If it is a text file, pass {format="csv"}.',
                path=path,
                error=error,
            )
        ) from error
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue(), max(map(len, rows), default=0)


def _only_sheet(book: "CalamineWorkbook", path: Path) -> list[list[str]]:
    filled, rows = [], []
    for name in book.sheet_names:
        if any(map(any, cells := _rows(book, name))):
            filled.append(name)
            rows = cells
    if len(filled) > 1:
        raise InputError(
            Message(
                "{path} has data in the sheets {filled}. Name one with {sheet=}.",
                path=path,
                filled=filled,
            )
        )
    return rows


def _named_sheet(book: "CalamineWorkbook", path: Path, sheet: str | int) -> list[list[str]]:
    """A number is first taken for a place, and text for a name."""
    names = book.sheet_names
    by_name = [name for name in names if name == str(sheet)]
    by_name += [name for name in names if folded(name) == folded(sheet)]
    by_place = [name for i, name in enumerate(names, 1) if is_place(sheet) and i == int(sheet)]
    for name in by_name + by_place if isinstance(sheet, str) else by_place + by_name:
        return _rows(book, name)
    raise InputError(
        Message(
            "{sheet}: {path} has no sheet {given!r}. It has {names}, with places from 1.",
            path=path,
            given=sheet,
            names=names,
        )
    )


def _rows(book: "CalamineWorkbook", name: str) -> list[list[str]]:
    """The text of the cells, from the first row and the first column that have any."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet, merges_known = book.get_sheet_by_name(name, load_merged_cells=True), True
    except MergedCellsNotSupported:
        sheet, merges_known = book.get_sheet_by_name(name, load_merged_cells=False), False
    rows = [list(map(_cell_text, row)) for row in sheet.to_python(preserve_errors=True)]
    if merges_known:
        _fill_merged_cells(sheet, rows)
    return rows


def _fill_merged_cells(sheet: "CalamineSheet", rows: list[list[str]]) -> None:
    """A cell merged down several rows, such as an invoice's number, belongs to each of them."""
    first_row, first_column = sheet.start or (0, 0)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        top, bottom, column = top - first_row, bottom - first_row, left - first_column
        if 0 <= top < len(rows) and 0 <= column < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


def _cell_text(value: Any) -> str:
    """A value as a spreadsheet saves it, but with dates and times in ISO form."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15G}"  # Spreadsheets keep 15 digits. This also writes 501.0 as 501.
    return str(getattr(value, "value", value))  # An error cell has a `value` such as #N/A.
