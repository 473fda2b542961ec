"""The SQL counter with a pair screen: one self-join of the baskets lists the frequent pairs."""

import numpy as np

from gmine_sql.count.batch import Batch, Screened
from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.layout import Layout
from gmine_sql.count.pair_screen import KnownPairs, Partners
from gmine_sql.count.plan import Plan
from gmine_sql.count.sql_counter import SqlCounter
from gmine_sql.kernels.arrays import Ints, Items, spread
from gmine_sql.store.catalog import Survey
from gmine_sql.store.templates import template

MOST_ROWS = 2**31 - 1
"""The highest LIMIT that Spark takes."""


class JoiningSqlCounter(SqlCounter):
    """Lists the frequent pairs of those g-items for which that is cheaper than counting each."""

    def __init__(
        self, engine: Engine, layout: Layout, survey: Survey, likely_counts: Ints, plan: Plan
    ) -> None:
        super().__init__(engine, layout, survey)
        taxonomy = survey.taxonomy
        self._pairs = KnownPairs(taxonomy.size, plan.bytes_for_bitmaps // 2)
        self._likely_counts, self._is_plain = likely_counts.copy(), survey.is_plain
        costs, rows = plan.costs, int(likely_counts.sum())
        self._likely_counts[0] = engine.baskets + 1
        share = 1 if taxonomy.is_flat else costs.counted_share
        self._seconds_per_pair = (engine.baskets / 64 + 50) * costs.sql_per_word * share
        self._join_seconds = likely_counts * (2 * rows / engine.baskets * costs.sql_per_joined_pair)
        self._scan_seconds = rows * costs.sql_per_extended_row + engine.seconds_per_query

    def count(self, batch: Batch) -> Ints:
        if not len(self._pairs):
            return super().count(batch)
        counts, members = np.zeros(batch.answer[-1], np.int64), batch.rarest(self._likely_counts)
        left = np.sort(self._pairs.look_up(batch, np.argsort(members), members, counts))
        places = spread(batch.answer[left], batch.answer[left + 1])[1]
        if len(places):
            counts[places] = super().count(batch.nodes(left))
        return counts

    def screen(self, batch: Batch, thresholds: Ints) -> Screened | None:
        members = batch.rarest(self._likely_counts)
        saved = self._pairs.missing(members, thresholds, batch.sizes) * self._seconds_per_pair
        saved -= self._join_seconds
        if saved[saved > 0].sum() > self._scan_seconds:
            wanted = np.flatnonzero(saved > 0).astype(np.int32)
            self._pairs.add(wanted, int(thresholds.min()), self._partners)
        return self._pairs.screen(batch, members, thresholds)

    def _partners(self, members: Items, min_count: int, most_pairs: int) -> Partners | None:
        """The g-items that reach `min_count` with each member, or None if there are too many.

        The query gives each pair once, with the g-item of the lower `place` first.
        """
        place = np.arange(len(self._likely_counts), dtype=np.int32)
        place[members] -= len(place)
        self._engine.send("heads", {"item": np.arange(len(place), dtype=np.int32), "place": place})
        tables = ("baskets", "nearest_items", "lineage", "heads")
        query = template("count/counter.frequent_pairs").format(
            min_count=min_count,
            most_rows=min(most_pairs // 2 + 1, MOST_ROWS),
            distinct="" if self._is_plain else "DISTINCT",
            **{name: self._engine.table(name) for name in tables},
        )
        self.query = rendered(query, self._engine.dialect)
        found = self._engine.fetch(self.query)
        one, other, counts = found["one_place"], found["other_place"], found["baskets"]
        if len(counts) > min(most_pairs // 2, MOST_ROWS - 1):
            self._scan_seconds = np.inf
            return None
        is_mirrored = (other < 0) & (one != other)
        keys = np.append(one, other[is_mirrored]) % len(place)
        partners = np.append(other, one[is_mirrored]) % len(place)
        order = np.argsort(keys.astype(np.int64) << 32 | partners)
        return Partners(
            np.bincount(keys, minlength=len(place))[members],
            partners[order].astype(np.int32),
            np.append(counts, counts[is_mirrored])[order].astype(np.int32),
        )
