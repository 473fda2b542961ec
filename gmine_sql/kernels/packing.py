"""Shortens bitmaps to the baskets of one g-item, the member. Importing this module loads Numba.

`filtering.py` makes its packs with this. Of each word, the bits that the member has too are moved
together. That is the "compress" of Warren's *Hacker's Delight*, §7-4:

    the member     0 1 1 0 1 0
    a g-item       1 1 0 0 1 1
    packed           1 0   1      →    1 0 1

The order of the baskets does not matter, so the eight words of a line are packed side by side, with
vector instructions. Each word's bits go on top of those that the same word of the target line holds
already. When one of the eight would overflow, all go on to the next target line.
"""

from typing import TypeAlias

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items
from gmine_sql.kernels.bitmaps import Bitmaps, Tile, aligned
from gmine_sql.kernels.intrinsics import LINE, MOVES, popcount, squeeze_line
from gmine_sql.kernels.jit import helper

Destinations: TypeAlias = tuple[Ints, Ints]
"""`targets[tile, line]` is the line of the pack that a line goes to, and `shifts[tile, word]` is
the place in its target word at which a word's bits start."""
MovePlan: TypeAlias = Ints
"""A column for each word of a tile. Row 0 has the bits to keep, the next `MOVES` rows have the bits
that each move takes to the right, and then come the shifts. A last row is working space."""


@helper
def lay_out(bitmaps: Bitmaps, member: int) -> Destinations:
    """Where the bits of the member's baskets go. It is the same for every row of its pack."""
    tiles, words = len(bitmaps), bitmaps.shape[2] - LINE
    targets, shifts = np.empty((tiles, words // LINE), np.int64), np.empty((tiles, words), np.int64)
    filled, target = np.zeros(LINE, np.int64), 0
    for tile in range(tiles):
        for line in range(words // LINE):
            fullest = 0
            for lane in range(LINE):
                bits = popcount(bitmaps[tile, member, line * LINE + lane])
                fullest = max(fullest, filled[lane] + bits)
            target += fullest > 64
            targets[tile, line] = target
            for lane in range(LINE):
                shift = filled[lane] * (fullest <= 64)
                shifts[tile, line * LINE + lane] = shift & 63
                filled[lane] = shift + popcount(bitmaps[tile, member, line * LINE + lane])
    return targets, shifts


@helper
def plan_moves(wanted: Ints, plan: MovePlan) -> None:
    """Plan the moves that bring each word's wanted bits together at its low end.

    A bit must go right by the number of unwanted bits below it. Move k goes 2^k places, so it takes
    the bits for which that number has bit k set. The XORs work that out for all bits at once.
    """
    bits, gaps = plan[MOVES + 1], plan[MOVES + 2]
    for word in range(len(bits)):
        plan[0, word] = bits[word] = wanted[word]
        gaps[word] = ~wanted[word] << 1
    for move in range(MOVES):
        moving, distance = plan[1 + move], np.uint64(1 << move)
        for word in range(len(bits)):
            odd = gaps[word]
            for doubling in range(MOVES):
                odd ^= odd << (1 << doubling)
            moving[word] = odd & bits[word]
            bits[word] = bits[word] ^ moving[word] | np.int64(np.uint64(moving[word]) >> distance)
            gaps[word] &= ~odd


@helper
def pack(bitmaps: Bitmaps, member: int, layout: Destinations, items: Items, packed: Tile) -> None:
    """Fill a zeroed row of `packed` for each g-item, with its bits of the member's baskets."""
    (targets, shifts), rows, stride = layout, bitmaps.shape[1], bitmaps.shape[2]
    words, lines = stride - LINE, stride // LINE - 1
    plan = aligned((MOVES + 3) * words).reshape(MOVES + 3, words)
    for tile in range(len(bitmaps)):
        plan_moves(bitmaps[tile, member], plan)
        for word in range(words):
            plan[MOVES + 1, word] = shifts[tile, word]
        for row, item in enumerate(items):
            at, to = (tile * rows + item) * stride, row * packed.shape[1]
            for line in range(lines):
                target = to + targets[tile, line] * LINE
                squeeze_line(bitmaps, at + line * LINE, plan, line * LINE, packed, target, lines)
