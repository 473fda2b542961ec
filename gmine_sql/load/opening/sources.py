"""Opens any source as a `Table`: files, relations, frames and plain Python."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.opening import python_values
from gmine_sql.load.opening.cell_faults import cell_fault
from gmine_sql.load.opening.parquet import parquet_table
from gmine_sql.load.opening.paths import format_of, path_literal, paths_of
from gmine_sql.load.opening.source_table import Column, Table, Title, folded
from gmine_sql.load.opening.text_files import FileOptions, TextFile
from gmine_sql.messages import Message
from gmine_sql.options import item_text
from gmine_sql.store.arrow import ArrowStream, held_rows
from gmine_sql.store.session import Session
from gmine_sql.store.templates import template

FORMATS = ("csv", "parquet", "json", "excel")
_UNREADABLE = (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError)


@dataclass
class Reader:
    """Opens the source of one load."""

    session: Session
    options: FileOptions
    cleanup: ExitStack
    _files: list[TextFile] = field(default_factory=list)
    _data: object = None
    """What the view `source` shows, unless the source is files."""

    def paths(self, source: object) -> list[Path] | None:
        """The files that a source names. Just reading an open database would cost it its lock."""
        paths = paths_of(source)
        if paths and (taken := self.session.database_files() & {each.resolve() for each in paths}):
            raise InputError(
                f"{min(taken)} is an open database, and no file of rows. To load one of its "
                'tables, pass db.sql("FROM name").'
            )
        return paths

    def table(
        self,
        source: object,
        format: str | None,
        wanted: Sequence[Column],
        usual: Collection[str],
        whole_rows: bool,
        may_be_lines: bool = False,
    ) -> Table:
        """Open a source that has rows and columns.

        Args:
            source: Paths, a relation, a frame, or a dict or list of Python values.
            format: That of the files, or None to go by their names.
            wanted: The columns that the user has named, by which a text file's header is found.
            usual: The names that show the header if the user has named no column.
            whole_rows: Whether a row that lacks a needed cell is an error.
            may_be_lines: Whether a text file whose rows differ in width has one column, which
                holds each line whole.
        """
        paths = self.paths(source)
        if paths is None:
            self._refuse_sheet(f"This {type(source).__name__}")
            return self._in_memory(source, wanted)
        title = f"{paths[0]} and the other files" if len(paths) > 1 else str(paths[0])
        stated = format if format in FORMATS else None
        format = stated or format_of(paths[0])
        if format == "parquet":
            self._refuse_sheet(str(paths[0]))
            table = parquet_table(
                paths,
                wanted,
                lambda query: self.ask(query, title),
                lambda query: self.described(query, title),
            )
            return replace(table, cheap_to_reread=True)
        files = self.text_files(paths, stated)
        if format == "json":
            copies = ", ".join(path_literal(file.copy) for file in files if file.head)
            if not copies:
                raise InputError(f"{title} is empty.")
            query = template("load/opening.json_lines").format(paths=copies)
            return replace(self.described(query, title), untyped=True)
        tables = [file.table(wanted, usual, whole_rows, may_be_lines) for file in files]
        queries, headers = zip(*tables)
        for path, names in zip(paths, headers):
            if list(map(folded, names)) != list(map(folded, headers[0])):
                raise InputError(f"{path} has the columns {names}, but {paths[0]} {headers[0]}.")
        table = self.described(" UNION ALL ".join(queries), title)
        return replace(table, names=headers[0], untyped=True, delimited=True)

    def text_files(self, paths: list[Path], format: str | None = None) -> list[TextFile]:
        """A copy of each file as plain text. Without `format`, a workbook is known by its name."""
        formats = [format or format_of(path) for path in paths]
        if "excel" not in formats:
            self._refuse_sheet(str(paths[0]))
        place = self._place_for_copies(paths)
        folder = self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gmine-", dir=place))
        self._files = [
            TextFile(path, Path(folder, str(i)), self.options, is_workbook=formats[i] == "excel")
            for i, path in enumerate(paths)
        ]
        return self._files

    def _refuse_sheet(self, title: Title) -> None:
        if self.options.sheet is not None:
            raise OptionError(
                Message(
                    "{title} is not read as a workbook, so {sheet=} has no meaning. For a workbook "
                    'with an unusual name, pass {format="excel"}.',
                    title=title,
                )
            )

    def skipped(self) -> dict[str, list[str]]:
        """The lines of text files that were not taken for data, under the reason for that."""
        skipped: dict[str, list[str]] = {}
        for file in self._files:
            for reason, lines in file.skipped.items():
                if lines:
                    skipped.setdefault(reason, []).extend(lines)
        return skipped

    def _place_for_copies(self, paths: list[Path]) -> str | None:
        """A folder that DuckDB may read, or None if it may read the system's temporary one."""
        unrestricted, allowed, spill = self.session.rows("load/opening.file_access")[0]
        if unrestricted:
            return None
        for path in paths:  # Python makes the copy, so ask whether DuckDB may read the original.
            self.ask(f"FROM glob({path_literal(path)})", str(path))
        for folder in allowed:
            if os.access(folder, os.W_OK):
                return str(folder)
        try:
            Path(spill).mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(
                f"{paths[0]} is read through a copy, but none of the connection's "
                "allowed_directories can be written to. Allow one that can."
            ) from error
        return str(spill)

    def python_pairs(
        self, pairs: Iterable[Sequence[object]], names: list[str], title: Title
    ) -> Table:
        """A table of two text columns with the given names."""
        columns = {f"c{i}": python_values.text_column(each) for i, each in enumerate(zip(*pairs))}
        if not columns:
            raise InputError(f"{title} is empty.")
        return replace(self._view(columns, title), names=names)

    def ask(self, query: str, title: Title) -> list[Any]:
        """The rows of a query on the source, which errors call `title`."""
        with _naming(title, (duckdb.Error,)):
            self.rehearse(query)
            return self.session.execute(query).fetchall()

    def described(self, query: str, title: Title) -> Table:
        """A query as a `Table`, with the names and types that DuckDB gives its columns."""
        columns = self.ask(f"DESCRIBE {query}", title)
        numbered = ", ".join(f"c{i}" for i in range(len(columns)))
        names, types = ([column[i] for column in columns] for i in range(2))
        return Table(f"(FROM ({query}) AS source({numbered}))", names, types, title)

    def rehearse(self, query: str) -> None:
        """Let a query on the source fail where that costs the caller's transaction nothing."""
        if not isinstance(self._data, duckdb.DuckDBPyRelation):
            self.session.rehearse(query, {} if self._data is None else {"source": self._data})
        elif self.session.in_callers_transaction and "error(" in query:
            # A relation runs only on its own connection, but our checks can move. They read a
            # copy, because the relation may draw on a stream that gives its rows only once.
            copy = self.session.scratch(
                "source_copy", f"FROM {self.session.scratch_name('source')}"
            )
            self._data = self.session.connection.table(copy)
            self.session.view("source", self._data)
            self.session.rehearse(query, {"source": ArrowStream(self._data)})

    def copied(self, name: str, query: str, table: Table) -> str:
        """A temporary table of a query on the source."""
        with blaming(table):
            self.rehearse(query)
            return self.session.scratch(name, query)

    def _view(self, data: object, title: Title, columns: str = "*") -> Table:
        """Let SQL read a frame or a relation, through the view `source`."""
        self._data = data
        with _naming(title, (duckdb.Error,)):
            if not isinstance(data, duckdb.DuckDBPyRelation):
                self.rehearse("SELECT 1")  # Registering it may fail too.
            view = self.session.view("source", data)
        return self.described(f"SELECT {columns} FROM {view}", title)

    def _in_memory(self, source: Any, wanted: Sequence[Column]) -> Table:
        """Open a source that is not a file."""
        library = python_values.library_of(source)
        if isinstance(source, duckdb.DuckDBPyRelation):
            try:
                self.session.view("source", source)
            except duckdb.InvalidInputException:  # It is another connection's. No statement ran.
                return self._arrow(source, "the relation")
            return _without_collations(self._view(source, "the relation"))
        if library == "pandas":
            return self._pandas(source, wanted)
        if library == "polars" and hasattr(source, "collect"):
            source = source.collect()
        if hasattr(source, "__arrow_c_stream__"):
            return self._arrow(source, "the frame")
        if columns := python_values.named_columns(source):
            cells, reading = zip(*map(_objects, range(len(columns)), columns.values()))
            data = {f"c{i}": each for i, each in enumerate(cells)}
            table = self._view(data, f"the {type(source).__name__}", ", ".join(reading))
            return replace(table, names=list(columns), untyped=True)
        raise InputError(
            f"Cannot read this {type(source).__name__}. A source is a file path, a DuckDB "
            "relation, a pandas, Polars or Arrow table, or a list."
        )

    def _arrow(self, source: object, title: Title) -> Table:
        """Hold a stream's batches, uncopied, since it may give them only once."""
        with _naming(title, (RuntimeError, duckdb.Error)):
            rows = held_rows(source)
        return self._view(rows, title)

    def _pandas(self, frame: Any, wanted: Sequence[Column]) -> Table:
        """Open a pandas frame. A named index counts as a column if an option names it."""
        import pandas

        if set(frame.index.names) & set(wanted) - set(frame.columns):
            frame = frame.reset_index()
        if not len(frame.columns):
            raise InputError("The frame has no columns.")
        data, reading = {}, []
        for i, (_, column) in enumerate(frame.items()):
            values, sql = column.array, f"c{i}"
            if hasattr(values, "to_dense"):
                values = values.to_dense()
            if column.dtype.kind == "O" and not isinstance(column.dtype, pandas.StringDtype):
                values, sql = _objects(i, column.tolist())
            data[f"c{i}"] = values
            reading.append(sql)
        table = self._view(pandas.DataFrame(data, copy=False), "the frame", ", ".join(reading))
        return replace(table, names=[item_text(name) or "" for name in frame.columns])


