"""Finds the highest threshold that leaves at least k frequent g-itemsets."""

from collections.abc import Callable

import numpy as np

from gmine_sql.kernels.arrays import Ints
from gmine_sql.model.patterns import Itemsets
from gmine_sql.search.classification import mfgi_class
from gmine_sql.search.job import Job


def kth_count(job: Job, k: int, report: Callable[[int], None]) -> int | None:
    """The k-th highest count, or None if fewer than k g-itemsets reach the job's threshold.

    The threshold rises during the search: once k are known, only higher counts can change it.
    `report` is told how many of the k are known, and may raise an error to stop the search.
    """
    best: list[Ints] = []
    held, next_cut = 0, k

    def keep_the_best() -> int:
        nonlocal held, next_cut
        best[:] = [np.partition(np.concatenate(best), -k)[-k:]]
        held, next_cut = k, k + k // 8 + 1
        return int(best[0][0])

    def add(found: Itemsets) -> None:
        nonlocal held
        best.append(found.counts)
        held += len(found.counts)
        report(min(held, k))
        if held >= next_cut:
            job.min_count = keep_the_best() + 1

    mfgi_class(job, "frequent", add)
    return keep_the_best() if held >= k else None
