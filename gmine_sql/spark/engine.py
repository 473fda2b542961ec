"""The baskets of a DataFrame, or one segment of them, as the counters' `Engine`.

A basket falls into a bucket by the hash of its key, and its number is the bucket's, shifted by 32
bits, plus its rank there. So a task that runs again gives every basket the same number.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmine_sql.count.engine import Columns
from gmine_sql.errors import OptionError
from gmine_sql.spark.load import Load, check_unchanged
from gmine_sql.spark.workspace import Frame, Workspace, cause_of
from gmine_sql.store.arrow import batches

BASKETS_PER_BUCKET = 1 << 14
BASKETS_PER_PARTITION = 1 << 20
WORDS_PER_TASK = 1 << 30
ENCODING_SECONDS_PER_ROW = 1.8e-6
"""What one core takes to bring a row of the source into the bitmaps."""


class SparkEngine:
    dialect = "spark"
    is_local = False
    lays_out_by_slab = False
    words_per_block = 16
    scans_per_query = 1
    seconds_per_query = 0.5

    def __init__(self, space: Workspace, load: Load, where: str | None) -> None:
        self._space, self._load = space, load
        self._buckets = -(-load.baskets // BASKETS_PER_BUCKET)
        self.items_per_basket = load.pairs / load.baskets
        cores = space.query("cores").collect()[0][0]
        self._partitions = cores * -(-load.baskets // (cores * BASKETS_PER_PARTITION))
        self.words_per_batch = self._partitions * WORDS_PER_TASK

        source = load.source
        grouped = space.frame(source.grouped(space, source.rows(space), load.dictionary))
        numbered = space.query(
            "numbered",
            grouped=space.view("grouped", _with_chosen(grouped, source.kept_names, where)),
            buckets=self._buckets,
            partitions=self._partitions,
            **source.parts,
        )
        self._numbered = space.view("numbered", numbered, cached=True)
        if not space.caches:
            self.seconds_per_query += load.pairs * ENCODING_SECONDS_PER_ROW / cores
        space.view("baskets", space.query("chosen", numbered=self._numbered))
        self._where, self._segment = where, self._checked_segment()
        self.baskets, self.first_basket, self.last_basket, _ = self._segment
        if not self.baskets:
            raise OptionError(f"No basket meets where={where!r}.")

    def check_again(self) -> None:
        """Spark computes anew whatever it has not cached, so the baskets may have changed."""
        if self._checked_segment() != self._segment:
            raise OptionError(
                f"where={self._where!r} chose other baskets at the end of the run than at its "
                "start. Give a condition that depends on neither chance nor the clock."
            )

    def _checked_segment(self) -> list[int]:
        """The segment's size, range and checksum, provided that the rows are those loaded."""
        (row,) = self._space.query("check", numbered=self._numbered).collect()
        *segment, baskets, checksum = row
        check_unchanged((baskets, checksum) == (self._load.baskets, self._load.checksum))
        return list(segment)

    def table(self, name: str) -> str:
        return self._space.name(name)

    def send(self, name: str, columns: Columns) -> None:
        self._space.send(name, import_module("pyarrow").table(dict(columns)))

    def keep(self, name: str, queries: list[str]) -> None:
        rows = self._space.frame(" UNION ALL ".join(queries))
        self._space.view(name, rows.repartition(self._partitions), cached=True)

    def fetch(self, query: str) -> Columns:
        found = self._space.frame(query).toArrow()
        return {name: np.asarray(found[name]) for name in found.column_names}

    def stream(self, query: str) -> Iterator[list[NDArray[Any]]]:
        return batches(self._space.frame(query).toArrow())


def _with_chosen(grouped: Frame, kept: list[str], where: str | None) -> Frame:
    """Add the column `chosen`: whether a basket meets a condition on its kept columns."""
    from pyspark.errors import AnalysisException

    if where is None:
        return grouped.selectExpr("*", "true AS chosen")
    cells = ["struct(*)", *(f"a{i}" for i in range(len(kept)))]
    attributes = grouped.selectExpr(*cells).toDF("_gmine", *kept)
    try:
        _ = attributes.where(where).schema  # Proves that it is one condition, and a valid one.
    except AnalysisException as error:
        columns = (
            f"The kept columns are {kept}." if kept else "No column was kept: load with keep=."
        )
        raise OptionError(
            f"where={where!r} cannot be evaluated by Spark. {columns} {cause_of(error)}"
        ) from error
    return attributes.selectExpr("_gmine.*", f"if((\n{where}\n), true, false) AS chosen")
