"""Runs a kernel as plain Python while the job is small, and compiled once compiling repays itself.

Loading Numba and the wheel's machine code costs about a fifth of a second. Where the installation
has no such code, compiling takes several seconds. So a process first does a little work without
Numba, and a small job never waits for it.
"""

import functools
import importlib
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

MAX_INTERPRETED_VALUES = 100_000
"""Plain Python takes about half a second for arrays with this many values in all."""

kernels: list[Callable[..., Any]] = []
"""Every inner loop of the modules imported so far."""
dispatchers: dict[Callable[..., Any], Any] = {}
"""Numba's wrapper of each inner loop that was handed to it."""

_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()
_interpreted_values = 0


def is_loaded() -> bool:
    """Whether this process has loaded the compiler, so that it costs nothing more to use it."""
    return bool(dispatchers)


def load() -> None:
    """Load Numba now. From here on every kernel runs compiled, however small its arguments."""
    from numba.core.registry import cpu_target
    from numba.core.runtime import rtsys

    importlib.import_module("gmine_sql.kernels.bitmaps")
    rtsys.initialize(cpu_target.target_context)


def helper(function: Function) -> Function:
    """Mark a plain function that kernels call."""
    _helpers.append(function)
    return function


def prefetch(array: Any, at: int) -> None:
    """Have the processor fetch a flat place that will soon be read. Plain Python does nothing."""


def kernel(function: Function) -> Function:
    """Mark an inner loop over NumPy arrays, which may run as plain Python or compiled.

    The sizes of its array arguments stand for its work. Arrays inside a tuple are not counted.
    """
    kernels.append(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        global _interpreted_values
        if _interpreted_values <= MAX_INTERPRETED_VALUES:
            arrays = (each for each in arguments if isinstance(each, np.ndarray))
            _interpreted_values += sum(each.size for each in arrays)
            if _interpreted_values <= MAX_INTERPRETED_VALUES and not is_loaded():
                return function(*arguments)
        return _compile(function)(*arguments)

    return cast(Function, call)


def compiled(function: Function) -> Function:
    """Mark an inner loop that is of no use as plain Python."""
    kernels.append(function)
    return cast(Function, _compile(function))


@functools.cache
def _edition() -> str:
    """Names the cached code. Numba alone would miss a change to a helper in another file."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return f"_{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"


@functools.cache
def _compile(function: Callable[..., Any]) -> Any:
    import numba

    from gmine_sql.kernels.cache import KernelCache

    importlib.import_module("gmine_sql.kernels.intrinsics")  # It tells Numba what `prefetch` is.
    with _lock:
        if function not in dispatchers:
            while _helpers:
                numba.extending.register_jitable(forceinline=True)(_helpers.pop())
            function.__qualname__ += _edition()
            dispatcher = numba.njit(
                function, nogil=True, error_model="numpy", no_cfunc_wrapper=True
            )
            dispatcher._cache = KernelCache(function)  # As `cache=True` does with Numba's own.
            dispatchers[function] = dispatcher
    return dispatchers[function]
