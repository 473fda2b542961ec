"""The memory counter's loops. Importing this module loads Numba.

`Bitmaps[tile, item]` is a run of words with one bit for each basket of that tile. Counting goes
tile by tile, so that the rows in use stay in the processor's cache. Each row ends in PADDING unused
words, which spread the rows over the cache's sets.
"""

from typing import Any, TypeAlias

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.jit import compiled

Bitmaps: TypeAlias = NDArray[np.int64]

PADDING = 8


@intrinsic  # type: ignore[untyped-decorator]
def popcount(_typing: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@compiled
def set_bits(bitmaps: Bitmaps, baskets: Items, sold: Items, lifts: Ragged, first: int) -> None:
    """For each row, mark its basket in the bitmap of every g-item that its sold item lifts to."""
    tile_bits = (bitmaps.shape[2] - PADDING) * 64
    tile = tile_start = 0
    for row in range(len(baskets)):
        basket = first + baskets[row]
        if not tile_start <= basket < tile_start + tile_bits:
            tile = basket // tile_bits
            tile_start = tile * tile_bits
        word, bit = (basket - tile_start) >> 6, 1 << (basket & 63)
        for at in range(lifts.starts[sold[row]], lifts.starts[sold[row] + 1]):
            bitmaps[tile, lifts.values[at], word] |= bit


@compiled
def count_bits(
    bitmaps: Bitmaps,
    heads: Sets,
    start: Ints,
    stop: Ints,
    items: Items,
    counts: Ints,
    filters: Ints,
) -> None:
    """Add to `counts`, for each head and each of its items, the baskets that hold both.

    `filters[d]` holds the baskets of a head's first d members, so that neighbouring heads share the
    work on their common prefix.
    """
    words, width = bitmaps.shape[2] - PADDING, heads.shape[1]
    for word in range(words):
        filters[0, word] = -1
    for tile in range(len(bitmaps)):
        entry = 0
        for node in range(len(heads)):
            depth = 0
            while node and depth < width and 0 != heads[node, depth] == heads[node - 1, depth]:
                depth += 1
            while depth < width and heads[node, depth] != 0:
                member, before, after = (
                    bitmaps[tile, heads[node, depth]],
                    filters[depth],
                    filters[depth + 1],
                )
                for word in range(words):
                    after[word] = before[word] & member[word]
                depth += 1
            head = filters[depth]
            for at in range(start[node], stop[node]):
                item = bitmaps[tile, items[at]]
                found = 0
                for word in range(words):
                    found += popcount(head[word] & item[word])
                counts[entry] += found
                entry += 1


@compiled
def list_baskets(bitmaps: Bitmaps, entries: int) -> tuple[Ints, Items]:
    """Turn the bitmaps around: the `Ragged` fields that list each basket's g-items."""
    words = bitmaps.shape[2] - PADDING
    starts = np.zeros(len(bitmaps) * words * 64 + 2, np.int64)
    values = np.empty(entries, np.int32)
    for filling in range(2):
        for tile in range(len(bitmaps)):
            for item in range(bitmaps.shape[1]):
                for word in range(words):
                    bits = bitmaps[tile, item, word]
                    while bits:
                        basket = (tile * words + word) * 64 + popcount(~bits & (bits - 1))
                        bits &= bits - 1
                        if filling:
                            values[starts[basket + 1]] = item
                        starts[basket + 2 - filling] += 1
        if not filling:
            for basket in range(1, len(starts)):
                starts[basket] += starts[basket - 1]
    return starts[:-1], values


@compiled
def count_from_baskets(
    bitmaps: Bitmaps,
    baskets: Ragged,
    heads: Items,
    start: Ints,
    stop: Ints,
    items: Items,
    counts: Ints,
) -> None:
    """`count_bits` for heads of one g-item in sparse data: tally what the head's baskets hold."""
    words = bitmaps.shape[2] - PADDING
    entry = 0
    for node in range(len(heads)):
        tally = np.zeros(bitmaps.shape[1], np.int64)
        for tile in range(len(bitmaps)):
            for word in range(words):
                bits = bitmaps[tile, heads[node], word]
                while bits:
                    basket = (tile * words + word) * 64 + popcount(~bits & (bits - 1))
                    bits &= bits - 1
                    for at in range(baskets.starts[basket], baskets.starts[basket + 1]):
                        tally[baskets.values[at]] += 1
        for at in range(start[node], stop[node]):
            counts[entry] = tally[items[at]]
            entry += 1
