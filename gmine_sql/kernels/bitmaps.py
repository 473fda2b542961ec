"""The memory counter's loops. Importing this module loads Numba.

`Bitmaps[tile, item]` is a run of words with one bit for each basket of that tile. Counting goes
tile by tile, so that the rows in use stay in the processor's cache. Each row ends in a LINE of
unused words, which spreads the rows over the cache's sets.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.intrinsics import LINE, common_bits, narrow
from gmine_sql.kernels.jit import compiled, helper

Bitmaps: TypeAlias = NDArray[np.int64]


class Asked(NamedTuple):
    """A batch's arrays, and its `counts`, in which node i's answers start at `answer[i]`."""

    heads: Sets
    start: Ints
    stop: Ints
    items: Items
    answer: Ints
    counts: Ints


@compiled
def set_bits(tile: Ints, baskets: Ragged, nearest_items: Ragged, first: int) -> None:
    """Mark each basket, numbered from `first`, for the g-items that its sold items lift to."""
    for row in range(len(baskets.starts) - 1):
        word, bit = (first + row) >> 6, 1 << ((first + row) & 63)
        for held in range(baskets.starts[row], baskets.starts[row + 1]):
            sold = baskets.values[held]
            for at in range(nearest_items.starts[sold], nearest_items.starts[sold + 1]):
                tile[nearest_items.values[at], word] |= bit


@compiled
def pass_up(tile: Ints, parents: Ragged) -> Ints:
    """Add each g-item's baskets to its parents'. Returns the g-items' counts."""
    counts, stride = np.empty(len(tile), np.int64), tile.shape[1]
    for item in range(len(tile)):
        counts[item] = common_bits(tile, item * stride, tile, item * stride, stride // LINE)
        for edge in range(parents.starts[item], parents.starts[item + 1]):
            own, above = tile[item], tile[parents.values[edge]]
            for word in range(stride):
                above[word] |= own[word]
    return counts


@helper
def aligned(size: int) -> Ints:
    """Zeroed words that start on a cache line, so that no vector load straddles two."""
    words = np.zeros(size + LINE, np.int64)
    skip = (LINE - np.int64(words.ctypes.data) // 8 % LINE) % LINE
    return words[skip : skip + size]


@compiled
def count_bits(bitmaps: Bitmaps, row_of: Items, asked: Asked, nodes: Ints) -> None:
    """Add to the counts of these nodes the baskets that hold the head and each item.

    `filters[d]` holds the baskets of a head's first d members, so that neighbouring heads share the
    work on their common prefix.
    """
    heads, start, stop, items, answer, counts = asked
    rows, stride, width = bitmaps.shape[1], bitmaps.shape[2], heads.shape[1]
    words = stride - LINE
    filters = aligned((width + 1) * words).reshape(width + 1, words)
    for word in range(words):
        filters[0, word] = -1
    for tile in range(len(bitmaps)):
        last = -1
        for node in nodes:
            depth = 0
            while last >= 0 and depth < width and 0 != heads[node, depth] == heads[last, depth]:
                depth += 1
            while depth < width and heads[node, depth] != 0:
                member = (tile * rows + row_of[heads[node, depth]]) * stride
                narrow(filters, depth * words, bitmaps, member, words // LINE)
                depth += 1
            shift, last = answer[node] - start[node], node
            for at in range(start[node], stop[node]):
                item = (tile * rows + row_of[items[at]]) * stride
                counts[at + shift] += common_bits(
                    filters, depth * words, bitmaps, item, words // LINE
                )
