"""The memory counter (§5.6): baskets as bitmaps, counted with vector instructions on all cores."""

from collections.abc import Iterable
from concurrent.futures import Executor

import numpy as np

from gmine_sql.count.batch import Batch, pieces
from gmine_sql.count.engine import Rows
from gmine_sql.kernels import bitmaps as kernels
from gmine_sql.kernels.arrays import Ints, Ragged, offsets

TILE_WORDS = 256
WORDS_PER_BATCH = 1 << 32
WORDS_PER_TASK = 1 << 20
WORDS_PER_TALLY = 12
"""About how many words are counted in the time that tallying one item of one basket takes."""


class MemoryCounter:
    """Holds one bitmap for each g-item, over at most `baskets` baskets."""

    def __init__(
        self,
        slabs: Iterable[Rows],
        baskets: int,
        lifts: Ragged,
        items: int,
        budget: int,
        pool: Executor,
        threads: int,
    ) -> None:
        tiles = -(-baskets // (64 * TILE_WORDS))
        tile_words = -(-baskets // (64 * 32 * tiles)) * 32
        self._bitmaps = _aligned_zeros(tiles, items, tile_words + kernels.PADDING)
        self._words = tiles * tile_words
        self._pool, self._threads = pool, threads
        self._spare = budget - self._bitmaps.nbytes
        self._by_basket: Ragged | None = None
        self.capacity = min(WORDS_PER_BATCH // self._words, 1 << 20)
        self._baskets = 0
        for slab in slabs:
            kernels.set_bits(self._bitmaps, slab.baskets, slab.sold, lifts, self._baskets)
            self._baskets += slab.span
        singles = Batch.of_sets(np.arange(items, dtype=np.int32)[:, None])
        self._singles = self._count(singles, from_baskets=False)

    def count(self, batch: Batch) -> Ints:
        sparse = self._sparse_pairs(batch)
        if not sparse.any() or sparse.all():
            return self._count(batch, from_baskets=bool(sparse.any()))
        counts, places = np.empty(batch.sizes.sum(), np.int64), np.repeat(sparse, batch.sizes)
        counts[places] = self._count(batch.nodes(sparse), from_baskets=True)
        counts[~places] = self._count(batch.nodes(~sparse), from_baskets=False)
        return counts

    def _sparse_pairs(self, batch: Batch) -> np.typing.NDArray[np.bool_]:
        """The nodes with a head of one g-item that are cheaper to count from the baskets' side."""
        entries = int(self._singles.sum())
        lone = (
            np.ones(len(batch), np.bool_) if batch.heads.shape[1] == 1 else batch.heads[:, 1] == 0
        )
        if not lone.any():
            return lone
        per_basket = 2 * entries / max(self._baskets, 1) + 4  # Long baskets are met more often.
        tallies = self._singles[batch.heads[:, 0]] * per_basket + self._words
        saved = (batch.sizes * self._words - WORDS_PER_TALLY * tallies) * lone
        if self._by_basket is None:
            fits = 4 * entries + 8 * 64 * self._words <= self._spare
            if not fits or saved[saved > 0].sum() < 4 * WORDS_PER_TALLY * entries:
                return np.zeros_like(lone)
            self._by_basket = Ragged(*kernels.list_baskets(self._bitmaps, entries))
        return np.asarray(saved > 0)

    def _count(self, batch: Batch, *, from_baskets: bool) -> Ints:
        bounds = offsets(batch.sizes)
        counts = np.zeros(bounds[-1], np.int64)

        def count_nodes(rows: slice) -> None:
            part, answer = batch.nodes(rows), counts[bounds[rows.start] : bounds[rows.stop]]
            asked = (part.start, part.stop, part.items, answer)
            if from_baskets and self._by_basket is not None:
                heads = part.heads[:, 0].copy()
                kernels.count_from_baskets(self._bitmaps, self._by_basket, heads, *asked)
            else:
                filters = _aligned_zeros(part.heads.shape[1] + 1, self._bitmaps.shape[2])
                kernels.count_bits(self._bitmaps, part.heads, *asked, filters)

        share = max(WORDS_PER_TASK // self._words, len(counts) // self._threads // 2 + 1)
        tasks = list(pieces(batch.sizes + 1, share + len(batch) // self._threads // 2))
        list((self._pool.map if len(tasks) > 1 else map)(count_nodes, tasks))
        return counts


def _aligned_zeros(*shape: int) -> Ints:
    """Words that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape))
    words = np.zeros(size + 8, np.int64)
    skip = -words.ctypes.data % 64 // 8
    return words[skip : skip + size].reshape(shape)
