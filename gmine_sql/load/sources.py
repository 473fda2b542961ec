"""Opens any source as a `Table`: files, relations, frames and plain Python."""

import glob
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from gmine_sql.errors import InputError
from gmine_sql.load.table import Column, Table, folded
from gmine_sql.load.text_files import TextFile, TextOptions, path_literal
from gmine_sql.options import item_text
from gmine_sql.store.session import Session
from gmine_sql.store.streams import ArrowStream
from gmine_sql.store.templates import template

FORMATS = ("csv", "parquet", "json")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_BY_SUFFIX = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
}
_UNREADABLE = (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.BinderException)


@dataclass(frozen=True)
class Reader:
    """Opens sources during one load."""

    session: Session
    options: TextOptions
    folder: Path

    def table(
        self,
        source: object,
        format: str | None,
        wanted: Sequence[Column],
        usual: Collection[str],
        whole_rows: bool,
    ) -> Table:
        """`wanted` and `usual` are column names, by which a text file's header is found."""
        paths = paths_of(source)
        if paths is None:
            return self._in_memory(source, wanted)
        title = str(paths[0]) + " and the other files" * (len(paths) > 1)
        format = format if format in FORMATS else _format_of(paths[0])
        if format == "parquet":
            query = template("load/text.parquet").format(paths=", ".join(map(path_literal, paths)))
            return replace(self.described(query, title), cheap_to_reread=True)
        files = self.text_files(paths)
        if format == "json":
            copies = ", ".join(path_literal(file.copy) for file in files)
            return replace(
                self.described(template("load/text.json_lines").format(paths=copies), title),
                untyped=True,
            )
        parts = [file.table(wanted, usual, whole_rows) for file in files]
        names = parts[0][1]
        for file, (_, others) in zip(files, parts):
            if list(map(folded, others)) != list(map(folded, names)):
                raise InputError(
                    f"{file.path} has the columns {others}, but {paths[0]} has {names}."
                )
        table = self.described(" UNION ALL ".join(query for query, _ in parts), title)
        return replace(table, names=names, untyped=True)

    def text_files(self, paths: list[Path]) -> list[TextFile]:
        return [TextFile(path, self.folder / str(i), self.options) for i, path in enumerate(paths)]

    def described(self, query: str, title: str, data: object = None) -> Table:
        """The table of a query, which reads files or else the view `source` of some data."""
        try:
            if not isinstance(data, duckdb.DuckDBPyRelation):
                self.session.rehearse(query, {} if data is None else {"source": data})
            if data is not None:
                self.session.view("source", data)
            columns = self.session.execute(f"DESCRIBE {query}").fetchall()
        except duckdb.Error as error:
            raise unreadable(title, error) from error
        numbered = ", ".join(f"c{i}" for i in range(len(columns)))
        names, types = ([column[i] for column in columns] for i in range(2))
        return Table(f"(FROM ({query}) AS source({numbered}))", names, types, title)

    def python_rows(
        self, rows: Iterable[Sequence[object]], names: Sequence[str], title: str
    ) -> Table:
        columns = list(zip(*rows))
        if not columns:
            raise InputError(f"{title} is empty.")
        data = {
            f"c{i}": np.array(list(map(item_text, each)), object) for i, each in enumerate(columns)
        }
        return replace(self._view(data, title), names=names)

    def _view(self, data: object, title: str) -> Table:
        return self.described(f"FROM {self.session.scratch_name('source')}", title, data)

    def _in_memory(self, source: Any, wanted: Sequence[Column]) -> Table:
        library = type(source).__module__.partition(".")[0]
        if isinstance(source, duckdb.DuckDBPyRelation):
            try:
                self.session.view("source", source)
            except duckdb.InvalidInputException:  # Raised before any statement runs.
                return self._view(ArrowStream(source), "the relation")
            return self._view(source, "the relation")
        if library == "pandas" and hasattr(source, "columns"):
            frame = (
                source.reset_index()
                if set(source.index.names) & set(wanted) - set(source.columns)
                else source
            )
            plain = type(frame)(
                {f"c{i}": _plain(frame.iloc[:, i]) for i in range(frame.shape[1])}, copy=False
            )
            return replace(
                self._view(plain, "the frame"),
                names=[item_text(name) or "" for name in frame.columns],
            )
        if library == "polars" and hasattr(source, "collect"):
            source = source.collect()
        if hasattr(source, "read_all"):
            source = source.read_all()
        if hasattr(source, "__arrow_c_stream__"):
            return self._view(ArrowStream(source), "the frame")
        if isinstance(source, list) and source and all(isinstance(row, Mapping) for row in source):
            names = list(dict.fromkeys(name for row in source for name in row))
            rows = ([row.get(name) for name in names] for row in source)
            return replace(self.python_rows(rows, list(map(str, names)), "the list"), untyped=True)
        raise InputError(
            f"Cannot read a {type(source).__name__}. A source is a file path, a DuckDB relation, a "
            "pandas, Polars or Arrow table, or a list."
        )


