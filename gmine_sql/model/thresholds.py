"""Thresholds as counts, exactly as a user would check them in double arithmetic."""

import numpy as np

from gmine_sql.kernels.arrays import Ints


def least_counts(share: float, totals: Ints) -> Ints:
    """For each total, the least count for which `count / total >= share`.

    The product can round either way, so the counts next to it are tried: 7 of 25 reaches 0.28,
    although 0.28 * 25 is just above 7.
    """
    counts: Ints = np.ceil(share * totals).astype(np.int64)
    counts -= (counts - 1) / totals >= share
    counts += counts / totals < share
    return counts


def least_count(share: float, total: int) -> int:
    """`least_counts` for one total.

    >>> least_count(0.28, 25)
    7
    """
    return int(least_counts(share, np.array([total]))[0])
