"""Runs a kernel as plain Python while the job is small, and compiled once compiling repays itself.

Loading Numba and its cache costs about half a second, and several seconds the first time. So a
process first spends about that long without it, and a small job never waits for a compiler.
"""

import functools
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

MAX_INTERPRETED_VALUES = 100_000
"""Plain Python takes about half a second for arrays with this many values in all."""

_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()
_interpreted_values = 0


def is_loaded() -> bool:
    """Whether this process has loaded the compiler, so that it costs nothing more to use it."""
    return _compile.cache_info().currsize > 0


def helper(function: Function) -> Function:
    """Mark a plain function that kernels call."""
    _helpers.append(function)
    return function


def kernel(function: Function) -> Function:
    """Mark an inner loop over NumPy arrays."""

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
    return cast(Function, _compile(function))


@functools.cache
def _edition() -> str:
    """Names the cached code. Numba alone would miss a change to a helper in another file."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return f"_{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"


@functools.cache
def _compile(function: Callable[..., Any]) -> Any:
    import numba

    from gmine_sql.kernels.cache import ForgivingCache

    with _lock:
        while _helpers:
            numba.extending.register_jitable(forceinline=True)(_helpers.pop())
    function.__qualname__ += _edition()
    dispatcher = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # Neither the package's folder nor the user's can be written.
        dispatcher._cache = ForgivingCache(function)  # As `cache=True` does with Numba's own.
    return dispatcher
