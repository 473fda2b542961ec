"""Bitmaps over baskets that are sorted by group. Importing this module loads Numba."""

import numpy as np

from gmine_sql.count.costs import Costs
from gmine_sql.kernels import bitmaps as kernels
from gmine_sql.kernels.arrays import Items, Ragged, Sets
from gmine_sql.kernels.group_bits import count_by_group, tally_by_group
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.threads import Threads


class GroupedBitmaps:
    """Some baskets whose `groups` are in rising order, and a bitmap for each g-item over them.

    The bitmaps are made when first needed. Pairs are tested by the counts of single g-items alone,
    and those come from one pass over the baskets.
    """

    def __init__(self, baskets: Ragged, groups: Items, members: Ragged, items: int) -> None:
        self._baskets: Ragged | None = baskets
        self._members, self._items = members, items
        self._words = -(-len(groups) // (64 * LINE)) * LINE
        self._groups = np.pad(groups.astype(np.int32), (0, 64 * self._words - len(groups)), "edge")
        self._most_groups = int(np.count_nonzero(np.diff(groups))) + 1

    def count(self, sets: Sets, threads: Threads) -> GroupCounts:
        """A set with no member counts nothing."""
        if self._baskets is not None:
            if not sets[:, 1:].any():
                singles = tally_by_group(self._baskets, self._groups, self._members, self._items)
                return GroupCounts(*singles).take(sets[:, 0].astype(np.int64))
            shape = self._items, self._words
            self._bitmaps = kernels.aligned(self._items * self._words).reshape(shape)
            kernels.set_bits(self._bitmaps, self._baskets, self._members, 0)
            self._baskets = None

        def count_rows(rows: slice) -> GroupCounts:
            found = count_by_group(self._bitmaps, self._groups, self._most_groups, sets[rows])
            return GroupCounts(*found)

        seconds = 4 * self._bitmaps.shape[1] * Costs.memory_per_word
        return GroupCounts.stacked(threads.share(count_rows, np.arange(len(sets) + 1), seconds))
