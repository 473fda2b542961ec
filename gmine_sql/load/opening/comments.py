"""Tells the comment lines that open a text file from data that starts alike, as #1001 does."""

import re
from collections.abc import Sequence

MARK = r"(?:#|!|%|//)"
_REMARK = rf"{MARK}+(?:\s|$)"
"""A mark that stands apart from what follows it."""
_SETTING = rf"{MARK}+[A-Za-z][\w -]*(:\s|:$|\s*=)"
"""Such as `!version: 1`."""
_SENTENCE = rf"{MARK}+[^\W\d]\S*\s|{MARK}[\W_]{{2,}}$"
"""Such as `#made today`, or a rule of dashes."""


def is_marked(line: str) -> bool:
    """Whether a line or a cell starts as a comment does."""
    return bool(re.match(rf'[\s"]*{MARK}', line))


def comment_places(lines: Sequence[str]) -> list[int]:
    """The places, from 0, of the comments that come before all other text.

    A marked line is data if its first cell comes again in the lines below. Otherwise it is a
    comment if it reads `# text` or `!name: value`. One that reads `#some text` is a comment only if
    it has no cell in common with the lines below, and none of their cells is marked.

    >>> comment_places(["# May, by till", "!version: 1", "#tea,jam", "oats,jam"])
    [0, 1]
    """
    rows = [(place, cells) for place, line in enumerate(lines) if (cells := _cells(line))]
    rows = rows[1:] if rows and re.fullmatch(r"sep=.\s*", lines[rows[0][0]]) else rows
    start = next((i for i, (_, cells) in enumerate(rows) if not is_marked(cells[0])), len(rows))
    below = {cell for _, cells in rows[start:] for cell in cells if not re.match(_REMARK, cell)}
    repeated = {cell for _, cells in rows[start:] for cell in cells[1:]} | below
    marks_are_data = not below or any(map(is_marked, below))
    places = []
    for place, cells in rows[:start]:
        if re.fullmatch(f"{MARK}+", cells[0]):  # In "#,order,item", the mark names a column.
            is_comment = len(cells) == 1 or bool(re.match(rf"\s*{_REMARK}", lines[place]))
        elif re.match(f"{_REMARK}|{_SETTING}", cells[0]):
            is_comment = cells[0] not in repeated
        else:
            is_data = marks_are_data or not below.isdisjoint(cells)
            is_comment = not is_data and bool(re.match(_SENTENCE, cells[0]))
        if not is_comment:
            break
        places.append(place)
    return places


def unmarked(name: str) -> str:
    """A header without its mark: order for `# order`."""
    return re.sub(rf"^\s*{MARK}+\s*", "", name)


def _cells(line: str) -> list[str]:
    """The filled cells of a line, roughly, since its delimiter is not yet known."""
    return [cell for part in re.split(r"[,;\t|]", line) if (cell := part.strip(' "\n'))]