@contextmanager
def reading(session: Session, options: TextOptions) -> Iterator[Reader]:
    with tempfile.TemporaryDirectory(prefix="gmine-") as folder:
        yield Reader(session, options, Path(folder))


@contextmanager
def blaming(table: Table) -> Iterator[None]:
    """Name the source in errors that come of reading it."""
    try:
        yield
    except _UNREADABLE as error:
        raise unreadable(table.title, error) from error


def unreadable(title: str, error: Exception) -> InputError:
    """DuckDB's account of the cause, without its advice on options that are not ours."""
    lines = str(error).partition("Possible ")[0].partition("\n\nLINE")[0].split("\n")
    cause = " ".join(line.strip() for line in lines if line.strip())
    return InputError(f"Cannot read {title}: {cause.removeprefix('Invalid Input Error: ')}")


def paths_of(source: object) -> list[Path] | None:
    """The files that a source names: paths, folders of Parquet files, or patterns."""
    given = list(source) if isinstance(source, list | tuple) and source else [source]
    if not all(isinstance(each, str | os.PathLike) for each in given):
        return None
    paths: list[Path] = []
    for each in given:
        path = Path(each).expanduser()
        if path.is_dir():
            found = sorted(file for file in path.rglob("*.parquet") if file.is_file())
        else:
            found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
        if not found:
            hint = " A list of baskets holds a list for each basket." * (len(given) > 1)
            raise InputError(
                f"There is no {'Parquet file in' if path.is_dir() else 'file'} {path}.{hint}"
            )
        paths += found
    return paths


def is_plain_python(source: object) -> bool:
    """Whether a source is a collection of collections, and not files or a table."""
    library = type(source).__module__.partition(".")[0]
    if library == "pandas":
        return not hasattr(source, "columns")
    if library in ("polars", "pyarrow") or isinstance(
        source, duckdb.DuckDBPyRelation | str | bytes
    ):
        return False
    if isinstance(source, list | tuple) and source:
        return not all(isinstance(each, str | os.PathLike | Mapping) for each in source)
    return isinstance(source, Iterable)


def _format_of(path: Path) -> str:
    suffixes = [each for each in map(str.lower, path.suffixes) if each not in _COMPRESSED] or [""]
    if suffixes[-1] in (".xlsx", ".xls", ".ods", ".zip"):
        advice = "Unpack it first." if suffixes[-1] == ".zip" else "Save the sheet as CSV."
        raise InputError(f"Cannot read {suffixes[-1]} files such as {path}. {advice}")
    return _BY_SUFFIX.get(suffixes[-1], "csv")


def _plain(column: Any) -> Any:
    """A pandas column in a form that DuckDB reads without guessing its type from a sample."""
    if hasattr(column, "sparse"):
        column = column.sparse.to_dense()
    if column.dtype == object and set(map(type, column)) != {str}:
        return column.map(_cell).astype(object)
    return column


def _cell(value: object) -> object:
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return [item_text(each) for each in value] or [None]
    return item_text(value)
