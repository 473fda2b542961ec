"""The loops of `findings/affinities_of_each.py`, which takes each g-item in turn as the named one.

A basket's stratum goes by its size without the named g-item. So for each named g-item, the baskets
that hold it move to other strata, and the counts by stratum are corrected for just those.

Take four baskets in stratum 1. Tea (1) is in the first three, and jam (2) in the first two. Every
basket also lists 0, which stands for all baskets. With jam as the named g-item, its two move down:

>>> from gmine_sql.kernels.arrays import Ragged
>>> contents = Ragged.from_lists([[0, 1, 2], [0, 1, 2], [0, 1], [0]])
>>> strata, table = np.ones(4, np.int32), np.array([[0, 4], [0, 3], [0, 2]])
>>> with_jam, new_strata = np.array([[0, 1], [0, 0]], np.int32)
>>> move_baskets(*contents, with_jam, strata, new_strata, table).tolist()
[2, 2, 2]
>>> table.tolist()
[[2, 2], [2, 1], [2, 0]]

Lists are passed as the two fields of a `Ragged`, so that `jit.kernel` sees how long they are.
"""

from typing import TypeAlias

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items
from gmine_sql.kernels.jit import kernel

StratumCounts: TypeAlias = Ints
"""`table[item, stratum]` counts baskets. Row 0 has the sizes of the strata."""


@kernel
def move_baskets(
    starts: Ints,
    contents: Items,
    baskets: Items,
    strata: Items,
    new_strata: Items,
    table: StratumCounts,
) -> Ints:
    """Move some baskets to new strata, in `strata` and `table`. Returns their count by g-item."""
    counts = np.zeros(len(table), np.int64)
    for place, basket in enumerate(baskets):
        old, new = strata[basket], new_strata[place]
        strata[basket] = new
        for item in contents[starts[basket] : starts[basket + 1]]:
            counts[item] += 1
            if old != new:
                table[item, old] -= 1
                table[item, new] += 1
    return counts


@kernel
def squared_residuals(
    starts: Ints,
    holders: Items,
    strata: Items,
    table: StratumCounts,
    customers: Items,
    left: Items,
    right: Items,
) -> Floats:
    """The two sums of `findings.evidence.design_effect`, for pairs of single g-items.

    The result has a column for each pair, and the rows by customer and by basket. `holders` has
    each g-item's baskets in rising order, and a customer's baskets are adjacent.
    """
    sums, has_right = np.zeros((2, len(left))), np.zeros(len(strata), np.uint8)
    shares, marked = np.zeros(table.shape[1]), -1
    for pair in range(len(left)):
        if right[pair] != marked:
            marked = right[pair]
            shares[:] = table[marked] / np.maximum(table[0], 1)
            has_right[:] = 0
            for basket in holders[starts[marked] : starts[marked + 1]]:
                has_right[basket] = 1
        by_basket = by_customer = total = 0.0
        customer = -1
        for basket in holders[starts[left[pair]] : starts[left[pair] + 1]]:
            residual = has_right[basket] - shares[strata[basket]]
            # A new customer closes the last one's total. A factor is faster here than a branch.
            is_same = 1.0 if customers[basket] == customer else 0.0
            by_customer += (1 - is_same) * total * total
            total, customer = is_same * total + residual, customers[basket]
            by_basket += residual * residual
        sums[0, pair], sums[1, pair] = by_customer + total * total, by_basket
    return sums
