"""Opens, and first creates, a database file, or finds the connection that a caller means."""

import os
import re
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

import duckdb

from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.messages import Message
from gmine_sql.store.templates import literal
from gmine_sql.store.turns import FORKED

STORAGE_VERSION = "v1.5.0"
"""The oldest DuckDB that opens the files made here."""

_NOT_A_FILE = re.compile(
    r"[a-z][a-z0-9+]+:/|(md|motherduck|ducklake|duckdb|iceberg|quack|sqlite|postgres(ql)?|mysql):",
    re.IGNORECASE,
)
_writers: weakref.WeakKeyDictionary[duckdb.DuckDBPyConnection, tuple[Path, int]]
_writers = weakref.WeakKeyDictionary()
"""The file that each connection opened here writes to, and the process that opened it."""


def callers_connection(database: object) -> duckdb.DuckDBPyConnection:
    """The connection itself, or the one to which a wrapper such as dbt's passes its calls."""
    connection = getattr(getattr(database, "extract_statements", None), "__self__", database)
    if not isinstance(connection, duckdb.DuckDBPyConnection):
        raise OptionError(
            Message("{database} must be a path or a DuckDB connection; got {got!r}.", got=database)
        )
    return connection


def open_file(database: str | os.PathLike[str], read_only: bool) -> duckdb.DuckDBPyConnection:
    """Open a local database file or `:memory:`. A missing file is created, unless `read_only`.

    Raises:
        DatabaseError: The path is no local DuckDB file, or another process has locked it.
    """
    if os.fspath(database).startswith(":memory:"):
        if read_only:
            raise DatabaseError(
                Message("An in-memory database starts empty, so it cannot be {read_only}.")
            )
        return quiet(duckdb.connect(os.fspath(database)))
    if prefix := _NOT_A_FILE.match(os.fspath(database)):  # The rest may hold a password.
        raise DatabaseError(
            Message(
                "connect opens local files only, and a name that starts with {prefix!r} is none. "
                "Mine in a local file: ATTACH the other database with db.sql, and pass its table "
                'to {load_transactions} as db.sql("FROM ..."). For a file of this name, start '
                'with "./".',
                prefix=prefix[0],
            )
        )
    path = Path(database).expanduser().absolute()
    if os.sep == "/" and ("\\" in str(path) or "?" in str(path.parent)):
        raise DatabaseError(
            f"Cannot open {path}: DuckDB misreads a backslash in a database's path, and a question "
            "mark in its folder. Choose another path."
        )
    try:
        if path.exists() and path.stat().st_size:
            _check_file(path)
        elif read_only:
            raise DatabaseError(f"There is no database at {path}.")
        else:
            _create(path)
        connection = quiet(duckdb.connect(path, read_only=read_only))
        if not read_only:
            _writers[connection] = (path.resolve(), os.getpid())
        return connection
    except (OSError, duckdb.Error) as error:
        if "lock" in str(error).replace(str(path), "").lower().replace("block", ""):
            raise DatabaseError(
                Message(
                    "{path} is locked by another process. DuckDB allows one writer, or several "
                    "readers with {read_only=True}. {cause}",
                    path=path,
                    cause=error,
                )
            ) from error
        raise DatabaseError(f"Cannot open {path}: {error}") from error


def close_file(connection: duckdb.DuckDBPyConnection) -> None:
    """Close a connection that `open_file` made."""
    _writers.pop(connection, None)
    connection.close()


def _check_file(path: Path) -> None:
    """Refuse a file that DuckDB would open, but in which it would not keep what is written."""
    resolved = path.resolve()
    if any(file == resolved and process != os.getpid() for file, process in _writers.values()):
        raise DatabaseError(FORKED)
    if _header(path)[8:] != b"DUCK":
        raise DatabaseError(f"{path} is not a DuckDB database. It was left as it is.")


def _header(path: Path) -> bytes:
    """A file's first bytes, read through a handle that the process already has, if there is one.

    Closing any handle on a file takes away all of the process's POSIX locks on it, DuckDB's too.
    """
    wanted = path.stat()
    for handle in Path("/dev/fd").glob("*"):
        with suppress(OSError):  # It was closed since, or is not open for reading.
            if os.path.samestat(os.fstat(int(handle.name)), wanted):
                return os.pread(int(handle.name), 12, 0)
    with path.open("rb") as file:
        return file.read(12)


def _create(path: Path) -> None:
    """Made on the side, since a storage version on `connect` would bar other connections."""
    if not path.parent.is_dir():
        raise DatabaseError(f"Cannot create {path}: there is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".gmine-") as folder:
        fresh = Path(folder, "fresh.duckdb")
        with duckdb.connect() as maker:
            maker.execute(f"ATTACH {literal(str(fresh))} (STORAGE_VERSION '{STORAGE_VERSION}')")
        with suppress(OSError):
            os.link(fresh, path)  # Unlike a rename, this never replaces what another process made.
        if not path.exists() or not path.stat().st_size:
            fresh.replace(path)


def quiet(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """Turn off DuckDB's own progress bar."""
    # In a notebook without ipywidgets the bar is off already, and DuckDB refuses to set it.
    with suppress(duckdb.InvalidInputException):
        connection.execute("SET enable_progress_bar = false")
    return connection
