"""Counts sparse data from lists, for `count/list_counter.py`. Importing this module loads Numba.

A *tally* walks the baskets of one g-item, its *member*, and adds one for each g-item that they
hold. That counts all of the member's pairs, and reads no other basket:

    basket 0: tea, jam    basket 1: tea, scones    basket 2: tea, jam    basket 3: jam, scones

    jam is in the baskets 0, 2 and 3    →    its tally is tea 2, jam 3, scones 1

With a minimum count of 2, `frequent_pairs` thus lists tea, and jam itself, as the partners of jam.

Clearing the array would take longer than a rare member's tally. So each tally counts up from a
`base` that no earlier one has passed, and an entry below the base stands for 0.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged
from gmine_sql.kernels.bitmaps import Asked, aligned, count_bits
from gmine_sql.kernels.filtering import add_needed
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.jit import compiled, helper, prefetch

WORDS_PER_PACK = 1 << 16
"""A member's baskets are packed so many at a time that their bitmaps stay in the cache."""
PREFETCH_DISTANCE = 6
"""A member's baskets lie far apart in memory, so each is fetched this many baskets early."""


class Lists(NamedTuple):
    """The baskets, listed both ways round."""

    held: Ragged
    """Each basket's g-items."""
    holders: Ragged
    """Each g-item's baskets."""


@compiled
def extended(baskets: Ragged, nearest_items: Ragged, closures: Ragged) -> tuple[Ints, Items]:
    """How many g-items each basket of sold items holds, and these g-items, end to end."""
    most = 1
    for sold in baskets.values[baskets.starts[0] : baskets.starts[-1]]:
        for nearest in range(nearest_items.starts[sold], nearest_items.starts[sold + 1]):
            item = nearest_items.values[nearest]
            most += closures.starts[item + 1] - closures.starts[item]
    sizes, items = np.empty(len(baskets.starts) - 1, np.int64), np.empty(most, np.int32)
    last_holder, found = np.full(len(closures.starts), -1, np.int32), 0
    for basket in range(len(sizes)):
        before = found
        for held in range(baskets.starts[basket], baskets.starts[basket + 1]):
            sold = baskets.values[held]
            for nearest in range(nearest_items.starts[sold], nearest_items.starts[sold + 1]):
                item = nearest_items.values[nearest]
                for at in range(closures.starts[item], closures.starts[item + 1]):
                    items[found] = above = closures.values[at]
                    found += last_holder[above] != basket
                    last_holder[above] = basket
        sizes[basket] = found - before
    return sizes, items[:found].copy()


@compiled
def turned(lists: Ragged, size: int) -> tuple[Ints, Items]:
    """The `Ragged` fields that list, for each value below `size`, its keys in rising order."""
    starts, keys = np.zeros(size + 2, np.int64), np.empty(len(lists.values), np.int32)
    for value in lists.values:
        starts[np.uint32(value + 2)] += 1
    for value in range(1, len(starts)):
        starts[value] += starts[value - 1]
    for key in range(len(lists.starts) - 1):
        for at in range(lists.starts[key], lists.starts[key + 1]):
            after = np.uint32(lists.values[at] + 1)
            keys[np.uint64(starts[after])] = key
            starts[after] += 1
    return starts[:-1], keys


@helper
def basket_at(lists: Lists, row: int) -> int:
    """The basket at one place of `holders.values`. It also prefetches those that come next."""
    (held, holders), last = lists, len(lists.holders.values) - 1
    prefetch(held.starts, holders.values[min(row + 2 * PREFETCH_DISTANCE, last)])
    prefetch(held.values, held.starts[holders.values[min(row + PREFETCH_DISTANCE, last)]])
    return int(holders.values[row])


