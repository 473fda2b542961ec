"""Finds the highest threshold that leaves at least k frequent g-itemsets.

In the baskets of `example.py`, {milk} has 4, and {bread}, {jam} and {bread, milk} have 3:

>>> from gmine_sql.search.example import SHOP
>>> [kth_count(SHOP.job(min_count=1), k, lambda known: None) for k in (1, 4, 5)]
[4, 3, 2]
"""

import math
from collections.abc import Callable

import numpy as np

from gmine_sql.kernels.arrays import Ints
from gmine_sql.model.patterns import Itemsets
from gmine_sql.search.classification import find_itemsets
from gmine_sql.search.job import Job


def kth_count(job: Job, k: int, report: Callable[[int], None]) -> int | None:
    """The k-th highest count, or None if fewer than k g-itemsets reach the job's threshold.

    A search from too low a threshold meets far more than k g-itemsets, and one from too high a
    threshold finds fewer. Each narrows the range, and the next starts from its middle.
    `report` is told how many of the k are known, and may raise an error to stop the search.
    """
    reached, highest = None, int(job.counter.item_counts[0])
    while True:
        threshold = job.min_count
        count, is_complete = _search(job, k, report)
        if is_complete and (count or not reached):
            return count
        if count:
            reached = count
        else:
            highest = threshold - 1
        if not reached or reached >= highest:
            return reached
        job.min_count = max(math.isqrt(reached * highest), reached + 1)


def _search(job: Job, k: int, report: Callable[[int], None]) -> tuple[int | None, bool]:
    """The k-th highest count that it met, and whether it went to the end of the tree.

    The threshold rises during the search: once k are known, only higher counts can change it.
    """
    best: list[Ints] = []
    held, met, next_cut = 0, 0, k
    most = 2 * k + job.sizes.spare_itemsets_for_top_k

    def keep_the_best() -> int:
        nonlocal held, next_cut
        best[:] = [np.partition(np.concatenate(best), -k)[-k:]]
        held, next_cut = k, k + k // 4 + 1
        return int(best[0][0])

    def add(found: Itemsets) -> None:
        nonlocal held, met
        best.append(found.counts)
        held, met = held + len(found.counts), met + len(found.counts)
        report(min(held, k))
        if met > most:
            job.min_count = int(job.counter.item_counts[0]) + 1
        elif held >= next_cut:
            job.min_count = keep_the_best() + 1

    find_itemsets(job, "frequent", add)
    return keep_the_best() if held >= k else None, met <= most
