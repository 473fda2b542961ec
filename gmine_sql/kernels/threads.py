"""Shares work among cores. Compiled kernels let go of the interpreter's lock."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar

import numpy as np

from gmine_sql.kernels.arrays import Ints

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Calls: TypeAlias = list[Callable[[], object]]

LEAST_SECONDS = 3e-4
"""Less work than this is not worth waking a thread for."""
TASKS_PER_THREAD = 3
"""Enough that the threads stay busy while the caller stores what they found."""


class _Task(threading.local):
    put_off: Calls | None = None
    """What the task that this thread is running leaves for the caller."""


_task = _Task()


def in_order(function: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """Calls from a pipeline's task are put off until the caller finishes that task.

    So results, logs and callbacks come one at a time, and in the same order in every run.
    """

    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        if _task.put_off is None:
            function(*arguments, **keywords)
        else:
            _task.put_off.append(partial(function, *arguments, **keywords))

    return call


class Threads(ThreadPoolExecutor):
    def __init__(self, count: int) -> None:
        super().__init__(count, "gmine")
        self.count = count
        self.in_pipelines = 0
        """Tasks that were started on these threads, and are not finished yet."""

    def each(self, task: Callable[..., Result], *arguments: Iterable[Any]) -> Iterator[Result]:
        """Like `map`, but beside a pipeline's tasks the caller works alone."""
        return map(task, *arguments) if self.in_pipelines else self.map(task, *arguments)

    def share(self, task: Callable[[slice], Result], bounds: Ints, seconds: float) -> list[Result]:
        """Cut rows into slices of equal work, and run the task on all.

        Row i has `bounds[i + 1] - bounds[i]` units of work, and a unit takes about `seconds`.
        Beside a pipeline's tasks the caller works alone: they may be waiting for its lock.
        """
        tasks = min(int(bounds[-1] * seconds / LEAST_SECONDS), 2 * self.count)
        if tasks < 2 or self.count < 2 or self.in_pipelines:
            return [task(slice(0, len(bounds) - 1))]
        cuts = np.searchsorted(bounds, np.arange(1, tasks) * bounds[-1] // tasks).tolist()
        slices = [slice(*two) for two in pairwise(sorted({0, *cuts, len(bounds) - 1}))]
        return list(self.map(task, slices))


class Pipeline(Generic[Result]):
    """Tasks that run side by side, and are finished in the order in which they were started."""

    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._started: deque[Future[tuple[Result, Calls]] | tuple[Result, Calls]] = deque()
        self._room = TASKS_PER_THREAD * threads.count

    def __len__(self) -> int:
        return len(self._started)

    @property
    def full(self) -> bool:
        return len(self._started) >= self._room

    def start(self, task: Callable[[], Result], aside: bool) -> None:
        """Run a task on another thread, or else here and now, and then no other beside it."""
        if aside and self._threads.count > 1:
            self._room = TASKS_PER_THREAD * self._threads.count
            self._threads.in_pipelines += 1
            self._started.append(self._threads.submit(_putting_off, task))
        else:
            self._room = 1
            self._started.append((task(), []))

    def finish(self) -> Result:
        """Wait for the oldest task, and make the calls that it put off."""
        if isinstance(oldest := self._started.popleft(), Future):
            oldest = oldest.result()
            self._threads.in_pipelines -= 1
        result, calls = oldest
        while calls:
            calls.pop(0)()
        return result


def _putting_off(task: Callable[[], Result]) -> tuple[Result, Calls]:
    _task.put_off = []
    try:
        return task(), _task.put_off
    finally:
        _task.put_off = None
