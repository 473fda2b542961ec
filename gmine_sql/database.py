"""`connect`, and the `Database` that it returns."""

import os
import threading
from typing import Any

import duckdb

from gmine_sql.api.affinity_calls import AffinityCalls
from gmine_sql.api.basket_calls import BasketCalls
from gmine_sql.api.correction_calls import CorrectionCalls
from gmine_sql.api.count_calls import CountCalls
from gmine_sql.api.run_calls import RunCalls
from gmine_sql.api.score_calls import ScoreCalls
from gmine_sql.api.taxonomy_calls import TaxonomyCalls
from gmine_sql.options import (
    some_text,
)
from gmine_sql.store.database_files import callers_connection

_connecting = threading.Lock()


def connect(
    database: str | os.PathLike[str] | duckdb.DuckDBPyConnection = ":memory:",
    *,
    schema: str = "gmine",
    read_only: bool = False,
    spark: Any = None,
) -> "Database":
    """Open a DuckDB file, or join an open connection, which stays the caller's.

    One schema holds one data set and its runs. With a `SparkSession` as `spark`, the transactions
    can stay in Spark. The `session` of a dbt-duckdb model counts as a connection. Threads that
    share the result take turns. A remote name, such as `md:shop`, raises a `DatabaseError`, and so
    does any use in a forked process.
    """
    if not isinstance(database, str | os.PathLike):
        database = callers_connection(database)
    with _connecting:
        return Database(database, some_text("schema", schema), read_only, spark)


class Database(
    BasketCalls, CorrectionCalls, TaxonomyCalls, RunCalls, CountCalls, AffinityCalls, ScoreCalls
):
    """One data set, and the runs mined from it."""
