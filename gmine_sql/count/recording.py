"""Keeps a counter to the batch size, and records its batches."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import COUNTS_PER_NODE, Batch, Counter, Screened, TreeCounter, pieces
from gmine_sql.count.sql_counter import SqlCounter
from gmine_sql.kernels.arrays import Ints
from gmine_sql.kernels.threads import in_order


class BatchRecord(NamedTuple):
    """A row of the `batches` table."""

    counted_in: str
    nodes: int
    counts: int
    seconds: float
    sql: str | None


Record = Callable[[BatchRecord], None]


class RecordingCounter:
    concurrent = False

    def __init__(self, counter: Counter, batch_size: int | None, record: Record) -> None:
        self._counter, self._record, self.capacity = counter, in_order(record), counter.capacity
        self._most = min(batch_size or self.capacity, self.capacity // COUNTS_PER_NODE + 1)

    def count(self, batch: Batch) -> Ints:
        if not len(batch):
            return np.zeros(0, np.int64)
        if len(batch) <= self._most and batch.answer[-1] <= self.capacity:
            return self._count(batch)
        lots = pieces(batch.sizes, self.capacity, self._most)
        return np.concatenate([self._count(batch.nodes(rows)) for rows in lots])

    def screen(self, batch: Batch, floor: Ints) -> Screened | None:
        started = time.perf_counter()
        if screened := self._counter.screen(batch, floor):
            counts, seconds = int(batch.sizes[screened.rows].sum()), time.perf_counter() - started
            self._note(len(screened.rows), counts, seconds)
        return screened

    def _count(self, batch: Batch) -> Ints:
        started = time.perf_counter()
        counts = self._counter.count(batch)
        self._note(len(batch), len(counts), time.perf_counter() - started)
        return counts

    def _note(self, nodes: int, counts: int, seconds: float) -> None:
        query = self._counter.query if isinstance(self._counter, SqlCounter) else None
        self._record(BatchRecord("sql" if query else "memory", nodes, counts, seconds, query))

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        yield from ()
