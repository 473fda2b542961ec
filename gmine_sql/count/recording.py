"""Keeps a counter to the batch size, and records its batches."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import COUNTS_PER_NODE, Batch, Counter, Screened, pieces
from gmine_sql.count.sql_counter import SqlCounter
from gmine_sql.kernels.arrays import Ints


class BatchRecord(NamedTuple):
    """A row of the `batches` table."""

    counted_in: str
    nodes: int
    counts: int
    seconds: float
    sql: str | None


Recorder = Callable[[BatchRecord], None]


class RecordingCounter:
    """Cuts a batch into parts that a counter can take, and reports each part to `record`."""

    def __init__(self, counter: Counter, batch_size: int | None, record: Recorder) -> None:
        self._counter, self._record, self.capacity = counter, record, counter.capacity
        self._most = min(batch_size or self.capacity, self.capacity // COUNTS_PER_NODE + 1)

    def recording_to(self, record: Recorder) -> "RecordingCounter":
        """A counter of the same baskets that reports elsewhere."""
        return RecordingCounter(self._counter, self._most, record)

    def count(self, batch: Batch) -> Ints:
        if not len(batch):
            return np.zeros(0, np.int64)
        if len(batch) <= self._most and batch.answer[-1] <= self.capacity:
            return self._count(batch)
        parts = pieces(batch.sizes, self.capacity, self._most)
        return np.concatenate([self._count(batch.nodes(rows)) for rows in parts])

    def screen(self, batch: Batch, thresholds: Ints) -> Screened | None:
        started = time.perf_counter()
        if screened := self._counter.screen(batch, thresholds):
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
