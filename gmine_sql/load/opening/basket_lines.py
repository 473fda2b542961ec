"""Files of one basket a line, and the tables that could be mistaken for them."""

import csv
import re
from collections import Counter

from gmine_sql.errors import InputError
from gmine_sql.load.opening.comments import MARK, is_marked
from gmine_sql.load.opening.source_table import format_option, stem
from gmine_sql.load.opening.text_files import DELIMITERS, TextFile, pattern_of
from gmine_sql.load.opening.usual_names import BASKET_NAMES
from gmine_sql.messages import Message, Option
from gmine_sql.store.templates import literal, template

_NO_VALUE = ("NA", "NaN", "nan", "NULL", "None")
"""What R, pandas and databases write in the cells that pad a short basket."""
_COLUMN_WORDS = ("v", "x", "col", "column", "item", "product")
_NOT_ITEMS = ("", "id", "size", "count", *BASKET_NAMES)


def basket_lines(file: TextFile) -> str:
    """The query for the list of items on each line.

    Raises:
        InputError: The first lines show that not every cell is an item.
    """
    options = file.options
    lines, stated = _skip_to_data(file)
    body = lines[1:] if options.header else lines
    given = options.delimiter or stated
    _refuse_quoted_lines(file, body, given)
    delimiter = given or _delimiter(file, lines)
    rows = [_cells(line, delimiter) for line in lines]
    if rows and options.header:
        _refuse_named_columns(file, rows[0], rows[1:])
    elif rows and options.header is None:
        _refuse_likely_header(file, rows[0], rows[1:])
        _refuse_likely_comment(file, rows[0], rows[1:])
    _refuse_quantities(file, rows)

    mark, line, padding = pattern_of(delimiter), "c0", ""
    rows = rows[1:] if options.header else rows
    word, quoted_is_item = _padding(file, body, rows, delimiter)
    if quoted_is_item:
        ending = literal(f"(^|{mark}) *{word} *({mark} *({word})? *)*$")
        line = f"regexp_replace(c0, {ending}, '')"
    elif word:
        padding = f"AND trim(cell) <> {literal(word)}"
    return template("load/opening.basket_lines").format(
        csv=file.lines(),
        line=line,
        padding=padding,
        is_comment=_is_late_comment(file),
        cell=literal(f'( *"(?:[^"]|"")*" *|[^{mark}]*){mark}'),
        delimiter=literal(delimiter),
    )


def _skip_to_data(file: TextFile) -> tuple[list[str], str | None]:
    """Blank out all that stands above the first basket, so that the query reads only baskets.

    Returns the first filled lines, starting with the header if there is one, and the delimiter that
    the file states in Excel's manner, with a first line such as `sep=;`.
    """
    has_header = bool(file.options.header)
    stated = re.fullmatch(r"sep=(.)\s*", file.head[0]) if file.head else None
    stating_lines = 1 if stated else 0
    filled = [
        (number, line.rstrip("\n"))
        for number, line in enumerate(file.head, 1)
        if number > stating_lines and re.search(r'[^\s,;|"]', line)
    ]
    lines = [line for _, line in filled]
    start = len(file.comments)
    if has_header:
        start += _header_place(lines[start:])
    file.skipped["above the header" if has_header else "above the data"] = lines[:start]
    no_data = filled[: start + 1 if has_header else start]
    file.blank_out(no_data[-1][0] if no_data else stating_lines)
    return lines[start:], stated[1] if stated else None


def _is_late_comment(file: TextFile) -> str:
    """SQL for whether a line starts with the mark of the comments at the top, and a space."""
    marks = sorted({re.findall(MARK, file.head[place])[0] for place in file.comments})
    return " OR ".join(f"prefix(c0, {literal(mark + ' ')})" for mark in marks) or "false"


def _unquoted(line: str) -> str:
    """A line with an x in place of each quoted cell, whose delimiters do not count."""
    return re.sub(r'"[^"]*"', "x", line).strip()


