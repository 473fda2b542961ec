"""Transaction filtering (§5.6) in memory. Importing this module loads Numba.

A *pack* holds the bitmaps of some g-items over just the baskets of one g-item, its member. Nodes
whose rarest g-item is that member are counted on the pack, where the bitmaps are much shorter.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items
from gmine_sql.kernels.bitmaps import Asked, Bitmaps, count_bits
from gmine_sql.kernels.intrinsics import LINE
from gmine_sql.kernels.jit import compiled, helper
from gmine_sql.kernels.packing import lay_out, pack

COUNTS_PER_PACKED_ROW = 12
COUNTS_PER_PLAN = 40
"""What packing costs, in the time of one count on the whole bitmaps."""
WORDS_PER_LISTED_ITEM = 64
"""About how many words are counted in the time that looking up one row of a pack takes."""
REUSE = 2
"""About how many batches a pack serves, as its subtree is walked."""


class Packs(NamedTuple):
    """A pack lies in `words` as its rows' number and length, their g-items, and the rows."""

    words: Ints
    places: Ints
    """By member: where its pack starts, or -1."""
    room: Ints
    """The range of `words` that new packs may fill. It is left reversed if it was too small."""


@helper
def add_needed(asked: Asked, nodes: Ints, row_of: Items, used: Items, size: int) -> int:
    """Extend `used[:size]` by the nodes' g-items. Returns its new size."""
    heads, start, stop, items, _, _ = asked
    seen = 0, 0
    for node in nodes:
        for column in range(heads.shape[1]):
            if row_of[heads[node, column]] < 0:
                row_of[heads[node, column]], used[size], size = size, heads[node, column], size + 1
        if start[node] < seen[0] or stop[node] > seen[1]:  # Siblings share their items.
            seen = start[node], stop[node]
            for at in range(start[node], stop[node]):
                if row_of[items[at]] < 0:
                    row_of[items[at]], used[size], size = size, items[at], size + 1
    return size


@helper
def pack_at(words: Ints, place: int) -> Bitmaps:
    rows, stride = words[place], words[place + 1]
    first = place + (rows + 1) // LINE * LINE + LINE
    return words[first : first + rows * stride].reshape(1, rows, stride)


@helper
def add_pack(bitmaps: Bitmaps, member: int, items: Items, packs: Packs) -> bool:
    """Returns whether there was room."""
    (words, places, room), layout = packs, lay_out(bitmaps, member)
    place, stride = room[0], (layout[0][-1, -1] + 2) * LINE
    room[0] += (len(items) + 1) // LINE * LINE + LINE + len(items) * stride
    if room[0] > room[1]:
        return False
    places[member], words[place], words[place + 1] = place, len(items), stride
    for row, item in enumerate(items):
        words[place + 2 + row] = item
    pack(bitmaps, member, layout, items, pack_at(words, place)[0])
    return True


@compiled
def count_filtered(
    bitmaps: Bitmaps, singles: Ints, asked: Asked, nodes: Ints, rarest: Items, packs: Packs
) -> None:
    """`count_bits`, but on a pack wherever there is one, or making one saves time."""
    (words, places, _), all_words = packs, len(bitmaps) * (bitmaps.shape[2] - LINE)
    row_of, used = np.full(len(singles), -1, np.int32), np.empty(len(singles), np.int32)
    plain = np.empty(len(nodes), np.int64)
    row_of[0] = left = last = 0
    while last < len(nodes):
        first, member = last, rarest[nodes[last]]
        while last < len(nodes) and rarest[nodes[last]] == member:
            last += 1
        run, held = nodes[first:last], 0 if places[member] < 0 else words[places[member]]
        work = asked.answer[run[-1] + 1] - asked.answer[run[0]] + 2 * len(run)
        saved, is_packed = work * (1 - 1.5 * singles[member] / singles[0]), False
        if saved * all_words > (held + 64) * WORDS_PER_LISTED_ITEM:
            for row in range(held):
                used[row] = words[places[member] + 2 + row]
                row_of[used[row]] = row
            size = add_needed(asked, run, row_of, used, held)
            cost = size * COUNTS_PER_PACKED_ROW + COUNTS_PER_PLAN
            repays = saved * (REUSE if work > 4 * size else 1) > cost
            is_packed = size == held or (repays and add_pack(bitmaps, member, used[:size], packs))
            if is_packed:
                count_bits(pack_at(words, places[member]), row_of, asked, run)
            for item in used[:size]:
                row_of[item] = -1
        for i in range(first, first if is_packed else last):
            plain[left], left = nodes[i], left + 1
    for item in range(len(singles)):
        row_of[item] = item
    count_bits(bitmaps, row_of, asked, plain[:left])
