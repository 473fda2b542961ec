"""The kinds of value that options take. A public call names one as the type of an argument.

To a type checker `Share` is a float. To `checked` it is also a check, and to the command line it
says how the value is typed.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from gmine_sql import options


@dataclass(frozen=True)
class Kind:
    """How a value is checked, and how it is written on the command line.

    Attributes:
        placeholder: What stands for the value in the command line's help.
        check: Takes the option's name and its value, and returns the value in its usual form or
            raises an `OptionError`. None where only the data can tell, as for a column's name.
        from_text: Turns a word of the command line into a value.
        takes_several: Whether a flag takes all the words that follow it.
    """

    placeholder: str
    check: Callable[[str, Any], object] | None = None
    from_text: Callable[[str], object] = str
    takes_several: bool = False


def number(allowed: str, is_allowed: Callable[[float], bool]) -> Kind:
    """The kind of a number in a range, which `allowed` puts in words for the error."""

    def check(name: str, value: Any) -> float:
        if not options.is_number(value) or not is_allowed(value):
            raise options.must_be(name, allowed, value)
        return float(value)

    return Kind("X", check, float)


Share = Annotated[float, Kind("SHARE", options.share, float)]
PositiveInt = Annotated[int, Kind("N", options.positive, int)]
Seed = Annotated[int, Kind("N", options.not_negative, int)]
Size = Annotated[int | str, Kind("SIZE", options.size_in_bytes)]
Switch = Annotated[bool, Kind("", options.true_or_false)]
Sigma = Annotated[float, number("a number from -1 to 1", lambda value: -1 <= value <= 1)]
MeanSize = Annotated[float, number("at least 1", lambda value: value >= 1)]
DepthRatio = Annotated[float, number("above 0", lambda value: value > 0)]
Fanout = Annotated[float, number("above 1", lambda value: value > 1)]

Sql = Annotated[str, Kind("SQL", options.some_text)]
Segment = Annotated[str, Kind("SQL", options.sql_condition)]
GivenName = Annotated[str, Kind("NAME", options.some_text)]
"""A name that the user gives to something, such as a run or a schema."""
Name = Annotated[str | int, Kind("NAME", options.one_name)]
"""An item or a category. It arrives in the call as text."""
Level = Annotated[str | int, Kind("LEVEL", options.one_name)]
"""A level of the taxonomy, by its name or its number. It arrives in the call as text."""
Names = Annotated[
    str | int | float | Iterable[str | int | float],
    Kind("NAME", options.name_list, takes_several=True),
]
"""One name or several. They arrive in the call as a list of text."""
KeptNames = Annotated[str | Iterable[str], Kind("COLUMN", options.name_list, takes_several=True)]
"""Columns that were kept with the baskets. They arrive in the call as a list of text."""

ColumnName = Annotated[str | int, Kind("COLUMN")]
"""A column of a source, by its name or by its place from 1."""
ColumnNames = Annotated[str | int | Sequence[str | int], Kind("COLUMN", takes_several=True)]
FileName = Annotated[str | os.PathLike[str], Kind("FILE")]
