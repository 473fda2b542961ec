"""How chance would share the baskets that hold a pair between two segments with one odds ratio.

`findings/contrast.py` tests a difference against this. Below, each segment has 20 baskets, with
each g-item in 10. The pair is in 8 baskets of a and 2 of b, where chance would give each 5:

>>> in_a, in_b = [8, 2, 2, 8], [2, 8, 8, 2]
>>> cells = np.array([in_a, in_b]).T.copy().reshape(1, 4, 2, 1)
>>> mean, variance, _, _ = equal_odds_moments(cells)
>>> mean.round(2).tolist(), variance.round(2).tolist()
([5.0], [0.67])
"""

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints
from gmine_sql.kernels.group_counts import Moments
from gmine_sql.kernels.jit import helper, kernel

NEGLIGIBLE = 1e-12
"""The sums stop at tables whose probability is below this share of the most likely one's."""


@helper
def next_over_this(rising: Floats, falling: Floats, moved: int) -> float:
    """The probability of moving one more basket to segment a, over that of moving just so many."""
    ratio = 1.0
    for cell in range(4):
        ratio *= (falling[cell] - moved) / (rising[cell] + moved + 1)
    return ratio


@kernel
def equal_odds_moments(cells: Ints) -> Moments:
    """For each pair, the moments of its count in segment a.

    `cells[pair, kind, segment, stratum]` counts the baskets with both g-items, the first alone, the
    second alone, and neither. Fix each g-item's count in each segment of a stratum, and the pair's
    count in both together. One number is then free, and if the segments have the same odds ratio,
    whatever it is, a table's probability is proportional to 1 over the product of its cells'
    factorials. This is the distribution of Zelen's exact test.

    Moving one of the pair's baskets from b to a adds 1 to four cells, `rising`, and takes 1 from
    the other four, `falling`. The sums start at the most likely number of moves, and go both ways.
    """
    moments, rising, falling = np.zeros((4, len(cells))), np.zeros(4), np.zeros(4)
    for pair in range(len(cells)):
        for stratum in range(cells.shape[3]):
            for kind in range(4):
                segment = 0 if kind == 0 or kind == 3 else 1
                rising[kind] = cells[pair, kind, segment, stratum]
                falling[kind] = cells[pair, kind, 1 - segment, stratum]
            least, most = -int(rising.min()), int(falling.min())
            mode, above = least, most
            while mode < above:
                middle = (mode + above) // 2
                if next_over_this(rising, falling, middle) > 1:
                    mode = middle + 1
                else:
                    above = middle
            total, first, second, third = 1.0, 0.0, 0.0, 0.0
            for step in (1, -1):
                moved, weight = mode, 1.0
                while least <= moved + step <= most and weight > NEGLIGIBLE:
                    ratio = next_over_this(rising, falling, min(moved, moved + step))
                    weight, moved = weight * ratio if step > 0 else weight / ratio, moved + step
                    away = float(moved - mode)
                    total, first = total + weight, first + weight * away
                    second, third = second + weight * away**2, third + weight * away**3
            mean, second, third = first / total, second / total, third / total
            skew = third - 3 * mean * second + 2 * mean**3
            moments[0, pair] += rising[0] + mode + mean
            moments[1, pair] += second - mean**2
            moments[2, pair] += max(skew, 0.0)
            moments[3, pair] += max(-skew, 0.0)
    return moments
