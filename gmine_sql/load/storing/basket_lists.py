"""Groups the rows of a source into baskets, and merges those that name an item twice in one.

DuckDB groups sources of any size and with any keys. NumPy's vectorised sort is faster, so it takes
those whose keys are integers and whose rows are few enough to hold in memory.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, offsets
from gmine_sql.load.rows.basket_rows import BasketRows
from gmine_sql.load.storing.arriving_items import ArrivingItems
from gmine_sql.store.session import Session

MAX_SORTED_ROWS = 1 << 23
"""Sorting takes about 24 bytes a row, so 200 MB at most."""
BASKETS_AT_A_TIME = 4096
"""Few enough that their items are sorted within the processor's cache."""
NUMBERED = "row_number() OVER () - 1"
"""SQL that numbers the rows of any table, though on one thread only."""


class Grouped(NamedTuple):
    """A table of (basket, item_ids), with a row for each basket and each item once."""

    table: str
    repeats: int
    """How many rows of the source were merged with another."""
    position: str = NUMBERED
    """SQL that numbers the table's rows from 0."""


def group(session: Session, rows: BasketRows, items: ArrivingItems, prefix: str) -> Grouped:
    """Give the items their ids, and list them by basket. `prefix` is SQL that starts each key."""
    parts = {"dictionary": items.register(), **rows.parts}
    if rows.value is not None:
        table = session.scratch("grouped", session.sql("load/amounts.grouped", **parts))
        _, pairs = session.rows("load/transactions.totals", baskets=table)[0]
        return Grouped(table, items.pairs - pairs)
    if rows.integer_key and items.pairs and items.rows <= MAX_SORTED_ROWS:
        keys, lists = _sorted_into_baskets(session, session.sql("load/transactions.pairs", **parts))
        columns = {"position": np.arange(len(keys)), "key": keys}
        sent = session.send("sorted", {**columns, "item_ids": lists})
        table = session.sql("load/transactions.sorted", prefix=prefix, sorted=sent)
        return Grouped(table, items.pairs - len(lists.values), "position")
    listed = session.sql(
        "load/transactions.given_items" if items.itemless else "load/transactions.all_items"
    )
    query = session.sql("load/transactions.grouped", prefix=prefix, items=listed, **parts)
    return _without_repeats(session, session.scratch("grouped", query))


def _sorted_into_baskets(session: Session, query: str) -> tuple[Ints, Ragged]:
    """The keys in order, and each one's item ids. The query gives (key, item_id + 1 or else 0).

    Each row is packed into one integer, with its key in the high bits and its item in the low ones,
    so that one sort both groups the baskets and brings repeats together. With two bits for the
    item, the rows (6, 1), (5, 2), (6, 1) and (5, 3) sort as 0|10, 0|11, 1|01, 1|01, where keys
    count from the lowest. That gives basket 5 two items and basket 6 one. A key too long to be
    packed goes by its rank.
    """
    keys, ids = map(np.concatenate, zip(*session.batches(query)))
    bits, distinct_keys = int(ids.max()).bit_length(), None
    if (int(keys.max()) - int(keys.min())).bit_length() + bits > 63:
        distinct_keys, keys = np.unique(keys, return_inverse=True)

    lowest = keys.min()
    keys -= lowest
    pairs = keys.astype(np.uint32) if int(keys.max()) << bits < 1 << 32 else keys
    del keys
    pairs <<= bits
    pairs |= ids.view(np.uint32)
    pairs.sort()

    is_kept = np.append(True, pairs[1:] != pairs[:-1])
    np.bitwise_and(pairs, (1 << bits) - 1, out=ids, casting="unsafe")
    is_kept &= ids != 0
    ids -= 1
    pairs >>= bits
    starts = np.flatnonzero(np.concatenate([[True], pairs[1:] != pairs[:-1], [True]]))
    keys = pairs[starts[:-1]].astype(np.int64) + lowest if distinct_keys is None else distinct_keys
    if len(dropped := np.flatnonzero(~is_kept)):
        return keys, Ragged(starts - np.searchsorted(dropped, starts), ids[is_kept])
    return keys, Ragged(starts, ids)


def _without_repeats(session: Session, grouped: str) -> Grouped:
    """The same baskets, with each item once.

    DuckDB takes as long to look for repeats in lists as to make them. So NumPy finds the few
    baskets that have any, and only those go through `list_distinct`.
    """
    found = [np.zeros(0, np.int64)]
    for rows, sizes, items in session.batches(
        session.sql("load/transactions.lists", grouped=grouped)
    ):
        if len(items):
            found += [rows[each] for each in _repeats(sizes, items)]
    repeats = np.concatenate(found)
    if not len(repeats):
        return Grouped(grouped, 0)
    repeating = session.send("repeating", {"row": repeats})
    query = session.sql("load/transactions.without_repeats", grouped=grouped, repeating=repeating)
    return Grouped(query, len(repeats))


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
