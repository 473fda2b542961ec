"""Runs a kernel as plain Python while the job is small, and compiled once compiling repays itself.

Loading Numba and its cache costs about half a second, and several seconds the first time. So a
process first spends about that long without it, and a small job never waits for a compiler.
"""

import functools
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

PATIENCE = 0.5
"""Seconds of slow work that a process does before it loads the compiler."""

_SECONDS_PER_VALUE = 5e-6
_helpers: list[Callable[..., Any]] = []
_lock = threading.Lock()
_spent = 0.0


def repays(seconds: float) -> bool:
    """Whether to compile, rather than do work that takes about this long without the compiler."""
    global _spent
    if _spent + seconds > PATIENCE:
        _spent = float("inf")
    return _spent > PATIENCE


def spend(seconds: float) -> None:
    """Note time that the compiler would have saved."""
    global _spent
    _spent += seconds


def helper(function: Function) -> Function:
    """Mark a plain function that kernels call."""
    _helpers.append(function)
    return function


def kernel(function: Function) -> Function:
    """Mark an inner loop over NumPy arrays."""

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        values = sum(each.size for each in arguments if isinstance(each, np.ndarray))
        if repays(values * _SECONDS_PER_VALUE):
            return _compile(function)(*arguments)
        started = time.perf_counter()
        result = function(*arguments)
        spend(time.perf_counter() - started)
        return result

    return cast(Function, call)


def compiled(function: Function) -> Function:
    """Mark an inner loop that is of no use as plain Python."""
    spend(float("inf"))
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
