"""Shortens bitmaps to the baskets of one g-item. Importing this module loads Numba.

The order of the baskets does not matter, so a whole line is packed at once: each word's wanted bits
close ranks, and go on top of those that the same word of the target line holds already.
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items
from gmine_sql.kernels.bitmaps import Bitmaps, aligned
from gmine_sql.kernels.intrinsics import LINE, MOVES, popcount, squeeze_line
from gmine_sql.kernels.jit import helper


@helper
def lay_out(bitmaps: Bitmaps, member: int) -> tuple[Ints, Ints]:
    """By tile, the target of each line, and the place in its target word of each word's bits."""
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
def plan_moves(wanted: Ints, plan: Ints) -> None:
    """Move k takes the bits whose number of gaps to the right has bit k set (a parallel suffix)."""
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
def pack(
    bitmaps: Bitmaps, member: int, layout: tuple[Ints, Ints], items: Items, packed: Ints
) -> None:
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
