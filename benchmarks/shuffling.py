"""Data in which nothing is associated, and patterns planted in it."""

import duckdb
import numpy as np


def shuffled(connection, folder, seed):
    """The rows of a data set with their items dealt out again, as (basket_id, item).

    Baskets keep their sizes and items their counts. `connection` is a DuckDB connection.
    """
    rows = connection.read_parquet(str(folder / "baskets.parquet")).select("basket_id, item")
    table = rows.to_arrow_table()
    order = np.random.default_rng(seed).permutation(len(table))
    return connection.from_arrow(table.set_column(1, "item", table["item"].take(order)))


def shuffled_table(folder, seed):
    """The same as an Arrow table."""
    with duckdb.connect() as connection:
        return shuffled(connection, folder, seed).to_arrow_table()
