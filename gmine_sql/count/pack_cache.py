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
    """Each of its users adds packs in a room of its own, and sees the others' finished ones."""

    def __init__(self, items: int, budget: int, users: int) -> None:
        room = min(max(budget, 0) // users, MAX_BYTES_PER_USER) // (8 * LINE) * LINE
        self._words, self._places = aligned(users * room), np.full(items, -1)
        self._rooms = [np.array([user * room, (user + 1) * room]) for user in range(users)]
        self._lock = threading.Lock()
        self.full = False

    @contextmanager
    def use(self) -> Iterator[Packs]:
        with self._lock:
            before, room = self._places.copy(), self._rooms.pop()
        packs = Packs(self._words, before.copy(), room)
        yield packs
        with self._lock:
            np.copyto(self._places, packs.places, where=packs.places != before)
            self._rooms.append(room)
            self.full |= bool(room[0] > room[1])
