"""Text files, and the tables in them: their delimiter, their header and their rows."""

import csv
import io
import mmap
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.opening.comments import comment_places, is_marked, unmarked
from gmine_sql.load.opening.paths import path_literal
from gmine_sql.load.opening.source_table import Column, as_text, folded, is_place, stem
from gmine_sql.load.opening.workbooks import sheet_as_csv
from gmine_sql.messages import Message
from gmine_sql.store.templates import literal, template

DELIMITERS = (",", ";", "\t", "|")
HEAD_LINES = 200
"""How many lines Python looks at to find the delimiter and the header. DuckDB reads the rest."""
MAX_COMMENT_LINES = 10_000
SPARE_CELLS = 3
"""Cells that are read beyond the header's, so that a row that is too long is noticed."""
NO_DELIMITER = "\x02"
"""A character that text does not have, so that each line is read as one cell."""
BOM = "\ufeff"
_OTHER_FORMATS = {
    r"(?i)\A(\s*%.*\n)*\s*@relation\s": (
        "Weka's ARFF format. Save it as a CSV file with a row for each basket and item."
    ),
    r"(?m)^\[Term\]\s*\nid:|\Aformat-version:": (
        "the OBO format. Load its edges as (child, parent) pairs: the id of each term with each of "
        'its is_a ids. The Taxonomies page of the docs has a recipe, under "An OBO ontology".'
    ),
}


class NumberedRow(NamedTuple):
    """A row of a text file, with the number of its last line, from 1."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class FileOptions:
    """How the user says that a text file or a workbook is to be read."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    header: bool | None = None
    """None means what the format usually has."""
    sheet: str | int | None = None
    """The sheet of a workbook, by its name or its place."""

    def __post_init__(self) -> None:
        if self.delimiter == r"\t":  # A shell passes '\t' on as two characters.
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and not re.fullmatch(r'[^"\r\n]', str(self.delimiter)):
            raise OptionError(
                Message("{delimiter} must be one character; got {given!r}.", given=self.delimiter)
            )
        if isinstance(self.sheet, bool) or not isinstance(self.sheet, str | int | None):
            raise OptionError(
                Message(
                    "{sheet} must be one name, or one place from 1; got {given!r}.",
                    given=self.sheet,
                )
            )


