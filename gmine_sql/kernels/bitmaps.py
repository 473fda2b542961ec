"""Counts g-itemsets on bitmaps, for `count/bitmap_counter.py`. Importing this module loads Numba.

Each g-item has a bit for each basket. `set_bits` marks the g-items nearest to what was sold, and
`pass_up` gives a category the OR of its children. `count_bits` takes the AND of a node's head, and
counts the bits that this has in common with each of the node's items:

    basket       0 1 2 3 4
    tea          1 0 1 0 0
    coffee       0 1 1 0 0
    jam          1 1 0 1 0
    drinks       1 1 1 0 0    tea OR coffee

    the head {jam} with the items tea, coffee and drinks    →    the counts 1, 1 and 2

The baskets are cut into *tiles*, which are counted one after another, so that the rows in use stay
in the processor's cache.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.intrinsics import LINE, common_bits, narrow
from gmine_sql.kernels.jit import compiled, helper

Tile: TypeAlias = NDArray[np.int64]
"""`tile[item, word]` has the bits of 64 baskets. Each row ends in a `LINE` of unused words, since
rows whose length is a power of two would compete for the same places in the cache."""
Bitmaps: TypeAlias = NDArray[np.int64]
"""All tiles, as `bitmaps[tile, item, word]`."""


class Asked(NamedTuple):
    """The arrays of a `count.batch.Batch`, and the `counts` that are to be filled in.

    Node i asks for the count of `heads[i]` with each of `items[start[i]:stop[i]]`. Its answers go
    to `counts`, from `answer[i]` on.
    """

    heads: Sets
    start: Ints
    stop: Ints
    items: Items
    answer: Ints
    counts: Ints


@compiled
def set_bits(tile: Tile, baskets: Ragged, nearest_items: Ragged, first: int) -> None:
    """Mark each basket, numbered from `first`, for the g-items that its sold items lift to."""
    for row in range(len(baskets.starts) - 1):
        word, bit = (first + row) >> 6, 1 << ((first + row) & 63)
        for held in range(baskets.starts[row], baskets.starts[row + 1]):
            sold = baskets.values[held]
            for at in range(nearest_items.starts[sold], nearest_items.starts[sold + 1]):
                tile[nearest_items.values[at], word] |= bit


@compiled
def pass_up(tile: Tile, parents: Ragged) -> Ints:
    """Add each g-item's baskets to its parents'. Returns the g-items' counts.

    One pass is enough, since g-items are numbered before their ancestors.
    """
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

    `row_of` has each g-item's row in the bitmaps, which in a pack is not its own number.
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
