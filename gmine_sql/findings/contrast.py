"""Tests whether a pair's association differs between two segments, a and b.

Tea and jam are together in 300 baskets of a and 100 of b. If jam is just in season in a, chance too
expects three times as many there, and nothing differs:

>>> counts, expected = np.array([[300, 100], [300, 100]]), np.array([[150.0, 50], [50, 50]])
>>> Contrast(counts, expected, variance=expected).z().round().tolist()
[0.0, 10.0]
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.findings.evidence import MIN_LIFT, Evidence
from gmine_sql.kernels.arrays import Floats, Ints, Mask
from gmine_sql.kernels.odds_ratios import equal_odds_moments


class Contrast(NamedTuple):
    """Pairs' `Evidence` in two segments. Each field has a row for a pair, and a column for each."""

    counts: Ints
    expected: Floats
    variance: Floats

    def take(self, rows: Ints | Mask) -> "Contrast":
        """Only the chosen pairs, in that order."""
        return Contrast._make(field[rows] for field in self)

    @property
    def lifts(self) -> Floats:
        """The stratified lift of each pair in each segment."""
        return self.counts / self.expected

    def equal_lifts(self) -> Evidence:
        """The count in a, against a share of both counts that follows the expected ones.

        That is a binomial distribution. It is narrowed as far as the g-items' own counts, which are
        fixed, narrow the pair's.
        """
        share = self.expected[:, 0] / self.expected.sum(axis=1)
        narrowing = (self.variance / self.expected * np.stack([1 - share, share], 1)).sum(axis=1)
        expected = self.counts.sum(axis=1) * share
        variance = expected * (1 - share) * narrowing
        skew = variance * (1 - 2 * share)
        return Evidence(self.counts[:, 0], expected, variance, skew.clip(0), (-skew).clip(0))

    def z(self) -> Floats:
        """Positive where a has the higher stratified lift, and 0 if the ratio does not matter."""
        matters = self.lifts.max(axis=1) >= MIN_LIFT * self.lifts.min(axis=1)
        return np.where(matters, self.equal_lifts().z, 0)

    @property
    def stake(self) -> Floats:
        """`Evidence.stake` in both segments together, against the lift that they would share."""
        in_a, total = self.equal_lifts(), self.counts.sum(axis=1)
        in_b = in_a._replace(observed=total - in_a.observed, expected=total - in_a.expected)
        return in_a.stake + in_b.stake


def weaker(z: Floats, other: Floats) -> Floats:
    """Of two tests the one nearer to 0, or 0 where they disagree on the direction."""
    return np.asarray(np.sign(z) * np.minimum(np.abs(z), other * np.sign(z)).clip(0))


def kinds_of_basket(sizes: Ints, one: Ints, other: Ints, both: Ints) -> Ints:
    """From counts by pair and group, those of baskets with both, one, the other and neither."""
    return np.stack([both, one - both, other - both, sizes - one - other + both], axis=1)


def equal_odds_z(cells: Ints) -> Floats:
    """Tests odds ratios within strata. `cells` are by pair, kind, segment and stratum."""
    return Evidence(cells[:, 0, 0].sum(axis=1), *equal_odds_moments(cells)).z
