"""Loads Numba on another thread while DuckDB reads data that is large enough to need it."""

import os
import threading
from collections.abc import Iterator, Sized
from contextlib import contextmanager, suppress
from pathlib import Path

from gmine_sql.kernels import jit

LEAST_BYTES = 2_000_000
LEAST_ROWS = 500_000
"""With a file or a frame of this size, a run seldom stays in SQL."""
PACKED_SUFFIXES = (".parquet", ".gz", ".zst", ".bz2", ".xz")
PACKING = 4
"""Such a file holds at least about this many times its size in text."""


@contextmanager
def preloading(source: object) -> Iterator[None]:
    """Load Numba during the block, if the source of baskets is large.

    The thread compiles nothing, so it is soon done. The block waits for it, so that no import of
    Numba races with it and nothing is left running at exit.
    """
    if jit.is_loaded() or not _is_large(source):
        yield
        return
    thread = threading.Thread(target=_load, name="gmine-preload")
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _load() -> None:
    with suppress(Exception):  # The run that needs Numba meets the same error, and reports it.
        jit.load()


def _is_large(source: object) -> bool:
    """Only where it costs nothing to ask. A relation's length would run its query."""
    if isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError):
            file = Path(source)
            packing = PACKING if file.suffix.lower() in PACKED_SUFFIXES else 1
            return file.stat().st_size * packing >= LEAST_BYTES
    in_memory = ("builtins", "pandas", "polars", "pyarrow")
    is_in_memory = type(source).__module__.partition(".")[0] in in_memory
    return is_in_memory and isinstance(source, Sized) and len(source) >= LEAST_ROWS
