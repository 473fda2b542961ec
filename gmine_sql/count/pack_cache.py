"""Keeps the memory counter's packs of filtered baskets from one batch to the next."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gmine_sql.kernels.bitmaps import aligned
from gmine_sql.kernels.filtering import Packs
from gmine_sql.kernels.intrinsics import LINE

MAX_BYTES_PER_USER = 128 << 20


class PackCache:
    """A *pack* is the bitmaps of only those baskets that hold one g-item (`kernels.filtering`).

    Each thread that uses the cache adds packs in a region of its own, which is given by its next
    free word and its end, and sees the packs that the others have finished.
    """

    def __init__(self, items: int, budget: int, users: int) -> None:
        words = min(max(budget, 0) // users, MAX_BYTES_PER_USER) // (8 * LINE) * LINE
        self._words, self._places = aligned(users * words), np.full(items, -1)
        self._free_regions = [np.array([user * words, (user + 1) * words]) for user in range(users)]
        self._lock = threading.Lock()
        self.full = False

    @contextmanager
    def use(self) -> Iterator[Packs]:
        """Lend a region to this thread, and show its new packs to the others afterwards."""
        with self._lock:
            before, region = self._places.copy(), self._free_regions.pop()
        packs = Packs(self._words, before.copy(), region)
        yield packs
        with self._lock:
            np.copyto(self._places, packs.places, where=packs.places != before)
            self._free_regions.append(region)
            self.full |= bool(region[0] > region[1])
