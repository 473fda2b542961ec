"""The memory counter (§5.6): baskets as bitmaps, counted with vector instructions on all cores."""

from collections.abc import Iterable
from itertools import pairwise, repeat

import numpy as np

from gmine_sql.count.batch import Batch, Counter
from gmine_sql.count.pack_cache import PackCache
from gmine_sql.count.plan import Plan
from gmine_sql.kernels import bitmaps as kernels
from gmine_sql.kernels.arrays import Ints, Ragged
from gmine_sql.kernels.filtering import count_filtered
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.threads import Threads

WORDS_PER_BATCH = 1 << 33
COUNTS_PER_BATCH = 1 << 18


class BitmapCounter(Counter):
    """Holds one bitmap for each g-item, over at most `baskets` baskets."""

    def __init__(
        self,
        slabs: Iterable[Ragged],
        baskets: int,
        nearest_items: Ragged,
        parents: Ragged,
        plan: Plan,
        threads: Threads,
    ) -> None:
        tiles = -(-baskets // (64 * plan.sizes.words_per_tile))
        tile_words = -(-baskets // (64 * LINE * tiles)) * LINE
        shape = tiles, len(parents.starts) - 1, tile_words + LINE
        self._bitmaps = kernels.aligned(int(np.prod(shape))).reshape(shape)
        self._words, self._threads, self._costs = tiles * tile_words, threads, plan.costs
        self._spare = plan.bytes_for_bitmaps - self._bitmaps.nbytes
        self.capacity = min(WORDS_PER_BATCH // self._words, COUNTS_PER_BATCH)

        held = _fill(self._bitmaps, slabs, nearest_items, threads)
        counts = threads.each(lambda tile: kernels.pass_up(tile, parents), self._bitmaps)
        self._singles: Ints = sum(counts, np.zeros(shape[1], np.int64))
        self._singles[0] = held
        self._pack_cache = self._new_pack_cache()

    def count(self, batch: Batch) -> Ints:
        counts = np.zeros(batch.answer[-1], np.int64)
        asked = kernels.Asked(
            batch.heads, batch.start, batch.stop, batch.items, batch.answer, counts
        )
        rarest = batch.rarest(self._singles)
        if self._pack_cache.full:
            self._pack_cache = self._new_pack_cache()

        def count_nodes(rows: slice) -> None:
            nodes = np.arange(rows.start, rows.stop)
            with self._pack_cache.use() as packs:
                count_filtered(self._bitmaps, self._singles, asked, nodes, rarest, packs)

        self._threads.share(
            count_nodes, asked.answer, (self._words + 64) * self._costs.memory_per_word
        )
        return counts

    def _new_pack_cache(self) -> PackCache:
        """Takes a third of what is spare, since the last one may still be in use."""
        return PackCache(len(self._singles), self._spare // 3, self._threads.count + 1)


def _fill(
    bitmaps: kernels.Bitmaps, slabs: Iterable[Ragged], nearest_items: Ragged, threads: Threads
) -> int:
    """Set each slab's bits on all threads while the next arrives. Returns how many baskets came."""
    per_tile, first = 64 * (bitmaps.shape[2] - LINE), 0
    setting: Iterable[None] = ()
    for starts, sold in slabs:
        list(setting)  # Two slabs may share a word.
        last = first + len(starts) - 1
        cuts = [first, *range(first + per_tile - first % per_tile, last, per_tile), last]
        tiles = [bitmaps[cut // per_tile] for cut in cuts[:-1]]
        baskets = [Ragged(starts[a - first : b - first + 1], sold) for a, b in pairwise(cuts)]
        places = [cut % per_tile for cut in cuts[:-1]]
        setting, first = (
            threads.each(kernels.set_bits, tiles, baskets, repeat(nearest_items), places),
            last,
        )
    list(setting)
    return first
