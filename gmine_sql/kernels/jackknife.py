"""The jackknife of `findings/contrast_customers.py`: how far each customer moves a difference.

A pair's *excess* is its count in segment a, less what equal lifts in both segments would give it.
Below, each segment has 16 baskets, of which 8 hold each g-item. In b 4 hold both, as chance would
have it. In a 8 do, so the excess is 2. But one customer made 6 of those, and leaving out whole
customers changes the excess more than leaving out single baskets does:

>>> one_customer, rest_of_a, all_of_b = [6, 0, 0, 0], [2, 0, 0, 8], [4, 4, 4, 4]
>>> kinds = np.array([one_customer, rest_of_a, all_of_b]).T[None].copy()
>>> customer, segment, stratum = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 0]])
>>> squared_changes(kinds, customer, segment, stratum).round(1).ravel().tolist()
[2.0, 1.1, 0.8]
"""

from typing import TypeAlias

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints
from gmine_sql.kernels.jit import helper, kernel

Totals: TypeAlias = Floats
"""Four numbers for one pair: its count in a and in b, and then its expected count in a and in b."""


@helper
def expected_of(both: float, one: float, other: float, neither: float) -> float:
    """The expected count of a pair, in a stratum with so many baskets of each kind."""
    return (both + one) * (both + other) / max(both + one + other + neither, 1)


@helper
def excess_of(totals: Totals) -> float:
    """The count in a, less a's share of both counts if they followed the expected ones."""
    expected = totals[2] + totals[3]
    return (
        float(totals[0] - (totals[0] + totals[1]) * totals[2] / expected)
        if expected > 1e-9
        else 0.0
    )


@helper
def leave_out(totals: Totals, whole: Floats, part: Ints, segment: int) -> None:
    """Change the totals as if a stratum, `whole`, lost a `part`. Both count baskets by kind."""
    totals[segment] -= part[0]
    totals[2 + segment] += expected_of(
        whole[0] - part[0], whole[1] - part[1], whole[2] - part[2], whole[3] - part[3]
    ) - expected_of(whole[0], whole[1], whole[2], whole[3])


@kernel
def squared_changes(kinds: Ints, customer: Ints, segment: Ints, stratum: Ints) -> Floats:
    """Three rows by pair: the excess, and its squared changes summed by customer and by basket.

    `kinds[pair, kind, cell]` counts the baskets with both g-items, the first alone, the second
    alone, and neither. A cell is one customer's baskets in one stratum of one segment, and the
    other arrays say which. Each basket of customer 0, who is unknown, is left out on its own.
    """
    sums, cells, strata = np.zeros((3, len(kinds))), len(customer), stratum.max() + 1
    one_basket = np.eye(4).astype(np.int64)
    for pair in range(len(kinds)):
        wholes, totals = np.zeros((2, strata, 4)), np.zeros(4)
        for kind in range(4):
            for cell in range(cells):
                wholes[segment[cell], stratum[cell], kind] += kinds[pair, kind, cell]
        for side in range(2):
            for whole in wholes[side]:
                totals[side] += whole[0]
                totals[2 + side] += expected_of(whole[0], whole[1], whole[2], whole[3])
        sums[0, pair] = excess = excess_of(totals)

        squares = np.zeros((2, strata, 4))
        for side, size, kind in np.ndindex(squares.shape):
            rest = totals.copy()
            leave_out(rest, wholes[side, size], one_basket[kind], side)
            squares[side, size, kind] = (excess_of(rest) - excess) ** 2
        sums[2, pair] = (squares * wholes).sum()

        rest = totals.copy()
        for cell in range(cells):
            side, size, part = segment[cell], stratum[cell], kinds[pair, :, cell]
            if customer[cell] == 0:
                sums[1, pair] += (squares[side, size] * part).sum()
                continue
            leave_out(rest, wholes[side, size], part, side)
            if cell + 1 == cells or customer[cell + 1] != customer[cell]:
                sums[1, pair] += (excess_of(rest) - excess) ** 2
                rest[:] = totals
    return sums
