"""Weighs a difference between two segments by the customers who make it.

The *excess* is the pair's count in a, less what equal lifts would give it. A jackknife leaves out
one customer at a time, and sums the squares of the changes in the excess. The same sum for single
baskets is the variance that the tests assume, so the ratio of the two is the design effect.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.count.counting import Counting
from gmine_sql.count.grouping import Grouping
from gmine_sql.findings.contrast import kinds_of_basket, weaker
from gmine_sql.findings.evidence import design_effect
from gmine_sql.kernels.arrays import Floats, Ints, Sets
from gmine_sql.kernels.jackknife import squared_changes
from gmine_sql.model.sets import stacked

CELLS_AT_A_TIME = 1 << 21


class CustomerCells(NamedTuple):
    """A cell is the baskets of one customer in one stratum of one segment, sorted by customer."""

    grouping: Grouping
    customer: Ints
    """0 for NULL. Each of those baskets counts as a customer of its own."""
    segment: Ints
    stratum: Ints


def weighed_by_customers(
    counting: Counting, cells: CustomerCells, pairs: Sets, z: Floats
) -> Floats:
    """Each pair's z, over the root of its design effect, and no larger than the jackknife's own."""
    counter, groups = counting.by_group(cells.grouping, np.unique(pairs)), len(cells.grouping)
    step, parts = max(CELLS_AT_A_TIME // groups, 1), []
    for some in np.split(pairs, range(step, len(pairs), step)):
        counts = counter.count(stacked([some[:, :1], some[:, 1:], some])).dense(groups)
        kinds = kinds_of_basket(cells.grouping.sizes, *counts.reshape(3, -1, groups))
        parts.append(squared_changes(kinds, cells.customer, cells.segment, cells.stratum))
    excess, by_customer, by_basket = np.concatenate(parts, axis=1)
    jackknife_z = excess / np.sqrt(by_customer.clip(1e-12))
    return weaker(z / np.sqrt(design_effect(by_customer, by_basket)), jackknife_z)
