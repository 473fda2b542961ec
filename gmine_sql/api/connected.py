"""What every call on a `Database` stands on: its session, its plan and its baskets."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import duckdb

from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan
from gmine_sql.errors import DatabaseError
from gmine_sql.holder_choice import BasketHolders
from gmine_sql.messages import Message
from gmine_sql.store.database_files import close_file, open_file
from gmine_sql.store.schema import dataset, ensure_schema, search_overlay_first
from gmine_sql.store.session import Session


class Connected:
    """An open connection, and one schema in it."""

    def __init__(
        self,
        database: str | os.PathLike[str] | duckdb.DuckDBPyConnection,
        schema: str,
        read_only: bool,
        holders: BasketHolders,
    ) -> None:
        self._plan = Plan()
        """How runs count, before their own options are added. Tests set another."""
        self._holders = holders
        self._owned = not isinstance(database, duckdb.DuckDBPyConnection)
        connection = (
            database
            if isinstance(database, duckdb.DuckDBPyConnection)
            else open_file(database, read_only)
        )
        self._session = Session(connection, schema, read_only)
        try:
            with self._session.operation(write=False):
                ensure_schema(self._session)
                if self._owned:
                    search_overlay_first(self._session)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file. A caller's connection stays open, and closing twice does no harm.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> db.close()
        """
        if self._owned and not self._session.turn.forked:  # A fork must not write to the file.
            with self._session.turn:
                self._session.closed = True
                close_file(self._session.connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Store all loads and runs of a `with` block together, or none of them.

        Returns:
            A context manager. An error that leaves its block undoes what the block did.

        Raises:
            DatabaseError: The database is closed or read-only.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> with db.transaction():
            ...     _ = db.load_transactions([["tea"], ["coffee"]])
            ...     _ = db.load_taxonomy([("tea", "drink"), ("coffee", "drink")])
            >>> db.count("drink")
            2
        """
        with self._operation(write=True):
            yield

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """Run any SQL on the database.

        Args:
            query: SQL in DuckDB's dialect. Results are in views such as `gmine.runs`,
                `gmine.itemsets`, `gmine.rules` and `gmine.findings`.

        Returns:
            A DuckDB relation.

        Raises:
            DatabaseError: The database is closed, or DuckDB refuses the query.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> db.sql("SELECT items, count FROM gmine.itemsets").fetchall()
            [(['jam', 'tea'], 2)]
        """
        return self._session.relation(query)

    @contextmanager
    def _operation(self, *, write: bool) -> Iterator[Session]:
        with self._session.operation(write=write):
            if not self._owned:  # The caller may have rolled the schema back.
                ensure_schema(self._session)
            yield self._session

    @contextmanager
    def _engine(self, where: str | None) -> Iterator[Engine]:
        session, data = self._session, dataset(self._session)
        if not data.baskets:
            raise DatabaseError(
                Message("No transactions are loaded. Call {load_transactions} first.")
            )
        with self._holders.named(data.held_in).engine(session, where) as engine:
            yield engine