class TextFile:
    """A plain UTF-8 copy of a user's file, whatever its compression, encoding and line ends.

    Of a workbook, it is one sheet as CSV.
    """

    def __init__(self, path: Path, copy: Path, options: FileOptions, is_workbook: bool) -> None:
        self.format = "excel" if is_workbook else "csv"
        """The `format=` that reads this file as a table."""
        self.path, self.copy, self.options, self._quoted = path, copy, options, False
        self.skipped: dict[str, list[str]] = {}
        """The lines that `table` took for no data, under the reason."""
        try:
            self.head = self._write_copy()
        except InputError:
            raise
        except UnicodeError as error:
            raise InputError(
                Message(
                    "{path} is not {tried} text: {error}. Name its encoding, such as "
                    '{encoding="cp1252"} or {encoding="utf-16"}, or its format, such as '
                    '{format="parquet"}.',
                    path=path,
                    tried=options.encoding,
                    error=error,
                )
            ) from error
        except LookupError as error:
            raise OptionError(Message("{encoding}: {error}.", error=error)) from error
        except Exception as error:  # Each decompressor has errors of its own.
            raise InputError(f"Cannot read {path}: {error}") from error
        for pattern, advice in _OTHER_FORMATS.items():
            if re.search(pattern, "".join(self.head)):
                raise InputError(f"Cannot read {path}, which is in {advice}")
        self.comments = comment_places(self.head)
        """The places in `head` of the comment lines before the data."""

    def _write_copy(self) -> list[str]:
        """Copy the text, and return its first lines."""
        with (
            self._opened() as source,
            self.copy.open("w", encoding="utf-8", newline="\n") as target,
        ):
            head = _head(source)
            text = "".join(head)
            while text:
                self._quoted |= '"' in text
                if "\0" in text:
                    raise UnicodeError("it holds NUL characters")
                target.write(text)
                text = source.read(1 << 22).replace(BOM, "")  # Joined files have several.
        return head

    def _opened(self) -> IO[str]:
        if self.format == "excel":
            text, columns = sheet_as_csv(self.path, self.options.sheet)
            if columns > 1:  # A single column may hold lines of text, with a delimiter of theirs.
                self.options = replace(self.options, delimiter=",")
            return io.StringIO(text, newline=None)
        from xopen import xopen

        return xopen(self.path, "rt", encoding=self.options.encoding, threads=0)

    def table(
        self, wanted: Sequence[Column], usual: Collection[str], whole_rows: bool, may_be_lines: bool
    ) -> tuple[str, list[str]]:
        """The query for the rows under the header, and the header's names."""
        delimiter, lines, names = self._find_header(wanted, usual, whole_rows, may_be_lines)
        has_header = self.options.header is not False
        every = [f"c{i}" for i in range(len(names) + SPARE_CELLS)]
        while len(names) > 1 and not names[-1].strip():
            names.pop()
        self.blank_out(lines)
        if has_header:
            self._note_repeats(self.head[lines - 1])
        cells = every[: len(names)]
        named = [cell for cell, name in zip(cells, names) if folded(name) in map(folded, wanted)]
        last_needed = (named if len(named) > 1 else cells)[-1]
        same = [f"trim({cell}) = {literal(name.strip())}" for cell, name in zip(cells, names)]
        query = template("load/opening.table_rows").format(
            csv=self._csv(len(every), delimiter, quote='"'),
            cells=", ".join(map(self._unrounded, cells)),
            all=", ".join(every),
            beyond=", ".join(every[len(names) :]),
            blank=as_text(f"concat({', '.join(every)})", "VARCHAR", ""),
            is_header=" AND ".join(same) if has_header else "false",
            too_short=f"{last_needed} IS NULL" if whole_rows else "false",
            delimiter=literal(delimiter),
        )
        return query, [name.strip() for name in names]

    def lines(self) -> str:
        """The query for the lines, as the column c0."""
        lines = self._csv(1, NO_DELIMITER, quote="")
        return f"SELECT {self._unrounded('c0')} FROM ({lines})"

    def _unrounded(self, cell: str) -> str:
        """SQL for a column, which fails on a workbook's rounded numbers only if it is used."""
        if self.format == "excel":
            return template("load/opening.unrounded").format(cell=cell)
        return cell

    def _csv(self, cells: int, delimiter: str, quote: str) -> str:
        """The query that reads the copy as a number of text columns."""
        return template("load/opening.csv").format(
            path=path_literal(self.copy),
            columns=", ".join(f"c{i}: 'VARCHAR'" for i in range(cells)),
            delimiter=literal(delimiter),
            quote=literal(quote),
            parallel=not (quote and self._quoted),  # A quoted value may hold a line break.
        )

    def blank_out(self, lines: int) -> None:
        """Overwrite the first lines with spaces, so that DuckDB's line numbers stay the user's."""
        with self.copy.open("r+b") as file:
            file.write(re.sub(rb"[^\n]", b" ", "".join(self.head[:lines]).encode()))

    def _note_repeats(self, header: str) -> None:
        """Note the lines that repeat the header, as files that were joined end to end have."""
        line = re.escape(b"\n" + header.rstrip("\n").encode()) + rb"(?=\n|\Z)"
        with (
            self.copy.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
        ):
            self.skipped["repeats the header"] = [header.strip()] * len(re.findall(line, text))

    def _rows(self, delimiter: str) -> list[NumberedRow]:
        """The rows of the head that are neither blank nor comments."""
        start = max(self.comments, default=-1) + 1
        lines = ["\n"] * start + self.head[start:]
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            return [NumberedRow(reader.line_num, row) for row in reader if "".join(row).strip()]
        except csv.Error:
            return []

    def _find_header(
        self, wanted: Sequence[Column], usual: Collection[str], whole_rows: bool, may_be_lines: bool
    ) -> tuple[str, int, list[str]]:
        """The delimiter, the number of lines before the data, and the columns' names.

        The header is the first row that has the wanted names, or two usual ones if none are given.
        Failing that, it is a comment that has them, or else the first row that is not a title.
        """
        delimiters = [self.options.delimiter] if self.options.delimiter else DELIMITERS
        readings = sorted(
            ((each, self._rows(each)) for each in delimiters), key=lambda r: -_regularity(r[1])
        )
        delimiter, rows = readings[0]
        if not rows:
            raise InputError(f"{self.path} is empty.")
        if self.options.header is False:
            if may_be_lines and not self.options.delimiter and _regularity(rows) < len(rows):
                delimiter, rows = NO_DELIMITER, self._rows(NO_DELIMITER)
            first = next(
                (row for row in rows if not _is_title(row.cells, rows, whole_rows)), rows[0]
            )
            places = [str(i + 1) for i in range(max(len(cells) for _, cells in rows))]
            return delimiter, self._skip(rows, first, "above the data"), places

        names = {folded(name) for name in wanted if not is_place(name)}
        if self.options.header is None and wanted and not names:
            raise OptionError(
                Message(
                    "The columns {columns} may be places or names. Pass {header=False} if {path} "
                    "has no header, or else {header=True}.",
                    columns=list(wanted),
                    path=self.path,
                )
            )
        named = (
            (*each, row)
            for each in readings
            for row in each[1]
            if _is_header(row.cells, names, usual)
        )
        if found := next(named, None):
            delimiter, rows, header = found
        else:
            header = next((row for row in rows if "".join(row.cells[1:]).strip()), rows[0])
            header = self._commented_header(delimiter, header, names, usual) or header
        self._skip(rows, header, "above the header")
        return delimiter, *header

    def _commented_header(
        self, delimiter: str, first: NumberedRow, names: set[str], usual: Collection[str]
    ) -> NumberedRow | None:
        """The last comment, if it names the columns as `# order,item` does.

        Raises:
            InputError: It has a cell for each column, but nothing shows whether they are names.
        """
        if not self.comments:
            return None
        line = self.head[self.comments[-1]].strip()
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        for header in [unmarked(cells[0]), *cells[1:]], cells:
            if _is_header(header, names, usual):
                return NumberedRow(self.comments[-1] + 1, header)
        if not names and _width(cells) == _width(first.cells) > 1:
            raise InputError(
                f"The line {line!r} of {self.path} may be a comment or the header. Remove the line "
                "if it is a comment, or its mark if it is the header."
            )
        return None

    def _skip(self, rows: list[NumberedRow], first: NumberedRow, reason: str) -> int:
        """Note the comments and rows above `first`, and return how many lines they take."""
        numbers = [place + 1 for place in self.comments] + [number for number, _ in rows]
        above = [number for number in numbers if number < first.line]
        self.skipped[reason] = [self.head[number - 1].strip() for number in above]
        return max(above, default=0)


