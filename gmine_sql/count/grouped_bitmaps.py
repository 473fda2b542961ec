"""Bitmaps over baskets that are sorted by group. Importing this module loads Numba."""

import numpy as np

from gmine_sql.count.costs import Costs
from gmine_sql.kernels import bitmaps as kernels
from gmine_sql.kernels.arrays import Items, Ragged, Sets
from gmine_sql.kernels.group_bits import count_by_group
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.threads import Threads


class GroupedBitmaps:
    """A bitmap for each g-item, over some baskets whose `groups` are in rising order."""

    def __init__(self, baskets: Ragged, groups: Items, members: Ragged, items: int) -> None:
        words = -(-len(groups) // (64 * LINE)) * LINE
        self._bitmaps = kernels.aligned(items * words).reshape(items, words)
        kernels.set_bits(self._bitmaps, baskets, members, 0)
        self._groups = np.pad(groups.astype(np.int32), (0, 64 * words - len(groups)), "edge")
        self._most_groups = int(np.count_nonzero(np.diff(groups))) + 1

    def count(self, sets: Sets, threads: Threads) -> GroupCounts:
        """A set with no member counts nothing."""

        def count_rows(rows: slice) -> GroupCounts:
            found = count_by_group(self._bitmaps, self._groups, self._most_groups, sets[rows])
            return GroupCounts(*found)

        seconds = 4 * self._bitmaps.shape[1] * Costs.memory_per_word
        return GroupCounts.stacked(threads.share(count_rows, np.arange(len(sets) + 1), seconds))
