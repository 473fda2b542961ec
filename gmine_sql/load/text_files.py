"""Delimited text: tables with a header, and files of one basket a line."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.paths import path_literal
from gmine_sql.load.table import Column, as_text, folded, stem
from gmine_sql.store.templates import literal, template

DELIMITERS = (",", ";", "\t", "|")
HEAD_LINES = 200
SPARE_CELLS = 3
BOM = "\ufeff"

Row = tuple[int, list[str]]
"""The number of a row's last line, and its cells."""


@dataclass(frozen=True)
class TextOptions:
    encoding: str = "utf-8"
    delimiter: str | None = None
    header: bool | None = None
    """None means what the format usually has."""

    def __post_init__(self) -> None:
        if self.delimiter is not None and not re.fullmatch(r'[^"\r\n]', str(self.delimiter)):
            raise OptionError(f"delimiter must be one character; got {self.delimiter!r}.")


class TextFile:
    """A plain UTF-8 copy of a user's file, whatever its compression, encoding and line ends."""

    def __init__(self, path: Path, copy: Path, options: TextOptions) -> None:
        from xopen import xopen

        self.path, self.copy, self._options, self._quoted = path, copy, options, False
        try:
            with (
                xopen(path, "rt", encoding=options.encoding, threads=0) as source,
                copy.open("w", encoding="utf-8", newline="\n") as target,
            ):
                self.head = [line.replace(BOM, "") for line in islice(source, HEAD_LINES)]
                text = "".join(self.head)
                while text:
                    self._quoted |= '"' in text
                    if "\0" in text:
                        raise UnicodeError("it holds NUL characters")
                    target.write(text)
                    text = source.read(1 << 22).replace(BOM, "")  # Joined files have several.
        except UnicodeError as error:
            raise InputError(
                f"{path} is not {options.encoding} text: {error}. Name its encoding, such as "
                'encoding="cp1252" or encoding="utf-16", or its format, such as format="parquet".'
            ) from error
        except LookupError as error:
            raise OptionError(f"encoding: {error}.") from error
        except Exception as error:  # Each decompressor has errors of its own.
            raise InputError(f"Cannot read {path}: {error}") from error

    def table(
        self, wanted: Sequence[Column], usual: Collection[str], whole_rows: bool
    ) -> tuple[str, list[str]]:
        """The query for the rows under the header, and the header's names."""
        delimiter, lines, names = self._find_header(wanted, usual)
        every = [f"c{i}" for i in range(len(names) + SPARE_CELLS)]
        while len(names) > 1 and not names[-1].strip():
            names.pop()
        self._blank_out(lines)
        cells = every[: len(names)]
        named = [cell for cell, name in zip(cells, names) if folded(name) in map(folded, wanted)]
        last_needed = (named if len(named) > 1 else cells)[-1]
        same = [f"trim({cell}) = {literal(name.strip())}" for cell, name in zip(cells, names)]
        query = template("load/text.table_rows").format(
            csv=self._csv(len(every), delimiter, quote='"'),
            cells=", ".join(cells),
            all=", ".join(every),
            beyond=", ".join(every[len(names) :]),
            blank=as_text(f"concat({', '.join(every)})", "VARCHAR", ""),
            is_header=" AND ".join(same) if lines else "false",
            too_short=f"{last_needed} IS NULL" if whole_rows else "false",
            delimiter=literal(delimiter),
        )
        return query, [name.strip() for name in names]

    def baskets(self) -> str:
        """The query for a list of cells for each line."""
        hint = re.fullmatch(r"sep=(.)\s*", self.head[0]) if self.head else None
        self._blank_out(bool(hint) + bool(self._options.header))
        delimiter = self._options.delimiter or (hint[1] if hint else self._basket_delimiter())
        mark = f"\\x{{{ord(delimiter):x}}}"
        cell = literal(f'( *"(?:[^"]|"")*" *|[^{mark}]*){mark}')
        return template("load/text.basket_lines").format(
            csv=self.lines(), cell=cell, delimiter=literal(delimiter)
        )

    def lines(self) -> str:
        return self._csv(1, "\x02", quote="")

    def _csv(self, cells: int, delimiter: str, quote: str) -> str:
        return template("load/text.csv").format(
            path=path_literal(self.copy),
            columns=", ".join(f"c{i}: 'VARCHAR'" for i in range(cells)),
            delimiter=literal(delimiter),
            quote=literal(quote),
            parallel=not (quote and self._quoted),  # A quoted value may hold a line break.
        )

    def _blank_out(self, lines: int) -> None:
        """Overwrite the first lines with spaces, so that DuckDB's line numbers stay the user's."""
        with self.copy.open("r+b") as file:
            file.write(re.sub(rb"[^\n]", b" ", "".join(self.head[:lines]).encode()))

    def _rows(self, delimiter: str) -> list[Row]:
        """The rows of the head that are not blank."""
        reader = csv.reader(self.head, delimiter=delimiter, skipinitialspace=True)
        try:
            return [(reader.line_num, row) for row in reader if "".join(row).strip()]
        except csv.Error:
            return []

    def _find_header(
        self, wanted: Sequence[Column], usual: Collection[str]
    ) -> tuple[str, int, list[str]]:
        """The delimiter, the number of lines up to and with the header, and the header's cells.

        The header is the first row that has the wanted names or, if none are given, a usual one.
        """
        delimiters = [self._options.delimiter] if self._options.delimiter else DELIMITERS
        readings = sorted(
            ((each, self._rows(each)) for each in delimiters), key=lambda r: -_regularity(r[1])[0]
        )
        delimiter, rows = readings[0]
        if not rows:
            raise InputError(f"{self.path} is empty.")
        width = _regularity(rows)[1]
        if self._options.header is False:
            return delimiter, 0, [str(i + 1) for i in range(max(len(row) for _, row in rows))]

        if self._options.header is None and wanted and all(str(each).isdigit() for each in wanted):
            raise OptionError(
                f"The columns {list(wanted)} may be places or names. Pass header=False if "
                f"{self.path} has no header, or else header=True."
            )
        for each, candidates in readings:
            if found := _header_among(candidates, wanted, usual):
                return each, *found
        return delimiter, *next((row for row in rows if _filled(row[1]) >= width), rows[0])

    def _basket_delimiter(self) -> str:
        lines = [re.sub(r'"[^"]*"', "x", line).strip() for line in self.head]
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
            f"The items in {self.path} may be separated by {choice}. Say which with delimiter=."
        )


def _header_among(rows: list[Row], wanted: Sequence[Column], usual: Collection[str]) -> Row | None:
    fullest = 0
    for line, cells in rows:
        if wanted:
            fits = len(cells) > 1 and set(map(folded, wanted)) <= set(map(folded, cells))
        else:  # Under rows that are as full, one usual name is more likely an item, as "ticket" is.
            needed = 1 if _filled(cells) > fullest else 2
            fits = _filled(cells) > 1 and sum(stem(cell) in usual for cell in cells) >= needed
        if fits:
            return line, cells
        fullest = max(fullest, _filled(cells))
    return None


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _regularity(rows: list[Row]) -> tuple[int, int]:
    """How many rows have the most common width above one, and that width."""
    widths = Counter(len(row) for _, row in rows if len(row) > 1).most_common(1)
    return widths[0][::-1] if widths else (0, 1)
