"""Shares a batch's work among cores. Compiled kernels let go of the interpreter's lock."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

from gmine_sql.kernels.arrays import Ints

Result = TypeVar("Result")

LEAST_SECONDS = 1e-4
"""Less work than this is not worth waking a thread for."""


class Threads(ThreadPoolExecutor):
    def __init__(self, count: int) -> None:
        super().__init__(count, "gmine")
        self.count = count

    def share(
        self, task: Callable[[slice], Result], bounds: Ints, seconds: float, each: int = 1
    ) -> list[Result]:
        """Cut rows into slices of equal work, up to `each` a thread, and run the task on all.

        Row i has `bounds[i + 1] - bounds[i]` units of work, and a unit takes about `seconds`.
        """
        tasks = min(int(bounds[-1] * seconds / LEAST_SECONDS), self.count * each)
        if tasks < 2 or self.count < 2:
            return [task(slice(0, len(bounds) - 1))]
        cuts = np.searchsorted(bounds, np.arange(1, tasks) * bounds[-1] // tasks).tolist()
        slices = [slice(*ends) for ends in pairwise(sorted({0, *cuts, len(bounds) - 1}))]
        return list(self.map(task, slices))