def _cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line, without the blank ones at its end."""
    try:
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:  # A cell is too long for Python's reader, though not for DuckDB's.
        cells = [line]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells


def _delimiter(file: TextFile, lines: list[str]) -> str:
    """The delimiter that clearly stands on the most lines. Numbers may have just spaces."""
    lines = list(map(_unquoted, lines))
    (best, most), (second, fewer) = Counter(
        {each: sum(each in line for line in lines) for each in DELIMITERS}
    ).most_common(2)
    if most > 2 * fewer:
        return best
    if not most and not any(" " in line for line in lines):
        return ","
    if not most and all(re.fullmatch(r"[\d ]*", line) for line in lines):
        return " "
    choice = f"{best!r} or {second!r}" if most else "spaces or nothing"
    raise InputError(
        Message(
            "The items in {path} may be separated by {choice}. Say which with {delimiter=}.",
            path=file.path,
            choice=choice,
        )
    )


def _refuse_quoted_lines(file: TextFile, lines: list[str], given: str | None) -> None:
    """A spreadsheet quotes the whole line where a basket stood in one cell."""
    delimiters = [given] if given else DELIMITERS
    if any(each in _unquoted(line).rstrip(",;") for line in lines for each in delimiters):
        return
    for each in delimiters:
        if any(each in cell for line in lines for cell in re.findall(r'"[^"]*"', line)):
            other = "|" if each != "|" else ";"
            raise InputError(
                Message(
                    "Each line of {path} is one quoted cell. If it holds a basket, pass "
                    "{with_format}, {items=1}, {with_item_separator} and {with_header}. If it is "
                    "one item, pass {with_delimiter}.",
                    path=file.path,
                    with_format=format_option(file.format),
                    with_item_separator=Option.set_to("item_separator", each),
                    with_header=Option.set_to("header", bool(file.options.header)),
                    with_delimiter=Option.set_to("delimiter", other),
                )
            )


def _word(name: str) -> str:
    """A header without its number: item for Item 1."""
    return re.sub(r"[\W_]*\d+$", "", name).casefold()


def _header_place(lines: list[str]) -> int:
    """The header is the first line, unless a later one alone has names such as V1, V2."""
    pattern = rf"(?i)\b({'|'.join(_COLUMN_WORDS)})[ _.]?[12]\b"
    numbered = [i for i, line in enumerate(lines) if re.search(pattern, line)]
    is_header = len(numbered) == 1 and len(re.findall(pattern, lines[numbered[0]])) == 2
    return numbered[0] if is_header else 0


def _is_full_table(header: list[str], rows: list[list[str]]) -> bool:
    return len(header) > 1 and len(rows) > 1 and all(len(row) == len(header) for row in rows)


def _refuse_named_columns(file: TextFile, header: list[str], rows: list[list[str]]) -> None:
    """Under a header, cells are items only if the columns are alike, as Item 1 and Item 2 are."""
    words = Counter(map(_word, header))
    usual, times = words.most_common(1)[0]
    others = [name for name in header if not name or _word(name) != usual]
    if not others or not any(header[1:]):
        return
    as_table = format_option(file.format)
    if times > 1:
        alike = [name for name in header if name not in others]
        problem = Message(
            "The columns {others} of {path} do not seem to hold items. To load the rest, pass "
            "{as_table} and {with_items}.",
            others=others,
            path=file.path,
            as_table=as_table,
            with_items=Option.set_to("items", alike),
        )
    elif stem(header[0]) in _NOT_ITEMS:
        fits_header = all(len(row) <= len(header) for row in rows)
        remedy = Message(
            "To load the rest, pass {as_table} and {with_items}.",
            as_table=as_table,
            with_items=Option.set_to("items", header[1:]),
        )
        problem = Message(
            "The column {first!r} of {path} does not seem to hold items. {remedy}",
            first=header[0],
            path=file.path,
            remedy=remedy if fits_header else "Remove it.",
        )
    elif _is_full_table(header, rows):
        problem = Message(
            'The columns {header} of {path} have meanings of their own, which {format="baskets"} '
            'would lose. For items such as {first}={cell}, pass {as_table} and {attributes="*"}. '
            "If the columns are alike, pass {as_table} and {with_items}.",
            header=header,
            path=file.path,
            first=header[0],
            cell=rows[0][0],
            as_table=as_table,
            with_items=Option.set_to("items", header),
        )
    else:
        return
    raise InputError(
        Message(
            "{problem} For one item a row, pass {as_table} with {basket=} and {item=}; for a "
            'column an item, {format="onehot"}.',
            problem=problem,
            as_table=as_table,
        )
    )


def _refuse_likely_header(file: TextFile, first: list[str], rows: list[list[str]]) -> None:
    """A first line whose cells never come again may be a header."""
    if not rows or set(filter(None, first)) & {cell for row in rows for cell in row}:
        return
    numbered = sum(name[-1:].isdigit() and _word(name) in _COLUMN_WORDS for name in first) > 1
    answers = _is_full_table(first, rows) and any(len(set(row)) < len(row) for row in rows)
    if numbered:  # Where header=True would only lead to a second error, give that one.
        _refuse_named_columns(file, first, rows)
    if numbered or answers:
        raise InputError(
            Message(
                "The first line of {path}, {cells}, looks like a header. Pass {header=True} if it "
                "is one, or {header=False} if it is a basket.",
                path=file.path,
                cells=first[:5],
            )
        )


def _refuse_likely_comment(file: TextFile, first: list[str], rows: list[list[str]]) -> None:
    """A lone word such as #sales, in a file where no other item starts with a mark."""
    others = [cell for row in rows for cell in row]
    is_word = len(first) == 1 and re.match(rf"{MARK}+[^\W\d]", first[0])
    if is_word and others and not any(map(is_marked, others)):
        raise InputError(
            Message(
                "The line {line!r} of {path} may be a comment or a basket. If it is a comment, "
                "put a space after its mark. If it is a basket, pass {header=False}.",
                line=first[0],
                path=file.path,
            )
        )


def _refuse_quantities(file: TextFile, rows: list[list[str]]) -> None:
    """Orange writes tea=2 for two teas. Elsewhere, rooms=2 is an item like any other."""
    cells = {cell for row in rows for cell in row}
    for cell in sorted(cells):
        found = re.fullmatch(r"(.+?) *= *[\d.]+", cell)
        if found and (found[1] in cells or ".basket" in file.path.suffixes):
            raise InputError(
                f"{file.path} gives quantities as Orange's basket format does, such as {cell!r}. "
                f"Remove them, so that the item reads {found[1]!r}."
            )


def _padding(
    file: TextFile, lines: list[str], rows: list[list[str]], delimiter: str
) -> tuple[str | None, bool]:
    """The word that fills short baskets up to one width, and whether quotes make it an item.

    R quotes its text but not its NA. In other files, a word is padding if a line repeats it.
    """
    if len(set(map(len, rows))) > 1:
        return None, False
    mark = re.escape(delimiter)
    ending = f"{mark} *({'|'.join(_NO_VALUE)}) *{mark}*$"
    bare = next((found[1] for line in lines if (found := re.search(ending, line))), None)
    if bare and any(line.startswith('"') for line in lines):
        return bare, True
    repeated = next((word for word in _NO_VALUE for row in rows if row.count(word) > 1), None)
    if bare and not repeated:
        raise InputError(
            f"Lines of {file.path} end in {bare}. If that is padding, leave those cells blank. If "
            "it is an item, put it in double quotes."
        )
    return repeated, False
