"""`connect`, and the `Database` that it returns."""

from __future__ import annotations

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
from gmine_sql.declarations import checked
from gmine_sql.holder_choice import BasketHolders
from gmine_sql.option_kinds import (
    FileName,
    GivenName,
)
from gmine_sql.store.database_files import callers_connection

_connecting = threading.Lock()


@checked
def connect(
    database: FileName | duckdb.DuckDBPyConnection = ":memory:",
    *,
    schema: GivenName = "gmine",
    read_only: bool = False,
    spark: Any = None,
) -> Database:
    """Open a DuckDB file, or join an open connection, which stays the caller's.

    A file is made if it does not exist. In its place, `database` may be an open connection or the
    `session` of a dbt-duckdb model.

    Args:
        database: The DuckDB file that holds the baskets and the runs.
        schema: The schema that holds one data set and its runs.
        read_only: Whether to only read, so that other processes can read the file too.
        spark: A `SparkSession`, with which the baskets of a Spark DataFrame stay in Spark.

    Returns:
        The database. A `with` block closes it. Threads that share it take turns.

    Raises:
        DatabaseError: The file is locked or is no DuckDB database, or the name is a remote one such
            as `md:shop`. Any use of the result in a forked process is this error too.
        OptionError: An argument is of the wrong kind.

    Example:
        >>> import gmine_sql
        >>> with gmine_sql.connect() as db:
        ...     print(db.load_transactions([["tea", "jam"], ["tea"]]).baskets)
        2
    """
    if not isinstance(database, str | os.PathLike):
        database = callers_connection(database)
    with _connecting:
        return Database(database, schema, read_only, BasketHolders(spark))


class Database(
    BasketCalls, CorrectionCalls, TaxonomyCalls, RunCalls, CountCalls, AffinityCalls, ScoreCalls
):
    """One data set, and the runs mined from it. `connect` makes one.

    Load it with `load_transactions` and `load_taxonomy`. Then `mine` it, or ask it directly with
    `affinities`, `score`, `compare`, `count` and `profile`.

    Example:
        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
        >>> db.count(["tea", "jam"])
        2
    """
