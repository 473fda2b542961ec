"""How far a count lies from what chance would give, among baskets that are alike.

Large baskets hold more of everything, so baskets are compared only within a stratum. Below, tea is
in 20 of 100 small baskets and in 80 of 100 large ones, and so is jam. Over all 200, chance seems to
put them together 50 times. Within the strata it does so 4 + 64 times, which is just what is seen:

>>> counts = GroupCounts.of_dense(np.array([[100, 100], [20, 80], [20, 80]]))
>>> every, tea, jam = np.array([[0], [1], [2]])
>>> evidence = Evidence.of(counts, every, tea, jam, observed=np.array([68]))
>>> evidence.expected.tolist(), evidence.lift.tolist()
([68.0], [1.0])
"""

import math
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Mask
from gmine_sql.kernels.group_counts import GroupCounts, chance_moments

ERROR_RATE = 0.05
"""The greatest chance that data with no association yields any finding at all."""
MIN_LIFT = 1.2
"""A smaller ratio to the expected count does not matter, however sure it is."""


class Evidence(NamedTuple):
    """For each test, the number of baskets that hold both sides, and what chance would make it."""

    observed: Ints
    expected: Floats
    variance: Floats
    upward_skew: Floats
    downward_skew: Floats
    """The third cumulant, summed over the strata where it is positive, and where it is negative."""

    @classmethod
    def of(cls, counts: GroupCounts, within: Ints, left: Ints, right: Ints, observed: Ints) -> Self:
        """Each test looks `within` one row's baskets, of which `left` and `right` are parts."""
        return cls(observed, *chance_moments(*counts, within, left, right))

    def take(self, rows: Ints | Mask) -> "Evidence":
        """Only the chosen tests, in that order."""
        return Evidence._make(field[rows] for field in self)

    @property
    def lift(self) -> Floats:
        """The stratified lift: the observed count over the expected one."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.observed / self.expected

    @property
    def stake(self) -> Floats:
        """O ln(O / E) − (O − E), which grows with the number of baskets and with the lift."""
        ratio = np.where(self.observed > 0, self.lift, 1)
        return np.asarray(self.observed * np.log(ratio) - (self.observed - self.expected))

    @property
    def chi_square(self) -> Floats:
        """The Cochran–Mantel–Haenszel statistic, with its continuity correction."""
        return self._excess**2 / self._safe_variance

    @property
    def z(self) -> Floats:
        """The signed root of `chi_square`, made smaller where the count's own tail is heavier.

        Where 0.1 baskets are expected, 3 are 7.6 standard deviations too many, yet chance gives
        them once in 6,500. So the tail is that of a Poisson distribution with the count's own
        variance and skew.
        """
        is_more = self.observed > self.expected
        # The Poisson count moves in steps of `jump`, and `u` is its excess as a share of its mean.
        # `lighter` is the ratio of its deviance to its chi-square, which is at most 1.
        jump = np.where(is_more, self.upward_skew, self.downward_skew) / self._safe_variance
        u = np.maximum(jump * self._excess / self._safe_variance, 1e-6)
        lighter = 2 * ((1 + u) * np.log1p(u) - u) / u**2
        return np.asarray(np.where(is_more, 1, -1) * np.sqrt(self.chi_square * lighter))

    @property
    def _excess(self) -> Floats:
        distance = np.abs(self.observed - self.expected)
        return np.asarray(np.maximum(distance - 0.5, 0) * (self.variance > 0))

    @property
    def _safe_variance(self) -> Floats:
        return np.where(self.variance > 0, self.variance, 1)


def design_effect(by_customer: Floats, by_basket: Floats) -> Floats:
    """How many baskets are worth one independent basket, given that customers repeat themselves.

    Each basket adds a residual to a test's statistic. `by_basket` is the sum of their squares,
    which is the variance if baskets are independent. `by_customer` is the sum of the squares of
    each customer's total, which is the variance if only customers are. A z is divided by the root
    of their ratio, and that is never taken as less than 1.

    Four baskets with a residual of 0.5 each are worth one if the same customer made them all:

    >>> design_effect(np.array([(4 * 0.5) ** 2]), np.array([4 * 0.5**2])).tolist()
    [4.0]
    """
    return np.asarray(np.maximum(by_customer / np.maximum(by_basket, 1e-12), 1))


def least_z(tests: float) -> float:
    """The z that one of so many one-sided tests must reach, by Bonferroni's correction.

    >>> round(least_z(1), 2), round(least_z(1_000_000), 2)
    (1.64, 5.33)
    """
    return -NormalDist().inv_cdf(ERROR_RATE / max(tests, 1))


def q_values(z: Floats, tests: Floats | float) -> Floats:
    """The least error rate at which each z would pass as one of so many one-sided tests."""
    tails = np.array([math.erfc(each) / 2 for each in (z / math.sqrt(2)).tolist()])
    return np.asarray(np.minimum(tails * tests, 1.0))
