"""The peers, on integer-coded baskets that DuckDB extends by their ancestors.

An ancestor may stand twice in a basket: PyFIM merges repeats faster than DuckDB removes them.
"""

from itertools import pairwise
from typing import NamedTuple

import duckdb
import fim
import numpy as np

CODES = """
CREATE TABLE codes AS
SELECT item, (row_number() OVER ())::INTEGER - 1 AS code
FROM (SELECT item FROM baskets UNION SELECT parent FROM edges WHERE parent IS NOT NULL)
"""
LINEAGE = """
CREATE TABLE IF NOT EXISTS lineage AS
WITH RECURSIVE links AS MATERIALIZED (
    SELECT below.code AS child, above.code AS parent
    FROM edges JOIN codes AS below ON below.item = child JOIN codes AS above ON above.item = parent
),
closure(code, ancestor) AS (
    SELECT code, code FROM codes
    UNION SELECT code, parent FROM closure JOIN links ON child = ancestor
)
SELECT item, ancestor FROM closure JOIN codes USING (code)
"""
EXTENDED = """
CREATE TABLE extended AS
SELECT list(ancestor) AS codes FROM baskets JOIN lineage USING (item) GROUP BY basket_id
"""
FLAT = """
CREATE TABLE extended AS
SELECT list(code) AS codes FROM baskets JOIN codes USING (item) GROUP BY basket_id
"""


class Extended(NamedTuple):
    baskets: list[list[int]]
    connection: duckdb.DuckDBPyConnection

    def names(self):
        return dict(self.connection.execute("SELECT code, trim(item) FROM codes").fetchall())

    def codes_of(self):
        """For each name, its code and those of its ancestors."""
        return dict(
            self.connection.execute(
                f"{LINEAGE}; SELECT trim(item), list(ancestor) FROM lineage GROUP BY 1"
            ).fetchall()
        )


def extend(folder):
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    connection.read_parquet(str(folder / "baskets.parquet")).create_view("baskets")
    if (folder / "taxonomy.parquet").exists():
        connection.read_parquet(str(folder / "taxonomy.parquet")).create_view("edges")
        connection.execute(f"{CODES}; {LINEAGE}; {EXTENDED}")
    else:
        connection.execute("CREATE TABLE edges (child VARCHAR, parent VARCHAR)")
        connection.execute(f"{CODES}; {FLAT}")
    # Slicing one flat list is several times faster than fetching a list for each basket.
    codes = connection.execute("SELECT unnest(codes) AS code FROM extended").fetchnumpy()["code"]
    sizes = connection.execute("SELECT len(codes) AS size FROM extended").fetchnumpy()["size"]
    flat = np.arange(codes.max() + 1).astype(object)[codes].tolist()
    bounds = np.append(0, np.cumsum(sizes)).tolist()
    return Extended([flat[start:stop] for start, stop in pairwise(bounds)], connection)


def pyfim(extended, miner, min_count, target):
    """[(codes, count)] from `fpgrowth` or `eclat`."""
    return getattr(fim, miner)(extended.baskets, target=target, supp=-min_count)
