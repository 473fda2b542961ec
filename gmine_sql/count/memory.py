"""The memory counter (§5.6): baskets as bitmaps, counted with vector instructions on all cores."""

import threading
from collections.abc import Iterable

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.count.engine import Rows
from gmine_sql.kernels import bitmaps as kernels
from gmine_sql.kernels.arrays import Ints, Mask, Ragged, offsets
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.threads import Threads

TILE_WORDS = 256
WORDS_PER_BATCH = 1 << 33
COUNTS_PER_THREAD = 1 << 18
SECONDS_PER_WORD = 5e-11
WORDS_PER_TALLY = 16
"""About how many words are counted in the time that tallying one item of one basket takes."""


class MemoryCounter:
    """Holds one bitmap for each of `items` g-items, over at most `baskets` baskets."""

    def __init__(
        self,
        slabs: Iterable[Rows],
        baskets: int,
        lifts: Ragged,
        items: int,
        budget: int,
        threads: Threads,
    ) -> None:
        tiles = -(-baskets // (64 * TILE_WORDS))
        tile_words = -(-baskets // (64 * LINE * tiles)) * LINE
        shape = tiles, items, tile_words + LINE
        self._bitmaps = kernels.aligned(int(np.prod(shape))).reshape(shape)
        self._words, self._threads = tiles * tile_words, threads
        self._spare = budget - self._bitmaps.nbytes
        self._held: Ragged | None = None
        self._forgone, self._listing = 0.0, threading.Lock()
        self.capacity = min(WORDS_PER_BATCH // self._words, COUNTS_PER_THREAD * threads.count)

        # One slab's bits are set while the next is fetched.
        self._baskets, setting = 0, threads.submit(self._bitmaps.fill, 0)
        for slab in slabs:
            setting.result()
            rows = slab.baskets, slab.sold, lifts, self._baskets
            setting = threads.submit(kernels.set_bits, self._bitmaps, *rows)
            self._baskets += slab.span
        setting.result()
        every = np.arange(items, dtype=np.int32)
        singles = _asked(Batch.of_sets(every[:, None]))
        kernels.count_bits(self._bitmaps, every, singles, np.arange(1, items))
        self._singles = singles.counts

    def count(self, batch: Batch) -> Ints:
        asked, sparse = _asked(batch), self._sparse_pairs(batch)
        known = self._bitmaps, self._singles, asked

        def count_nodes(rows: slice) -> None:
            nodes = np.arange(rows.start, rows.stop)
            if sparse is not None:
                assert self._held is not None
                kernels.count_from_baskets(*known, nodes[sparse[rows]], self._held)
                nodes = nodes[~sparse[rows]]
            kernels.count_filtered(*known, nodes, self._spare // self._threads.count)

        self._threads.share(
            count_nodes, asked.answer, (self._words + 64) * SECONDS_PER_WORD, each=2
        )
        return asked.counts

    def _sparse_pairs(self, batch: Batch) -> Mask | None:
        """The nodes with a head of one g-item that are cheaper to count from the baskets' side."""
        lone = batch.heads[:, 1] == 0 if batch.heads.shape[1] > 1 else np.ones(len(batch), np.bool_)
        if not lone.any():
            return None
        entries = int(self._singles.sum())
        per_basket = 2 * entries / max(self._baskets, 1) + 4  # Long baskets are met more often.
        tallies = self._singles[batch.heads[:, 0]] * per_basket + self._words
        saved = (batch.sizes * self._words - WORDS_PER_TALLY * tallies) * lone
        size = 12 * entries + 8 * 64 * self._words
        with self._listing:
            self._forgone += saved[saved > 0].sum()
            repays = self._forgone > 4 * WORDS_PER_TALLY * entries
            if self._held is None and repays and size <= self._spare:
                self._held = Ragged(*kernels.list_baskets(self._bitmaps, self._singles))
                self._spare -= size
        return None if self._held is None else np.asarray(saved > 0)


def _asked(batch: Batch) -> kernels.Asked:
    answer = offsets(batch.sizes)
    counts = np.zeros(answer[-1], np.int64)
    return kernels.Asked(batch.heads, batch.start, batch.stop, batch.items, answer, counts)