def pattern_of(text: str) -> str:
    r"""A regular expression for just this text, in a form that both DuckDB and Spark read.

    >>> print(pattern_of("|"))
    \x{7c}
    """
    return "".join(f"\\x{{{ord(each):x}}}" for each in text)


def _head(source: IO[str]) -> list[str]:
    """The first lines of a file, and as many more as there may be comments among them."""
    head: list[str] = []
    for line in islice(source, MAX_COMMENT_LINES):
        head.append(line.replace(BOM, ""))
        if head[-1].strip() and not is_marked(head[-1]):
            break
    return head + [line.replace(BOM, "") for line in islice(source, HEAD_LINES - 1)]


def _is_header(cells: list[str], names: set[str], usual: Collection[str]) -> bool:
    """Whether a row names the columns."""
    if names:
        return len(cells) > 1 and names <= set(map(folded, cells))
    return sum(stem(cell) in usual for cell in cells) > 1


def _is_title(cells: list[str], rows: list[NumberedRow], whole_rows: bool) -> bool:
    """Whether a row above a table with no header is no data.

    A lone cell may be a taxonomy's root, or a basket of one item in a table of one column.
    """
    if cells[0].startswith("sep="):
        return _width(cells) == 1
    if is_marked(cells[0]) and _width(cells) == 1:
        return (
            all(_width(row) > 1 or is_marked(row[0]) for _, row in rows) and _regularity(rows) > 0
        )
    return whole_rows and len(cells) == 1


def _width(cells: list[str]) -> int:
    """The number of cells, without the blank ones at the end."""
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _regularity(rows: list[NumberedRow]) -> int:
    """How many rows have the most common width above one."""
    return max(Counter(len(row) for _, row in rows if len(row) > 1).values(), default=0)
