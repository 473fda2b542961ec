"""Shares work among cores. Compiled kernels let go of the interpreter's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from gmine_sql.kernels.arrays import Ints

TaskResult = TypeVar("TaskResult")

LEAST_SECONDS = 3e-4
"""Less work than this is not worth waking a thread for."""
TASKS_PER_THREAD = 3
"""How many tasks to start ahead, so that the threads stay busy while the caller stores results."""


class Threads(ThreadPoolExecutor):
    """A pool of `count` threads, which either run whole tasks or share one piece of work.

    While a task from `start` is out, `each` and `share` leave the pool alone and work on the thread
    that calls them. The pool's threads may all be waiting for a lock that this thread holds.
    """

    def __init__(self, count: int) -> None:
        super().__init__(count, "gmine")
        self.count = count
        self._tasks_out = 0

    def start(self, task: Callable[[], TaskResult]) -> Callable[[], TaskResult]:
        """Start a task on a thread of the pool. Returns the function that waits for its result."""
        self._tasks_out += 1
        future = self.submit(task)

        def wait() -> TaskResult:
            result = future.result()
            self._tasks_out -= 1
            return result

        return wait

    def each(
        self, task: Callable[..., TaskResult], *arguments: Iterable[Any]
    ) -> Iterator[TaskResult]:
        """Like `map`, on the pool's threads if they are free."""
        return map(task, *arguments) if self._tasks_out else self.map(task, *arguments)

    def share(
        self, task: Callable[[slice], TaskResult], bounds: Ints, seconds: float
    ) -> list[TaskResult]:
        """Cut rows into slices of equal work, and run the task on all.

        Row i has `bounds[i + 1] - bounds[i]` units of work, and a unit takes about `seconds`.
        """
        tasks = min(int(bounds[-1] * seconds / LEAST_SECONDS), 2 * self.count)
        if tasks < 2 or self.count < 2 or self._tasks_out:
            return [task(slice(0, len(bounds) - 1))]
        cuts = np.searchsorted(bounds, np.arange(1, tasks) * bounds[-1] // tasks).tolist()
        slices = [slice(*two) for two in pairwise(sorted({0, *cuts, len(bounds) - 1}))]
        return list(self.map(task, slices))