@contextmanager
def reading(session: Session, options: FileOptions) -> Iterator[Reader]:
    """A `Reader`, whose copies of text files are removed when the block ends."""
    with ExitStack() as cleanup:
        yield Reader(session, options, cleanup)


def _without_collations(table: Table) -> Table:
    """Compare text letter for letter, even where a column is declared with COLLATE NOCASE."""
    exact = {
        "VARCHAR": template("load/cells.uncollated"),
        "VARCHAR[]": template("load/cells.uncollated_list"),
    }
    cells = [
        f"{exact[type].format(value=f'c{i}')} AS c{i}" if type in exact else f"c{i}"
        for i, type in enumerate(table.types)
    ]
    return replace(table, query=f"(SELECT {', '.join(cells)} FROM {table.query})")


def blaming(table: Table) -> AbstractContextManager[None]:
    """Name the source in errors that come of reading it."""
    return _naming(table.title, _UNREADABLE)


@contextmanager
def _naming(title: Title, errors: tuple[type[Exception], ...]) -> Iterator[None]:
    """Turn errors of these types into an `InputError` that names the source."""
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.InterruptException):
        raise
    except errors as error:
        cause = cell_fault(error) or _account_of(error)
        raise InputError(
            Message("Cannot read {title}: {cause}", title=title, cause=cause)
        ) from error


def _account_of(error: Exception) -> str:
    """DuckDB's account of the cause, without its advice on options that are not ours."""
    cause = re.split(r"Possible |\n\nLINE|\nTry ", str(error))[0]
    cause = re.sub(r'^Invalid Input Error: | in file "[^"]*gmine-[^"]*"', "", cause)
    return " ".join(cause.split())


def _objects(i: int, values: Sequence[object]) -> tuple[object, str]:
    """A column of Python objects as text, and the SQL that reads it."""
    if python_values.holds_many(values):
        return python_values.json_column(values), f"c{i}::JSON"
    return python_values.text_column(values), f"c{i}::VARCHAR"
