"""Shares a batch's work among cores. Compiled kernels let go of the interpreter's lock."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import ParamSpec, TypeAlias, TypeVar

import numpy as np

from gmine_sql.kernels.arrays import Ints

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Calls: TypeAlias = list[Callable[[], object]]

LEAST_SECONDS = 3e-4
"""Less work than this is not worth waking a thread for."""


class _Task(threading.local):
    put_off: Calls | None = None
    """What the task that this thread is running leaves for the caller."""


_task = _Task()


def in_order(function: Callable[Arguments, object]) -> Callable[Arguments, None]:
    """Calls from a task are put off, and run on the caller's thread in the order of the tasks.

    So results, logs and callbacks come one at a time, and in the same order in every run.
    """

    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        if _task.put_off is None:
            function(*arguments, **keywords)
        else:
            _task.put_off.append(partial(function, *arguments, **keywords))

    return call


def catch_up(backlog: Calls) -> None:
    while backlog:
        backlog.pop(0)()


class Threads(ThreadPoolExecutor):
    def __init__(self, count: int) -> None:
        super().__init__(count, "gmine")
        self.count = count

    def share(
        self,
        task: Callable[[slice], Result],
        bounds: Ints,
        seconds: float,
        each: int = 1,
        backlog: Calls | None = None,
    ) -> list[Result]:
        """Cut rows into slices of equal work, up to `each` a thread, and run the task on all.

        Row i has `bounds[i + 1] - bounds[i]` units of work, and a unit takes about `seconds`. The
        calls of a `backlog` run meanwhile, and those that these tasks put off take their place.
        """
        put_off = [] if backlog is None else backlog
        tasks = min(int(bounds[-1] * seconds / LEAST_SECONDS), self.count * each)
        if tasks < 2 or self.count < 2 or _task.put_off is not None:
            catch_up(put_off)
            return [task(slice(0, len(bounds) - 1))]

        def run(rows: slice) -> tuple[Result, Calls]:
            _task.put_off = []
            try:
                return task(rows), _task.put_off
            finally:
                _task.put_off = None

        cuts = np.searchsorted(bounds, np.arange(1, tasks) * bounds[-1] // tasks).tolist()
        running = self.map(
            run, [slice(*two) for two in pairwise(sorted({0, *cuts, len(bounds) - 1}))]
        )
        catch_up(put_off)
        done = list(running)
        put_off += [call for _, calls in done for call in calls]
        if backlog is None:
            catch_up(put_off)
        return [result for result, _ in done]
