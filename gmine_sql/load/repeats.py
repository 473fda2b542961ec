"""Merges the rows that name an item twice in one basket.

DuckDB takes as long to look for repeats in lists as to make them. So NumPy's vectorised sort finds
the few baskets that have any, and only those go through `list_distinct`.
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, offsets
from gmine_sql.store.session import Session

BASKETS_AT_A_TIME = 4096
"""Few enough that their items are sorted within the processor's cache."""


def without_repeats(session: Session, grouped: str) -> tuple[str, int]:
    """A table of (basket, item_ids) with each item once, and how many repeats that drops."""
    found = [np.zeros(0, np.int64)]
    for rows, sizes, items in session.batches(
        session.sql("load/transactions.lists", grouped=grouped)
    ):
        if len(items):
            found += [rows[each] for each in _repeats(sizes, items)]
    repeats = np.concatenate(found)
    if not len(repeats):
        return grouped, 0
    repeating = session.send("repeating", {"row": repeats})
    query = session.sql("load/transactions.without_repeats", grouped=grouped, repeating=repeating)
    return query, len(repeats)


def _repeats(sizes: Ints, items: Items) -> list[Ints]:
    """For each repeat, the position of its basket. A 32-bit key holds both basket and item."""
    bits, starts, found = int(items.max()).bit_length(), offsets(sizes), []
    step = min(BASKETS_AT_A_TIME, 1 << 32 - bits)
    baskets = np.arange(step, dtype=np.uint32) << bits
    for first in range(0, len(sizes), step):
        last = min(first + step, len(sizes))
        keys = np.repeat(baskets[: last - first], sizes[first:last])
        keys |= items[starts[first] : starts[last]].view(np.uint32)
        keys.sort()
        found.append(first + (keys[1:][keys[1:] == keys[:-1]] >> bits).astype(np.int64))
    return found
