"""Opens, and first creates, a database file."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import duckdb

from gmine_sql.errors import DatabaseError
from gmine_sql.store.templates import literal

STORAGE_VERSION = "v1.5.0"
"""The oldest DuckDB that opens the files made here."""


def open_file(database: str | os.PathLike[str], read_only: bool) -> duckdb.DuckDBPyConnection:
    if os.fspath(database).startswith(":memory:"):
        if read_only:
            raise DatabaseError("An in-memory database starts empty, so it cannot be read_only.")
        return _quiet(duckdb.connect(os.fspath(database)))
    path = Path(database).expanduser().absolute()
    if os.sep == "/" and ("\\" in str(path) or "?" in str(path.parent)):
        raise DatabaseError(
            f"Cannot open {path}: DuckDB misreads a backslash in a database's path, and a question "
            "mark in its folder. Choose another path."
        )
    try:
        if path.exists() and path.stat().st_size:
            with path.open("rb") as file:
                if file.read(12)[8:] != b"DUCK":
                    raise DatabaseError(f"{path} is not a DuckDB database. It was left as it is.")
        elif read_only:
            raise DatabaseError(f"There is no database at {path}.")
        else:
            _create(path)
        return _quiet(duckdb.connect(path, read_only=read_only))
    except (OSError, duckdb.Error) as error:
        if "lock" in str(error).replace(str(path), "").lower().replace("block", ""):
            raise DatabaseError(
                f"{path} is locked by another process. DuckDB allows one writer, or several "
                f"readers with read_only=True. {error}"
            ) from error
        raise DatabaseError(f"Cannot open {path}: {error}") from error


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


def _quiet(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    connection.execute("SET enable_progress_bar = false")
    return connection
