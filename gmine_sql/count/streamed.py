"""Counts baskets that do not fit in memory: for each batch, they pass through it part by part."""

from collections.abc import Callable, Iterable

import numpy as np

from gmine_sql.count.batch import Batch, Counter
from gmine_sql.kernels.arrays import Ints, Ragged


class StreamedCounter(Counter):
    capacity = 1 << 18
    """So many counts take longer than the pass over the baskets."""

    def __init__(
        self, slabs: Iterable[Ragged], fitting: int, counter_of: Callable[[Ragged], Counter]
    ) -> None:
        """`slabs` can be read again and again, and `counter_of` takes up to `fitting` baskets."""
        self._slabs, self._fitting, self._counter_of = slabs, fitting, counter_of

    def count(self, batch: Batch) -> Ints:
        counts = np.zeros(batch.answer[-1], np.int64)
        for starts, sold in self._slabs:
            for first in range(0, len(starts) - 1, self._fitting):
                part = Ragged(starts[first : first + self._fitting + 1], sold)
                counts += self._counter_of(part).count(batch)
        return counts
