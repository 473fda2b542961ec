"""Transaction filtering (§5.6) on bitmaps. Importing this module loads Numba.

A *pack* holds the bitmaps of some g-items over just the baskets of one g-item, its *member*. Nodes
whose rarest g-item is that member are counted on the pack, where the bitmaps are much shorter:

    basket       0 1 2 3 4 5        the pack of jam
    jam          0 1 1 0 1 0        1 1 1
    tea          1 1 0 0 1 1        1 0 1
    scones       0 1 1 1 0 0        1 1 0

The head {jam, tea} with scones has the count 1 in both. `count/bitmap_counter.py` calls
`count_filtered`, which makes a pack wherever that saves more than it costs. `packing.py` moves the
bits, and `count/pack_cache.py` keeps the packs for the member's later batches.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items
from gmine_sql.kernels.bitmaps import Asked, Bitmaps, count_bits
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.jit import compiled, helper
from gmine_sql.kernels.packing import lay_out, pack

COUNTS_PER_PACKED_ROW = 12
"""Packing one g-item's row takes as long as so many counts on the whole bitmaps."""
COUNTS_PER_PACK = 40
"""Planning where a pack's bits go takes as long as so many counts."""
WORDS_PER_LISTED_ITEM = 64
"""About how many words are counted in the time that looking up one row of a pack takes."""
BATCHES_PER_PACK = 2
"""About how many batches a pack serves, as its subtree is walked."""


class Packs(NamedTuple):
    """The packs that have been made, and the memory for more."""

    words: Ints
    """The packs, end to end. Each has its number of rows, the length of a row and the g-item of
    each row, and then, from the next whole `LINE` on, the rows."""
    places: Ints
    """By member: where its pack starts, or -1."""
    free_range: Ints
    """The range of `words` that new packs may fill. Once a pack has not fitted, its start lies
    beyond its stop."""


@helper
def add_needed(asked: Asked, nodes: Ints, row_of: Items, used: Items, size: int) -> int:
    """Give a row to each g-item of these nodes that has none. Returns the new number of rows.

    `used[:size]` has the g-item of each row, and `row_of` has the row of each g-item, or -1.
    """
    heads, start, stop, items, _, _ = asked
    last_range = 0, 0
    for node in nodes:
        for column in range(heads.shape[1]):
            if row_of[heads[node, column]] < 0:
                row_of[heads[node, column]], used[size], size = size, heads[node, column], size + 1
        if start[node] < last_range[0] or stop[node] > last_range[1]:  # Else a sibling had them.
            last_range = start[node], stop[node]
            for at in range(start[node], stop[node]):
                if row_of[items[at]] < 0:
                    row_of[items[at]], used[size], size = size, items[at], size + 1
    return size


@helper
def pack_at(words: Ints, place: int) -> Bitmaps:
    """The rows of the pack that starts at `place`, as bitmaps with one tile."""
    rows, stride = words[place], words[place + 1]
    first = place + (rows + 1) // LINE * LINE + LINE
    return words[first : first + rows * stride].reshape(1, rows, stride)


@helper
def add_pack(bitmaps: Bitmaps, member: int, items: Items, packs: Packs) -> bool:
    """Pack these g-items over the member's baskets. Returns whether the pack fitted."""
    (words, places, free_range), layout = packs, lay_out(bitmaps, member)
    place, stride = free_range[0], (layout[0][-1, -1] + 2) * LINE
    free_range[0] += (len(items) + 1) // LINE * LINE + LINE + len(items) * stride
    if free_range[0] > free_range[1]:
        return False
    places[member], words[place], words[place + 1] = place, len(items), stride
    for row, item in enumerate(items):
        words[place + 2 + row] = item
    pack(bitmaps, member, layout, items, pack_at(words, place)[0])
    return True


@compiled
def count_filtered(
    bitmaps: Bitmaps, item_counts: Ints, asked: Asked, nodes: Ints, rarest: Items, packs: Packs
) -> None:
    """Do what `count_bits` does, but on a pack wherever there is one, or making one saves time.

    `rarest` has each node's rarest g-item, and neighbours that have the same one form a *run*.
    `item_counts[0]` is the number of baskets.
    """
    (words, places, _), all_words = packs, len(bitmaps) * (bitmaps.shape[2] - LINE)
    row_of, used = np.full(len(item_counts), -1, np.int32), np.empty(len(item_counts), np.int32)
    unpacked = np.empty(len(nodes), np.int64)
    row_of[0] = unpacked_count = last = 0
    while last < len(nodes):
        first, member = last, rarest[nodes[last]]
        while last < len(nodes) and rarest[nodes[last]] == member:
            last += 1
        run, packed_rows = nodes[first:last], 0 if places[member] < 0 else words[places[member]]
        work = asked.answer[run[-1] + 1] - asked.answer[run[0]] + 2 * len(run)
        # Packing leaves gaps, so a pack is reckoned at 1.5 bits for each of its baskets.
        saved, is_packed = work * (1 - 1.5 * item_counts[member] / item_counts[0]), False
        if saved * all_words > (packed_rows + 64) * WORDS_PER_LISTED_ITEM:
            for row in range(packed_rows):
                used[row] = words[places[member] + 2 + row]
                row_of[used[row]] = row
            size = add_needed(asked, run, row_of, used, packed_rows)
            cost = size * COUNTS_PER_PACKED_ROW + COUNTS_PER_PACK
            repays = saved * (BATCHES_PER_PACK if work > 4 * size else 1) > cost
            is_packed = size == packed_rows or (
                repays and add_pack(bitmaps, member, used[:size], packs)
            )
            if is_packed:
                count_bits(pack_at(words, places[member]), row_of, asked, run)
            for item in used[:size]:
                row_of[item] = -1
        if not is_packed:
            for node in run:
                unpacked[unpacked_count] = node
                unpacked_count += 1
    for item in range(len(item_counts)):
        row_of[item] = item
    count_bits(bitmaps, row_of, asked, unpacked[:unpacked_count])
