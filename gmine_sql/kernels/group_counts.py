"""The counts of g-itemsets by group of baskets, and the loops that combine them.

`count/by_group.py` makes these tables, and `findings/evidence.py` tests associations on them. Say
that there are 100 small baskets and 100 large ones, and that tea and jam are each in 20 of the
small and 80 of the large. Chance would put them together in 20 × 20 / 100 + 80 × 80 / 100 baskets:

>>> table = GroupCounts.of_dense(np.array([[100, 100], [20, 80], [20, 80]]))
>>> every, tea, jam = np.array([[0], [1], [2]])
>>> mean, variance, _, _ = chance_moments(*table, every, tea, jam)
>>> mean.tolist(), variance.round(2).tolist()
([68.0], [5.17])
"""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, offsets, owners, spread
from gmine_sql.kernels.jit import kernel

Moments: TypeAlias = Floats
"""A column for each test, and four rows: the mean, the variance, and the positive and the negative
part of the third cumulant. Each is summed over the groups."""


class GroupCounts(NamedTuple):
    """A sparse table with a row for each g-itemset and a column for each group.

    Row i has `counts[starts[i]:starts[i + 1]]`, for the same range of `groups`. Those rise, and a
    group in which no basket holds the set is left out.

    >>> table = GroupCounts.of_dense(np.array([[2, 0, 1], [0, 5, 0]]))
    >>> table.groups.tolist(), table.counts.tolist(), table.totals().tolist()
    ([0, 2, 1], [2, 1, 5], [3, 5])
    """

    starts: Ints
    groups: Items
    counts: Ints

    @classmethod
    def of_dense(cls, table: Ints) -> Self:
        """From a table that has every row and column, zeros included."""
        rows, groups = np.nonzero(table)
        starts = offsets(np.bincount(rows, minlength=len(table)))
        return cls(starts, groups.astype(np.int32), table[rows, groups].astype(np.int64))

    @classmethod
    def stacked(cls, parts: Sequence["GroupCounts"]) -> Self:
        """The rows of all parts, one part after another."""
        starts = offsets(np.concatenate([np.diff(part.starts) for part in parts]))
        groups = np.concatenate([part.groups for part in parts])
        return cls(starts, groups, np.concatenate([part.counts for part in parts]))

    def rows(self) -> Ints:
        """The row of each count."""
        return owners(np.diff(self.starts))

    def totals(self) -> Ints:
        """Each set's count over all groups."""
        return np.diff(offsets(self.counts)[self.starts])

    def take(self, rows: Ints) -> "GroupCounts":
        """Only the chosen rows, in that order."""
        start, stop = self.starts[rows], self.starts[rows + 1]
        places = spread(start, stop)[1]
        return GroupCounts(offsets(stop - start), self.groups[places], self.counts[places])

    def dense(self, groups: int) -> Ints:
        """The table with its zeros, and with so many columns."""
        table = np.zeros((len(self.starts) - 1, groups), np.int64)
        table[self.rows(), self.groups] = self.counts
        return table


@kernel
def added(
    starts: Ints, groups: Items, counts: Ints, other_starts: Ints, others: Items, more: Ints
) -> tuple[Ints, Items, Ints]:
    """The sum of two `GroupCounts` with the same rows, each given and returned as its fields."""
    sum_starts, found = np.zeros(len(starts), np.int64), 0
    sum_groups = np.empty(len(groups) + len(others), np.int32)
    sums = np.zeros(len(sum_groups), np.int64)
    for row in range(len(starts) - 1):
        i, j = starts[row], other_starts[row]
        while i < starts[row + 1] or j < other_starts[row + 1]:
            has_one, has_other = i < starts[row + 1], j < other_starts[row + 1]
            takes_one = has_one and (not has_other or groups[i] <= others[j])
            takes_other = has_other and (not has_one or others[j] <= groups[i])
            if takes_one:
                sum_groups[found], sums[found], i = groups[i], counts[i], i + 1
            if takes_other:
                sum_groups[found], sums[found], j = others[j], sums[found] + more[j], j + 1
            found += 1
        sum_starts[row + 1] = found
    return sum_starts, sum_groups[:found], sums[:found]


@kernel
def rows_in_order(starts: Ints, values: Items, rows: Ints) -> tuple[Ints, Items]:
    """The fields of a `Ragged` that has only the chosen rows, each at most once, in that order."""
    new_starts, new_values = np.zeros(len(rows) + 1, np.int64), np.empty(len(values), np.int32)
    found = 0
    for i, row in enumerate(rows):
        for at in range(starts[row], starts[row + 1]):
            new_values[found], found = values[at], found + 1
        new_starts[i + 1] = found
    return new_starts, new_values[:found]


@kernel
def chance_moments(
    starts: Ints, groups: Items, counts: Ints, within: Ints, left: Ints, right: Ints
) -> Moments:
    """For each test, how chance would spread the number of baskets that hold both of two sets.

    A test names three rows of one `GroupCounts`: the baskets that it looks `within`, and those of
    them that hold the `left` and the `right` set. In each group the number that hold both is then
    hypergeometric.
    """
    moments = np.zeros((4, len(within)))
    for test in range(len(within)):
        all_at, right_at = starts[within[test]], starts[right[test]]
        right_stop = starts[right[test] + 1]
        mean = variance = upward = downward = 0.0
        for left_at in range(starts[left[test]], starts[left[test] + 1]):
            group = groups[left_at]
            while right_at < right_stop and groups[right_at] < group:
                right_at += 1
            if right_at == right_stop or groups[right_at] != group:
                continue
            while groups[all_at] < group:
                all_at += 1
            n, a, c = float(counts[all_at]), float(counts[left_at]), float(counts[right_at])
            expected = a * c / n
            own_variance = expected * (n - a) * (n - c) / (n * max(n - 1, 1))
            third = own_variance * (n - 2 * a) * (n - 2 * c) / (n * max(n - 2, 1))
            mean, variance = mean + expected, variance + own_variance
            upward, downward = upward + max(third, 0.0), downward + max(-third, 0.0)
        moments[0, test], moments[1, test] = mean, variance
        moments[2, test], moments[3, test] = upward, downward
    return moments
