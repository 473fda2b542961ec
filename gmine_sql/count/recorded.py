"""Keeps a counter to the batch size, and records its batches."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, Counter, TreeCounter, pieces
from gmine_sql.count.sql import SqlCounter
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


class Recorded:
    concurrent = False

    def __init__(self, counter: Counter, batch_size: int | None, record: Record) -> None:
        self._counter, self._record, self.capacity = counter, in_order(record), counter.capacity
        self._most = min(
            batch_size or self.capacity, self.capacity // 4 + 1
        )  # Filters take memory.

    def count(self, batch: Batch) -> Ints:
        answers = [np.zeros(0, np.int64)]
        for rows in pieces(batch.sizes, self.capacity, self._most):
            started = time.perf_counter()
            answers.append(self._counter.count(batch.nodes(rows)))
            seconds, nodes = time.perf_counter() - started, rows.stop - rows.start
            query = self._counter.query if isinstance(self._counter, SqlCounter) else None
            place = "sql" if query else "memory"
            self._record(BatchRecord(place, nodes, len(answers[-1]), seconds, query))
        return answers[-1] if len(answers) <= 2 else np.concatenate(answers)

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        yield from ()