@helper
def tally_of(
    lists: Lists, member: int, tally: Items, base: int, min_count: int, found: Items
) -> int:
    """Tally a member's pairs; `found` gets those that reach `min_count`. Returns how many."""
    (held, holders), size, low, goal = lists, 0, np.int32(base), np.int32(base + min_count)
    for row in range(holders.starts[member], holders.starts[member + 1]):
        basket = basket_at(lists, row)
        for at in range(np.uint64(held.starts[basket]), np.uint64(held.starts[basket + 1])):
            item = np.uint32(held.values[at])
            tally[item] = count = np.int32(max(tally[item], low) + 1)
            if count == goal:
                found[size], size = item, size + 1
    return size


@compiled
def frequent_pairs(
    lists: Lists, members: Items, min_count: int, partners: Items, counts: Items, sizes: Ints
) -> None:
    """List the g-items that share at least `min_count` baskets with each member.

    They go end to end into `partners` and `counts`, and `sizes` gets their number for each member.
    It stops at the first member whose partners do not fit, and leaves the rest of `sizes` as it is.
    """
    starts = lists.holders.starts
    tally, reached = np.zeros(len(starts), np.int32), np.empty(len(starts), np.int32)
    found = base = 0
    for row, member in enumerate(members):
        size = tally_of(lists, member, tally, base, min_count, reached)
        if found + size > len(partners):
            break
        for item in reached[:size]:
            partners[found], counts[found], found = item, tally[item] - base, found + 1
        sizes[row], base = size, base + starts[member + 1] - starts[member]


@compiled
def count_listed(lists: Lists, asked: Asked, nodes: Ints, rarest: Items) -> None:
    """Count these nodes, which come in runs of the same rarest g-item, on that g-item's baskets.

    A head of one g-item takes a tally. For longer ones the baskets become a pack of short bitmaps.
    """
    heads, start, stop, items, answer, counts = asked
    starts = lists.holders.starts
    tally, longer = np.zeros(len(starts), np.int32), np.empty(len(nodes), np.int64)
    row_of, used = np.full(len(starts), -1, np.int32), np.empty(len(starts), np.int32)
    row_of[0] = last = base = next_base = 0
    while last < len(nodes):
        member, longer_count, is_tallied = rarest[nodes[last]], 0, False
        while last < len(nodes) and rarest[nodes[last]] == member:
            node, last = nodes[last], last + 1
            if heads.shape[1] > 1 and heads[node, 1] != 0:
                longer[longer_count], longer_count = node, longer_count + 1
                continue
            if not is_tallied:
                base, next_base, is_tallied = (
                    next_base,
                    next_base + starts[member + 1] - starts[member],
                    True,
                )
                tally_of(lists, member, tally, base, 0, used)
            for at in range(start[node], stop[node]):
                counts[answer[node] + at - start[node]] = max(tally[items[at]] - base, 0)
        if longer_count:
            size = add_needed(asked, longer[:longer_count], row_of, used, 0)
            count_packed(lists, member, row_of, size, asked, longer[:longer_count])
            for item in used[:size]:
                row_of[item] = -1


@helper
def count_packed(
    lists: Lists, member: int, row_of: Items, rows: int, asked: Asked, nodes: Ints
) -> None:
    """Count nodes on bitmaps of the member's baskets, which are made here from the lists.

    `row_of` is -1 for a g-item that no node needs. Its bits go to an extra last row that is never
    read, which is faster than a test for each g-item.
    """
    held, last = lists.held, lists.holders.starts[member + 1]
    step = max(WORDS_PER_PACK // (rows * LINE), 1) * LINE * 64
    for first in range(lists.holders.starts[member], last, step):
        baskets = min(step, last - first)
        stride = ((baskets - 1) // (64 * LINE) + 2) * LINE
        pack = aligned((rows + 1) * stride).reshape(1, rows + 1, stride)
        for place in range(baskets):
            basket, word, bit = basket_at(lists, first + place), place >> 6, 1 << (place & 63)
            for at in range(np.uint64(held.starts[basket]), np.uint64(held.starts[basket + 1])):
                pack[0, row_of[np.uint32(held.values[at])], word] |= bit
        count_bits(pack, row_of, asked, nodes)
