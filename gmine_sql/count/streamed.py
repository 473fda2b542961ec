"""Counts baskets that do not all fit in memory: some stay, and the rest pass through per batch."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from gmine_sql.count.batch import Batch, Counter
from gmine_sql.count.engine import Engine
from gmine_sql.count.handover import Handover
from gmine_sql.count.layout import Layout
from gmine_sql.kernels.arrays import Ints, Ragged

CounterOf = Callable[[Iterable[Ragged], int], Counter]
"""Takes slabs, and how many baskets they have at most."""


class StreamedCounter(Counter):
    """Adds up the counts of the baskets that stay in memory, and of each part that passes."""

    capacity = 1 << 18
    """So many counts take longer than the pass over the baskets."""

    def __init__(self, engine: Engine, layout: Layout, fitting: int, counter_of: CounterOf) -> None:
        """`fitting` baskets can be in memory at once. Where that is few of all, none stay."""
        numbers = layout.last_basket - layout.first_basket + 1
        self._staying = fitting * 7 // 8 if numbers < 8 * fitting else 0
        self._passing, self._counter_of = fitting - self._staying, counter_of
        self.passing_share = 1 - self._staying / numbers
        """The share of the baskets that each batch has to read again."""
        cut = layout.first_basket + self._staying
        self._first = Handover(engine, replace(layout, last_basket=cut - 1))
        self._rest = Handover(engine, replace(layout, first_basket=cut))
        self._kept: Counter | None = None

    def count(self, batch: Batch) -> Ints:
        if self._staying and not self._kept:
            self._kept = self._counter_of(self._first, self._staying)
        counts = self._kept.count(batch) if self._kept else np.zeros(batch.answer[-1], np.int64)
        for starts, sold in self._rest:
            for first in range(0, len(starts) - 1, self._passing):
                part = Ragged(starts[first : first + self._passing + 1], sold)
                counts += self._counter_of([part], len(part.starts) - 1).count(batch)
        return counts

    def release_baskets(self) -> None:
        """Let go of the baskets that stay, until the next batch."""
        self._kept = None
