"""What every call on a `Database` stands on: its session, its plan and its baskets."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

import duckdb

from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan
from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.store.database_files import close_file, open_file
from gmine_sql.store.duckdb_engine import DuckDbEngine
from gmine_sql.store.schema import dataset, ensure_schema, search_overlay_first
from gmine_sql.store.session import Session

if TYPE_CHECKING:
    from gmine_sql.spark.baskets import SparkBaskets

IF_EXISTS = ("fail", "replace", "append")


class Connected:
    """An open connection, and one schema in it."""

    def __init__(
        self,
        database: str | os.PathLike[str] | duckdb.DuckDBPyConnection,
        schema: str,
        read_only: bool,
        spark: Any,
    ) -> None:
        self._plan = Plan()
        """How runs count, before their own options are added. Tests set another."""
        self._spark: SparkBaskets | None = None
        if spark is not None:
            from gmine_sql.spark import baskets

            self._spark = baskets.SparkBaskets(spark)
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
        """Close the file. A caller's connection stays open."""
        if self._owned and not self._session.turn.forked:  # A fork must not write to the file.
            with self._session.turn:
                self._session.closed = True
                close_file(self._session.connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Store all loads and runs of a `with` block together, or none of them."""
        with self._operation(write=True):
            yield

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """Any SQL, as a relation."""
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
            raise DatabaseError("No transactions are loaded. Call load_transactions first.")
        if data.held_in == "spark":
            with self._spark_baskets().engine(session, where) as engine:
                yield engine
        else:
            yield DuckDbEngine(session, where)

    def _spark_baskets(self) -> "SparkBaskets":
        if self._spark is None:
            raise OptionError("This needs the SparkSession: connect(..., spark=spark).")
        return self._spark


def is_spark_frame(source: object) -> bool:
    return any(each.__module__.startswith("pyspark.") for each in type(source).__mro__)
