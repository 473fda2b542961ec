"""Chooses, subtree by subtree, between the SQL counter and the memory counter."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, Counter, TreeCounter, pieces
from gmine_sql.count.engine import Engine
from gmine_sql.count.handover import Handover
from gmine_sql.count.sql import SqlCounter
from gmine_sql.count.table import SupportTable
from gmine_sql.kernels import jit
from gmine_sql.kernels.arrays import Ints, Ragged, Sets
from gmine_sql.kernels.threads import Threads, in_order

WORDS_WORTH_A_LOOKUP = 4096
"""With bitmaps this long, looking a g-itemset up costs much less than counting it twice."""
SQL_SECONDS_PER_WORD = 4e-9
SQL_SECONDS_PER_LIFTED_ROW = 2e-8
HANDOVER_SECONDS_PER_LIFTED_ROW = 1e-8
SUBTREE_OVER_ROOT = 2
"""About how many times the counts of its root a subtree takes."""


class BatchRecord(NamedTuple):
    """A row of the `batches` table."""

    counted_in: str
    nodes: int
    counts: int
    seconds: float
    sql: str | None


@dataclass(frozen=True)
class Plan:
    """What there is to count, and with what means."""

    engine: Engine
    lifts: Ragged
    """For each sold item's id, the g-items that a basket with that item supports."""
    bounds: Ints
    """For each g-item, an upper bound on its count."""
    counting: str
    batch_size: int | None
    budget: int
    threads: Threads
    record: Callable[[BatchRecord], None]


class _Recorded:
    """A counter that keeps to the batch size, and records every batch."""

    concurrent = False

    def __init__(self, counter: Counter, plan: Plan) -> None:
        self._counter, self._plan = counter, plan
        self.capacity = counter.capacity

    def count(self, batch: Batch) -> Ints:
        answers = [np.zeros(0, np.int64)]
        for rows in pieces(batch.sizes, self.capacity, self._plan.batch_size):
            started = time.perf_counter()
            answers.append(self._counter.count(batch.nodes(rows)))
            seconds = time.perf_counter() - started
            query = self._counter.query if isinstance(self._counter, SqlCounter) else None
            place = "sql" if query else "memory"
            in_order(self._plan.record)(
                BatchRecord(place, rows.stop - rows.start, len(answers[-1]), seconds, query)
            )
        return answers[-1] if len(answers) <= 2 else np.concatenate(answers)

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        yield from ()


class Counting:
    """The counter of a whole run. It counts in SQL until a handover fits and repays itself."""

    def __init__(self, plan: Plan, table: SupportTable) -> None:
        self._plan, self.table, self.threads = plan, table, plan.threads
        self._memory: _Recorded | None = None
        self._words = plan.engine.baskets // 64 + 1
        self._bitmap_budget = plan.budget - plan.budget // 8  # The rest is for a slab of rows.
        self._fitting = self._bitmap_budget * 31 // (4 * len(plan.bounds))
        self._lifted_rows = int(plan.bounds.sum())
        self._repays(self._lifted_rows * SQL_SECONDS_PER_LIFTED_ROW)
        singles = np.arange(1, len(plan.bounds), dtype=np.int32)[:, None]
        self.item_counts = np.append(plan.engine.baskets, self.supports(singles))

    @property
    def capacity(self) -> int:
        return (self._memory or self._sql).capacity

    @property
    def concurrent(self) -> bool:
        return self._memory is not None and self._words < WORDS_WORTH_A_LOOKUP

    def count(self, batch: Batch) -> Ints:
        if self._memory and self.concurrent:
            return self._memory.count(batch)
        return self.table.count(batch, self._count_new)

    def supports(self, sets: Sets) -> Ints:
        """The count of each set, from the table where it is known."""
        return self.table.supports(sets, self._count_new)

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        """Where not all baskets fit, hand over those that hold a head's rarest g-item."""
        plan, heads, counts = self._plan, batch.heads, self.item_counts
        if plan.engine.baskets <= self._fitting or not self._repays(0):
            return
        rarest = heads[np.arange(len(heads)), counts[heads].argmin(axis=1)]
        items = np.unique(rarest[counts[rarest] <= self._fitting])
        scan = (
            self._lifted_rows * HANDOVER_SECONDS_PER_LIFTED_ROW + 4 * plan.engine.seconds_per_query
        )
        for lot in pieces(counts[items], self._fitting):
            rows = np.flatnonzero(np.isin(rarest, items[lot]))
            if (
                plan.counting == "memory"
                or SUBTREE_OVER_ROOT * self._in_sql(batch.nodes(rows)) > scan
            ):
                gates = np.unique(plan.lifts.keys()[np.isin(plan.lifts.values, items[lot])])
                yield rows, self._load(int(counts[items[lot]].sum()), gates.astype(np.int32))

    def _repays(self, seconds: float) -> bool:
        counting = self._plan.counting
        return counting == "memory" or (counting == "auto" and jit.repays(seconds))

    def _in_sql(self, batch: Batch) -> float:
        """About how many seconds a batch takes in SQL."""
        return int(batch.sizes.sum()) * (self._words + 50) * SQL_SECONDS_PER_WORD

    def _count_new(self, batch: Batch) -> Ints:
        engine = self._plan.engine
        fits = not self._memory and engine.baskets <= self._fitting
        if fits and self._repays(self._in_sql(batch) + engine.seconds_per_query):
            self._memory = self._load(engine.baskets, None)
        if self._memory:
            return self._memory.count(batch)
        started = time.perf_counter()
        counts = self._sql.count(batch)
        jit.spend(time.perf_counter() - started)
        return counts

    @cached_property
    def _sql(self) -> _Recorded:
        lifts = self._plan.lifts
        self._plan.engine.send(
            "lifts", {"item_id": lifts.keys().astype(np.int32), "item": lifts.values}
        )
        counter = SqlCounter(self._plan.engine, len(self._plan.bounds))
        return _Recorded(counter, self._plan)

    def _load(self, baskets: int, gates: np.typing.NDArray[np.int32] | None) -> _Recorded:
        from gmine_sql.count.memory import MemoryCounter  # Loads the compiler.

        plan, started = self._plan, time.perf_counter()
        rows = Handover(plan.engine, plan.budget - self._bitmap_budget, gates)
        counter = MemoryCounter(
            rows,
            baskets,
            plan.lifts,
            len(plan.bounds),
            self._bitmap_budget,
            plan.threads,
        )
        plan.record(BatchRecord("memory", 1, 0, time.perf_counter() - started, rows.query))
        return _Recorded(counter, plan)
