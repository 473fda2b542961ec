"""The baskets of a DataFrame, or one segment of them, as the counters' `Engine`.

A basket falls into a bucket by the hash of its key, and its number is the bucket's, shifted by 32
bits, plus its rank there. So a task that runs again gives every basket the same number.
"""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmine_sql.count.engine import ColumnArrays
from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.spark.kept import KeptColumns
from gmine_sql.spark.load import Load, check_unchanged
from gmine_sql.spark.workspace import Workspace
from gmine_sql.store.arrow import batches
from gmine_sql.store.catalog import Survey

BASKETS_PER_BUCKET = 1 << 14
BASKETS_PER_PARTITION = 1 << 20
WORDS_PER_TASK = 1 << 30
ENCODING_SECONDS_PER_ROW = 1.8e-6
"""What one core takes to bring a row of the source into the bitmaps."""


class SparkEngine:
    """The baskets that meet `where`, or all. `count.engine.Engine` describes each member."""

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

        source, self._kept = load.source, KeptColumns(load.source.kept_names)
        grouped = space.frame(source.grouped(space, source.rows(space), load.dictionary))
        numbered = space.query(
            "numbered",
            grouped=space.view("grouped", self._kept.with_chosen(grouped, where)),
            kept="".join(f", {alias}" for alias in self._kept.aliases),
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
            raise OptionError(
                Message("No basket meets {condition}.", condition=Option.set_to("where", where))
            )

    def check_again(self) -> None:
        """Spark computes anew whatever it has not cached, so the baskets may have changed."""
        if self._checked_segment() != self._segment:
            raise OptionError(
                Message(
                    "{condition} chose other baskets at the end of the run than at its "
                    "start. Give a condition that depends on neither chance nor the clock.",
                    condition=Option.set_to("where", self._where),
                )
            )

    def _checked_segment(self) -> list[int]:
        """The segment's size, range and checksum, provided that the rows are those loaded."""
        (row,) = self._space.query("check", numbered=self._numbered).collect()
        *segment, baskets, checksum = row
        check_unchanged((baskets, checksum) == (self._load.baskets, self._load.checksum))
        return list(segment)

    def table(self, name: str) -> str:
        return self._space.name(name)

    def set_g_items(self, survey: Survey) -> None:
        """The closure table is in DuckDB, so Spark gets what the survey read from it."""
        nearest_items, closures = survey.nearest_items, survey.taxonomy.closures
        self.send(
            "nearest_items",
            {"item_id": nearest_items.keys().astype(np.int32), "item": nearest_items.values},
        )
        items = closures.keys().astype(np.int32)
        self.send("lineage", {"item": items, "ancestor": closures.values})

    def kept_columns(self, names: Sequence[str], option: str) -> list[str]:
        self._kept.check(names, option)
        return list(names)

    def number_baskets(self, name: str, expressions: Sequence[str], option: str) -> int:
        space, keys = self._space, [f"key_{no}" for no in range(len(expressions))]
        chosen = space.query("chosen_with_kept", numbered=self._numbered)
        evaluated = space.view(f"{name}_keys", self._kept.keys(chosen, expressions, option))
        numbered = space.query(
            "key_numbers",
            evaluated=evaluated,
            keys=", ".join(keys),
            order=", ".join(f"{key} ASC NULLS LAST" for key in keys),
            all_null=" AND ".join(f"{key} IS NULL" for key in keys),
            same_keys=" AND ".join(f"evaluated.{key} <=> numbers.{key}" for key in keys),
        )
        table = space.view(name, numbered, cached=True)
        return int(space.query("key_range", table=table).collect()[0][0])

    def send(self, name: str, columns: ColumnArrays) -> None:
        self._space.send(name, import_module("pyarrow").table(dict(columns)))

    def keep(self, name: str, queries: list[str]) -> None:
        rows = self._space.frame(" UNION ALL ".join(f"({query})" for query in queries))
        self._space.view(name, rows.repartition(self._partitions), cached=True)

    def fetch(self, query: str) -> ColumnArrays:
        found = self._space.frame(query).toArrow()
        return {name: np.asarray(found[name]) for name in found.column_names}

    def stream(self, query: str) -> Iterator[list[NDArray[Any]]]:
        return batches(self._space.frame(query).toArrow())
