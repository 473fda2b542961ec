"""Chooses, subtree by subtree, between the SQL counter and the memory counter."""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

import numpy as np

from gmine_sql.count.batch import Batch, Counter, Screened, TreeCounter, pieces
from gmine_sql.count.engine import Engine
from gmine_sql.count.handover import Handover
from gmine_sql.count.means import Means
from gmine_sql.count.recorded import BatchRecord, Record, Recorded
from gmine_sql.count.sql import SqlCounter
from gmine_sql.count.streamed import StreamedCounter
from gmine_sql.count.table import SupportTable
from gmine_sql.kernels import jit
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.threads import Threads
from gmine_sql.model.swaps import Swapped, Swaps
from gmine_sql.store.catalog import Survey

WORDS_WORTH_A_LOOKUP = 4096
"""With bitmaps this long, looking a g-itemset up costs much less than counting it twice."""
BASKETS_PER_BYTE = 7.5
"""Of a bitmap, in which some bits are padding."""
BYTES_PER_WAITING_COUNT = 4096
"""A count may become a node, and a batch's nodes may wait on every level of the tree."""
LEAST_STREAMED = 2048
"""With fewer baskets in memory at a time, SQL is faster."""
STREAMED_SECONDS_PER_WORD = 1.5e-10
SQL_SECONDS_PER_WORD = 4e-9
SQL_SECONDS_PER_LIFTED_ROW = 1.2e-7
"""Of a whole run in SQL at a high threshold: making the blocks, and a dozen queries on them."""
HANDOVER_SECONDS_PER_LIFTED_ROW = 1e-8
SUBTREE_OVER_ROOT = 4
"""About how many times the time of its root's batch a subtree takes."""


class Counting:
    """The counter of a whole run. It counts in SQL until a handover fits and repays itself."""

    def __init__(
        self, engine: Engine, survey: Survey, means: Means, record: Record = lambda _: None
    ) -> None:
        self._engine, self._survey, self._means, self._record = engine, survey, means, record
        self.table = SupportTable(survey.taxonomy, engine.baskets, means.for_known_counts)
        self.threads = Threads(means.threads)
        self._memory: Recorded | None = None
        self._words = engine.baskets // 64 + 1
        self._lifted_rows = int(survey.bounds.sum())
        self._fitting = int(means.for_bitmaps * BASKETS_PER_BYTE / survey.taxonomy.size)
        self._repays(self._lifted_rows * SQL_SECONDS_PER_LIFTED_ROW)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.threads.shutdown(wait=failure is None, cancel_futures=True)

    @cached_property
    def item_counts(self) -> Ints:
        """By g-item, with the number of baskets at 0."""
        return self.supports(np.arange(self._survey.taxonomy.size, dtype=np.int32)[:, None])

    @property
    def capacity(self) -> int:
        walkers = self.threads.count if self.concurrent else 1
        affordable = max(self._means.memory_budget // (BYTES_PER_WAITING_COUNT * walkers), 1 << 14)
        return min(self._whole.capacity, affordable)

    @property
    def concurrent(self) -> bool:
        return self._memory is not None and self._words < WORDS_WORTH_A_LOOKUP

    def count(self, batch: Batch) -> Ints:
        if self._memory and self.concurrent:
            return self._memory.count(batch)
        return self.table.count(batch, self._count_new)

    def screen(self, batch: Batch, floor: Ints) -> Screened | None:
        return self._counter_for(batch).screen(batch, floor)

    def supports(self, sets: Sets) -> Ints:
        """The count of each set, from the table where it is known."""
        return self.table.supports(sets, self._count_new)

    def swapped(self, sets: Sets, swaps: Swaps, where: Mask | None = None) -> Swapped:
        """The count of each set after each swap of each member, or of those in chosen places."""
        chosen = sets if where is None else sets * where
        return self.table.swapped(sets, swaps, chosen, self._count_new)

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        """Where not all baskets fit, hand over those that hold a head's rarest g-item."""
        if self._engine.baskets <= self._fitting or not self._repays(0):
            return
        counts, lifts, taxonomy = self.item_counts, self._survey.lifts, self._survey.taxonomy
        rarest = batch.rarest(counts)
        items = np.unique(rarest[counts[rarest] <= self._fitting])
        scan = self._lifted_rows * HANDOVER_SECONDS_PER_LIFTED_ROW + self._engine.seconds_per_query
        for lot in pieces(counts[items], self._fitting):
            rows = np.flatnonzero(np.isin(rarest, items[lot]))
            saved = SUBTREE_OVER_ROOT * self._seconds_on_all(batch.nodes(rows))
            if saved > scan or self._means.counting == "memory":
                under = taxonomy.at_or_below(np.isin(np.arange(taxonomy.size), items[lot]))
                gates = np.unique(lifts.keys()[under[lifts.values]])
                yield rows, self._load(int(counts[items[lot]].sum()), gates.astype(np.int32))

    def _repays(self, seconds: float) -> bool:
        counting = self._means.counting
        return counting == "memory" or (counting == "auto" and jit.repays(seconds))

    def _seconds_on_all(self, batch: Batch) -> float:
        """What a batch takes on the counter of all baskets, before any handover."""
        bitmaps = int(batch.sizes.sum()) + self._survey.taxonomy.size  # Counted, and scanned.
        per_word = STREAMED_SECONDS_PER_WORD if self._streams else SQL_SECONDS_PER_WORD
        return bitmaps * (self._words + 50) * per_word + self._engine.seconds_per_query

    @property
    def _streams(self) -> bool:
        """Whether baskets that do not fit should pass through memory, rather than stay in SQL."""
        too_many = LEAST_STREAMED <= self._fitting < self._engine.baskets
        return too_many and self._engine.is_local and self._repays(0)

    @property
    def _whole(self) -> Recorded:
        """The counter of all baskets."""
        return self._memory or (self._streamed if self._streams else self._sql)

    def _counter_for(self, batch: Batch) -> Recorded:
        """Hands all baskets over once they fit and a batch repays that."""
        fits = not self._memory and self._engine.baskets <= self._fitting
        if fits and self._repays(self._seconds_on_all(batch)):
            self._memory = self._load(self._engine.baskets, None)
        return self._whole

    def _count_new(self, batch: Batch) -> Ints:
        counter, started = self._counter_for(batch), time.perf_counter()
        counts = counter.count(batch)
        jit.spend(time.perf_counter() - started)
        return counts

    @cached_property
    def _sql(self) -> Recorded:
        counter = SqlCounter(self._engine, self._survey.lifts, self._survey.taxonomy.closures)
        return Recorded(counter, self._means.batch_size, self._record)

    @cached_property
    def _streamed(self) -> Recorded:
        slabs = Handover(self._engine, self._means.for_rows)
        counter = StreamedCounter(
            slabs, self._fitting, lambda part: self._in_memory([part], len(part.starts) - 1)
        )
        return Recorded(counter, self._means.batch_size, self._record)

    def _load(self, baskets: int, gates: Items | None) -> Recorded:
        slabs, started = Handover(self._engine, self._means.for_rows, gates), time.perf_counter()
        counter = self._in_memory(slabs, baskets)
        self._record(BatchRecord("memory", 1, 0, time.perf_counter() - started, slabs.query))
        return Recorded(counter, self._means.batch_size, self._record)

    def _in_memory(self, slabs: Iterable[Ragged], baskets: int) -> Counter:
        from gmine_sql.count.memory import MemoryCounter  # Loads the compiler.

        lifts, parents = self._survey.lifts, self._survey.taxonomy.parents
        return MemoryCounter(slabs, baskets, lifts, parents, self._means.for_bitmaps, self.threads)
