"""The memory counter for sparse data: each basket's g-items, and each g-item's baskets, as lists.

A node is counted on the baskets of its head's rarest g-item, so neither time nor memory grows with
the number of g-items times the number of baskets.
"""

import threading
from collections.abc import Iterable

import numpy as np

from gmine_sql.count.batch import Batch, Screened
from gmine_sql.count.bitmap_counter import COUNTS_PER_BATCH, BitmapCounter
from gmine_sql.count.pair_screen import KnownPairs, Partners
from gmine_sql.count.plan import Plan
from gmine_sql.kernels import tallies
from gmine_sql.kernels.arrays import Ints, Items, Ragged, offsets, spread
from gmine_sql.kernels.bitmaps import Asked
from gmine_sql.kernels.threads import Threads
from gmine_sql.model.taxonomy import Taxonomy


class ListCounter:
    """Counts on lists. Heads of common g-items are cheaper to count on bitmaps, so it makes those
    too, if they fit, once they would have saved the time that making them takes."""

    capacity = COUNTS_PER_BATCH

    def __init__(
        self,
        slabs: Iterable[Ragged],
        nearest_items: Ragged,
        taxonomy: Taxonomy,
        plan: Plan,
        threads: Threads,
    ) -> None:
        held, items = _held(slabs, nearest_items, taxonomy.closures, threads), taxonomy.size
        self._lists = tallies.Lists(held, Ragged(*tallies.turned(held, items)))
        self._threads, self._costs = threads, plan.costs
        self._baskets, rows = len(held.starts) - 1, len(held.values)
        self._singles = np.diff(self._lists.holders.starts)
        self._tally_seconds = plan.costs.of_tallies(self._singles, self._baskets, rows)
        self._singles[0] = self._baskets
        self._seconds_per_pair = plan.costs.per_pair(self._baskets, not taxonomy.is_flat)

        spare = max(plan.bytes_for_bitmaps - 8 * (rows + self._baskets), 0)
        self._pairs = KnownPairs(items, spare // 2)
        self._bitmaps_plan = plan.with_share(spare / 2 / max(plan.bytes_for_bitmaps, 1))
        self._bitmaps: BitmapCounter | None = None
        self._making_bitmaps = threading.Lock()
        self._seconds_to_bitmaps = np.inf
        """How much more bitmaps must have been able to save before they are made."""
        if self._baskets <= self._bitmaps_plan.baskets_in_bitmaps(items):
            self._seconds_to_bitmaps = plan.costs.of_making_bitmaps(items, self._baskets, rows)

    def count(self, batch: Batch) -> Ints:
        counts, rarest = np.zeros(batch.answer[-1], np.int64), batch.rarest(self._singles)
        one_each = not batch.heads[:, 1:2].any() and np.all(batch.sizes == 1)
        if one_each and np.array_equal(batch.items[batch.start], rarest):
            return self._singles[rarest]
        by_node = Ragged(np.arange(len(batch) + 1), rarest)
        nodes = tallies.turned(by_node, len(self._singles))[1].astype(np.int64)
        nodes = self._pairs.look_up(batch, nodes, rarest, counts)
        if len(nodes):
            self._count_runs(batch, nodes, rarest, counts)
        return counts

    def screen(self, batch: Batch, threshold: Ints) -> Screened | None:
        members = batch.rarest(self._singles)
        saved = self._pairs.missing(members, threshold, batch.sizes) * self._seconds_per_pair
        if self._seconds_to_bitmaps < np.inf:
            saved -= self._tally_seconds
        wanted = np.flatnonzero(saved > 0).astype(np.int32)
        self._pairs.add(wanted, int(threshold.min()), self._partners)
        return self._pairs.screen(batch, members, threshold)

    def _count_runs(self, batch: Batch, nodes: Ints, rarest: Items, counts: Ints) -> None:
        """A *run* is the nodes with one rarest g-item. Each goes the way that is cheaper for it."""
        firsts = np.flatnonzero(np.diff(rarest[nodes], prepend=0))
        members, lengths = rarest[nodes[firsts]], np.diff(firsts, append=len(nodes))
        words = np.add.reduceat(batch.sizes[nodes] + 2, firsts) * self._costs.memory_per_word / 64
        seconds = self._tally_seconds[members] + words * (self._singles[members] + 4096)
        saved = seconds - words * (self._baskets + 4096)
        if bitmaps := self._bitmaps_that_save(float(saved[saved > 0].sum())):
            is_dense, is_kept = np.repeat(saved > 0, lengths), saved <= 0
            dense, nodes = np.sort(nodes[is_dense]), nodes[~is_dense]
            places = spread(batch.answer[dense], batch.answer[dense + 1])[1]
            counts[places] = bitmaps.count(batch.nodes(dense))
            seconds, lengths = seconds[is_kept], lengths[is_kept]
        asked = Asked(batch.heads, batch.start, batch.stop, batch.items, batch.answer, counts)
        bounds = offsets(lengths)

        def count_runs(runs: slice) -> None:
            some = nodes[bounds[runs.start] : bounds[runs.stop]]
            tallies.count_listed(self._lists, asked, some, rarest)

        self._threads.share(count_runs, offsets((seconds * 1e9).astype(np.int64)), 1e-9)

    def _bitmaps_that_save(self, seconds: float) -> BitmapCounter | None:
        if not seconds:
            return None
        with self._making_bitmaps:
            self._seconds_to_bitmaps -= seconds
            if self._seconds_to_bitmaps <= 0 and not self._bitmaps:
                every = np.arange(len(self._singles) + 1)
                own = Ragged(every, every[:-1].astype(np.int32))
                flat = Ragged(0 * every, own.values[:0])
                held = [self._lists.held], self._baskets
                self._bitmaps = BitmapCounter(*held, own, flat, self._bitmaps_plan, self._threads)
        return self._bitmaps

    def _partners(self, members: Items, threshold: int, spare_pairs: int) -> Partners:
        sizes = np.full(len(members), -1)
        work = offsets((self._tally_seconds[members] * 1e9).astype(np.int64) + 1)
        most = offsets(np.minimum(self._singles[members] * 64 // threshold, len(self._singles)) + 1)

        def of_some(rows: slice) -> tuple[Items, Items]:
            share = (most[rows.stop] - most[rows.start]) / most[-1]
            size = min(int(share * spare_pairs), (rows.stop - rows.start) * len(self._singles))
            partners, counts = np.empty(size, np.int32), np.empty(size, np.int32)
            tallies.frequent_pairs(
                self._lists, members[rows], threshold, partners, counts, sizes[rows]
            )
            found = np.maximum(sizes[rows], 0).sum()
            return partners[:found], counts[:found]

        partners, counts = map(np.concatenate, zip(*self._threads.share(of_some, work, 1e-9)))
        return Partners(sizes, partners, counts)


def _held(
    slabs: Iterable[Ragged], nearest_items: Ragged, closures: Ragged, threads: Threads
) -> Ragged:
    """Each basket's g-items. A slab is extended on another thread while the next arrives."""
    extending = []
    for slab in slabs:
        extending.append(threads.submit(tallies.extended, slab, nearest_items, closures))
        if len(extending) > threads.count:
            extending[-1 - threads.count].result()
    none = np.zeros(0, np.int64), np.zeros(0, np.int32)
    sizes, items = map(np.concatenate, zip(none, *(each.result() for each in extending)))
    return Ragged(offsets(sizes), items)
