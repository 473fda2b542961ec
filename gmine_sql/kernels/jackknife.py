"""The loop behind `findings/contrast_customers.py`, which explains it."""

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints
from gmine_sql.kernels.jit import helper, kernel


@helper
def expected_of(both: float, one: float, other: float, neither: float) -> float:
    """The expected count of a pair, in a stratum with so many baskets of each kind."""
    return (both + one) * (both + other) / max(both + one + other + neither, 1)


@helper
def excess_of(totals: Floats) -> float:
    """`totals` has the count in a and in b, and then the expected count in each."""
    expected = totals[2] + totals[3]
    return (
        float(totals[0] - (totals[0] + totals[1]) * totals[2] / expected)
        if expected > 1e-9
        else 0.0
    )


@helper
def leave_out(totals: Floats, whole: Floats, part: Ints, segment: int) -> None:
    """Change the totals as if a stratum's baskets, by kind, lost a part."""
    totals[segment] -= part[0]
    totals[2 + segment] += expected_of(
        whole[0] - part[0], whole[1] - part[1], whole[2] - part[2], whole[3] - part[3]
    ) - expected_of(whole[0], whole[1], whole[2], whole[3])


@kernel
def squared_changes(kinds: Ints, customer: Ints, segment: Ints, stratum: Ints) -> Floats:
    """For each pair: the excess, and its squared changes summed by customer and by basket.

    `kinds[pair, kind, cell]` counts baskets, and the other arrays describe the cells.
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
