"""Numba's cache of compiled kernels, made unable to fail a run. Importing this loads Numba."""

import pickle
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache

_UNUSABLE = (
    OSError,
    EOFError,
    pickle.UnpicklingError,
    ArithmeticError,
    AttributeError,
    ImportError,
    LookupError,
    TypeError,
    ValueError,
)
"""What a full disk or a damaged pickle raises. A job's timeout, say, must still get through."""


class ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache whose damaged files and full disk cost only the time to compile again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except _UNUSABLE:
            with suppress(OSError):
                self.flush()  # Writes an empty index, from which the next save starts afresh.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(*_UNUSABLE):
            super().save_overload(sig, data)
