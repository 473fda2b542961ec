"""Where a kernel's compiled code comes from: the wheel, Numba's cache, or else the compiler.

Neither store can fail a run. Importing this module loads Numba.
"""

import functools
import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, NullCache

from gmine_sql.kernels import shipped

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())  # The library fingerprints nothing unless logging is set up.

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


class KernelCache(NullCache):  # type: ignore[misc]
    """A cache whose damaged files and full disk cost only the time to compile again."""

    is_bypassed = False
    """Set while the wheel's code is made, which needs more of a kernel than a cache keeps."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @functools.cached_property
    def _local(self) -> Any:
        """What this machine compiled earlier, where `cache=True` would keep it."""
        try:
            return FunctionCache(self._function)
        except RuntimeError:  # Neither the package's folder nor the user's can be written.
            return NullCache()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if self.is_bypassed:
            return None
        found = None
        with suppress(*_UNUSABLE):
            found = shipped.load(self._function, sig, target_context)
        try:
            found = found or self._local.load_overload(sig, target_context)
        except _UNUSABLE:
            with suppress(OSError):
                self._local.flush()  # Writes an empty index, from which saving starts afresh.
        if found is None:
            _announce_compiling()
            log.debug("Compiling %s.%s%s", self._function.__module__, self._function.__name__, sig)
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        if not self.is_bypassed:
            with suppress(*_UNUSABLE):
                self._local.save_overload(sig, data)


@functools.cache
def _announce_compiling() -> None:
    """Once in a process."""
    log.warning(
        "Compiling gmine_sql's inner loops, which takes some seconds: this installation has no "
        "machine code for them yet. Later runs reuse it."
    )
