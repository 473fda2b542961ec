"""Finds the highest threshold that leaves at least k frequent g-itemsets."""

import numpy as np

from gmine_sql.model.patterns import Itemsets
from gmine_sql.search.classification import mfgi_class
from gmine_sql.search.job import Job


def kth_count(job: Job, k: int) -> int | None:
    """The k-th highest count, or None if fewer than k g-itemsets reach the job's threshold.

    The threshold rises during the search: once k are known, only higher counts can change it.
    """
    best = np.zeros(0, np.int64)

    def add(found: Itemsets) -> None:
        nonlocal best
        best = np.sort(np.concatenate([best, found.counts]))[-k:]
        if len(best) == k:
            job.min_count = int(best[0]) + 1

    mfgi_class(job, "frequent", add)
    return int(best[0]) if len(best) == k else None
