"""The loops that test many g-items against each other, with each in turn as the named one.

Lists come as the two fields of a `Ragged`. A `table` has a row for each g-item, with all baskets in
row 0, and a column for each stratum.
"""

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items
from gmine_sql.kernels.jit import kernel


@kernel
def move_baskets(
    starts: Ints, contents: Items, baskets: Items, strata: Items, new_strata: Items, table: Ints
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
def design_effects(
    starts: Ints,
    holders: Items,
    strata: Items,
    table: Ints,
    customers: Items,
    left: Items,
    right: Items,
) -> Floats:
    """The design effect that `Strata.customers` defines, for pairs of single g-items.

    `holders` has each g-item's baskets in rising order, and a customer's baskets are adjacent.
    """
    effects, has_right = np.ones(len(left)), np.zeros(len(strata), np.uint8)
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
            is_same = 1.0 if customers[basket] == customer else 0.0
            by_customer += (1 - is_same) * total * total
            total, customer = is_same * total + residual, customers[basket]
            by_basket += residual * residual
        effects[pair] = max((by_customer + total * total) / max(by_basket, 1e-12), 1.0)
    return effects
