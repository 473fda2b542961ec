"""A source as a table that SQL can read, and the ways to name and read its columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gmine_sql.errors import InputError, OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.store.templates import template

Title = str | Message
"""What messages call a source, such as its path. That of a filtered source names `filter=`."""
Column = str | int
"""A column as a user names it: by its header or, in a text file, by its place from 1."""
Columns = Column | Sequence[Column] | None
"""One column, several or none."""


@dataclass(frozen=True)
class Table:
    """A query for the rows of a source, with the names and the DuckDB types of its columns.

    The query calls the columns c0, c1 and so on, so that no name of the user's enters SQL. In
    Python a column goes by that number.
    """

    query: str
    names: Sequence[str]
    types: Sequence[str]
    title: Title
    """What messages call the source."""
    cheap_to_reread: bool = False
    """Whether reading `query` again costs less than copying its rows, as with Parquet."""
    untyped: bool = False
    """From a text file, so that numbers and dates are text too."""
    delimited: bool = False
    """From CSV or the like, where a column may also be named by its place, from 1."""
    partitions: Sequence[int] = ()
    """The columns that come from folder names such as store=7."""

    @property
    def is_columnar(self) -> bool:
        """Whether single columns are cheap to read again, and need no cleaning."""
        return self.cheap_to_reread and not self.untyped

    def find(self, name: Column, option: str) -> int:
        """The column with this name, or else with this name but for letter case and padding."""
        exact = [i for i, each in enumerate(self.names) if each == str(name)]
        found = exact or [i for i, each in enumerate(self.names) if folded(each) == folded(name)]
        if len(found) == 1:
            return found[0]
        if not found and self.delimited and is_place(name) and 0 < int(name) <= len(self.names):
            return int(name) - 1
        problem = "several columns" if found else "no column"
        raise InputError(
            Message(
                "{option}: {title} has {problem} {name!r}. It has {columns}.",
                option=Option(option),
                title=self.title,
                problem=problem,
                name=name,
                columns=list(self.names),
            )
        )

    def guess(self, usual: Collection[str], taken: Collection[int] = ()) -> int | None:
        """The one column that has a usual name, if there is just one."""
        found = [i for i, name in enumerate(self.names) if i not in taken and stem(name) in usual]
        return found[0] if len(found) == 1 else None

    def other_than(self, taken: Collection[int]) -> int | None:
        """The one column that is left, if there is just one."""
        rest = [i for i in range(len(self.names)) if i not in (*taken, *self.partitions)]
        return rest[0] if len(rest) == 1 else None

    def is_list(self, column: int) -> bool:
        """Whether each cell of a column holds a list."""
        return self.types[column].endswith("]")

    def element_type(self, column: int) -> str:
        """The type of the values in a column of lists."""
        return self.types[column].rpartition("[")[0]

    def text(self, column: int) -> str:
        """SQL for a column's value as the text of an item."""
        return as_text(f"c{column}", self.types[column], self.names[column])


def column_list(names: Columns) -> list[Column]:
    """The columns that an option names, as a list."""
    return [] if names is None else [names] if isinstance(names, Column) else list(names)


def check_one_column(option: str, name: object, advice: Message | None = None) -> None:
    """Refuse several names for an option that takes one."""
    if isinstance(name, Collection) and not isinstance(name, str):
        problem = Message(
            "{option} names one column; got {name!r}.", option=Option(option, "="), name=name
        )
        raise OptionError(
            Message("{problem} {advice}", problem=problem, advice=advice) if advice else problem
        )


def is_place(name: Column) -> bool:
    """Whether a column's name could be its place, as 2 could."""
    return str(name).isdecimal()


def folded(name: Column) -> str:
    """A header but for letter case, padding, and spaces in place of underscores."""
    return " ".join(str(name).replace("\ufeff", "").replace("_", " ").split()).casefold()


def stem(name: str) -> str:
    """A header without its separators and its ending in id, no or the like."""
    word = "".join(filter(str.isalnum, name.casefold()))
    for ending in ("id", "no", "number", "key", "code", "name"):
        if word.endswith(ending) and len(word) > len(ending) + 1:
            return word.removesuffix(ending)
    return word


def as_text(value: str, type: str, name: str) -> str:
    """SQL for a value as an item: trimmed text, with 501.0 as 501, and NULL for blank or NaN."""
    if type.endswith("]") or type.startswith(("STRUCT", "MAP", "UNION")):
        problem = f"The column {name!r} holds {type} values, not single ones."
        if type.endswith("]"):
            raise InputError(
                Message(
                    "{problem} For a list of items in each row, name the column with {items=}.",
                    problem=problem,
                )
            )
        raise InputError(problem)
    if is_whole(type):
        return f"CAST({value} AS VARCHAR)"
    if is_number(type):
        return template("load/cells.number").format(value=value)
    if type == "JSON":
        number = as_text(f"CAST({value} AS DOUBLE)", "DOUBLE", name)
        value = template("load/cells.json").format(value=value, number=number)
    elif type == "BLOB":
        value = f"decode({value})"
    elif type == "TIMESTAMP WITH TIME ZONE":
        value = f"timezone('UTC', {value})"
    return template("load/cells.trimmed").format(value=f"CAST({value} AS VARCHAR)")


def is_number(type: str) -> bool:
    """Whether a DuckDB type is one of numbers."""
    return type.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or type.startswith("DECIMAL")


def is_whole(type: str) -> bool:
    """Whether equal values of a type, and only those, have equal text that needs no trimming."""
    return type.endswith(("INT", "INTEGER")) or type in ("DATE", "TIMESTAMP", "UUID")


def format_option(format: str) -> Option:
    """The option `format=` with one of its choices, for a message."""
    return Option("format", f'="{format}"')
