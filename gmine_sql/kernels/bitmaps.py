"""The memory counter's loops. Importing this module loads Numba.

`Bitmaps[tile, item]` is a run of words with one bit for each basket of that tile. Counting goes
tile by tile, so that the rows in use stay in the processor's cache. Each row ends in a LINE of
unused words, which spreads the rows over the cache's sets.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.intrinsics import LINE, common_bits, popcount
from gmine_sql.kernels.jit import compiled

Bitmaps: TypeAlias = NDArray[np.int64]

WORDS_PER_PACKED_BIT = 7
"""About how many words are counted in the time that packing one basket of one g-item takes."""


class Asked(NamedTuple):
    """A batch's arrays, and its `counts`, in which node i's answers start at `answer[i]`."""

    heads: Sets
    start: Ints
    stop: Ints
    items: Items
    answer: Ints
    counts: Ints


@compiled
def set_bits(bitmaps: Bitmaps, baskets: Items, sold: Items, lifts: Ragged, first: int) -> None:
    """For each row, mark its basket in the bitmap of every g-item that its sold item lifts to."""
    tile_bits = (bitmaps.shape[2] - LINE) * 64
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
def aligned(size: int) -> Ints:
    """Words that start on a cache line, so that no vector load straddles two. Not yet zeroed."""
    words = np.empty(size + LINE, np.int64)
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
                row = row_of[heads[node, depth]]
                for word in range(words):
                    filters[depth + 1, word] = filters[depth, word] & bitmaps[tile, row, word]
                depth += 1
            shift, last = answer[node] - start[node], node
            for at in range(start[node], stop[node]):
                item = (tile * rows + row_of[items[at]]) * stride
                counts[at + shift] += common_bits(
                    filters, depth * words, bitmaps, item, words // LINE
                )


@compiled
def baskets_of(bitmaps: Bitmaps, item: int, count: int) -> Ints:
    """The numbers of the `count` baskets in a g-item's bitmap."""
    baskets, words, found = np.empty(count, np.int64), bitmaps.shape[2] - LINE, 0
    for tile in range(len(bitmaps)):
        for word in range(words):
            bits = bitmaps[tile, item, word]
            while bits:
                baskets[found] = (tile * words + word) * 64 + popcount(~bits & (bits - 1))
                bits &= bits - 1
                found += 1
    return baskets


@compiled
def pack(bitmaps: Bitmaps, baskets: Ints, items: Items) -> Bitmaps:
    """Transaction filtering (§5.6): bitmaps of these g-items over just these baskets."""
    rows, stride, source = bitmaps.shape[1], bitmaps.shape[2], bitmaps.reshape(-1)
    places, tile = np.empty(len(baskets), np.uint64), 0
    for i, basket in enumerate(baskets):
        while basket >> 6 >= (tile + 1) * (stride - LINE):
            tile += 1
        places[i] = (basket >> 6) + tile * (rows * stride - stride + LINE)
    words = -(-len(baskets) // (64 * LINE)) * LINE
    packed = aligned(len(items) * (words + LINE)).reshape(1, len(items), words + LINE)
    for row, item in enumerate(items):
        own = source[item * stride :]
        for word in range(words):
            bits, first = 0, np.uint64(word * 64)
            for bit in range(np.uint64(max(min(64, len(baskets) - word * 64), 0))):
                bits |= (own[places[first + bit]] >> (baskets[first + bit] & 63) & 1) << np.int64(
                    bit
                )
            packed[0, row, word] = bits
    return packed


@compiled
def count_filtered(bitmaps: Bitmaps, singles: Ints, asked: Asked, nodes: Ints, spare: int) -> None:
    """`count_bits`, but neighbours with the same first member count on its baskets alone, if
    packing those takes less time than it saves and at most `spare` bytes."""
    heads, start, stop, items, _, _ = asked
    all_words = len(bitmaps) * (bitmaps.shape[2] - LINE)
    row_of, used = np.full(len(singles), -1, np.int32), np.empty(len(singles), np.int32)
    plain, left, first = np.empty(len(nodes), np.int64), 0, 0
    while first < len(nodes):
        member, last, size, work, seen = heads[nodes[first], 0], first, 0, 0, (0, 0)
        while last < len(nodes) and heads[nodes[last], 0] == member:
            node, last = nodes[last], last + 1
            work += stop[node] - start[node] + 2
            new = start[node] < seen[0] or stop[node] > seen[1]  # Siblings share their items.
            seen = (start[node], stop[node]) if new else seen
            for at in range(start[node] - heads.shape[1], stop[node] if new else start[node]):
                item = items[at] if at >= start[node] else heads[node, start[node] - 1 - at]
                if row_of[item] < 0:
                    row_of[item], used[size], size = size, item, size + 1
        count = singles[member]
        cost = (size + 4) * count * WORDS_PER_PACKED_BIT + 16 * all_words
        if cost < work * (all_words - count // 64) and (size // 8 + 16) * count <= spare:
            packed = pack(bitmaps, baskets_of(bitmaps, member, count), used[:size])
            count_bits(packed, row_of, asked, nodes[first:last])
        else:
            for i in range(first, last):
                plain[left], left = nodes[i], left + 1
        for item in used[:size]:
            row_of[item] = -1
        first = last
    for item in range(len(singles)):
        row_of[item] = item
    count_bits(bitmaps, row_of, asked, plain[:left])


@compiled
def list_baskets(bitmaps: Bitmaps, singles: Ints) -> tuple[Ints, Items]:
    """Turn the bitmaps around: the `Ragged` fields that list each basket's g-items."""
    starts = np.zeros(len(bitmaps) * (bitmaps.shape[2] - LINE) * 64 + 2, np.int64)
    columns = [baskets_of(bitmaps, item, singles[item]) for item in range(len(singles))]
    for baskets in columns:
        for basket in baskets:
            starts[basket + 2] += 1
    for basket in range(1, len(starts)):
        starts[basket] += starts[basket - 1]
    values = np.empty(starts[-1], np.int32)
    for item, baskets in enumerate(columns):
        for basket in baskets:
            values[starts[basket + 1]] = item
            starts[basket + 1] += 1
    return starts[:-1], values


@compiled
def count_from_baskets(
    bitmaps: Bitmaps, singles: Ints, asked: Asked, nodes: Ints, held: Ragged
) -> None:
    """`count_bits` for heads of one g-item in sparse data: tally what the head's baskets hold."""
    heads, start, stop, items, answer, counts = asked
    for node in nodes:
        tally = np.zeros(len(singles), np.int64)
        for basket in baskets_of(bitmaps, heads[node, 0], singles[heads[node, 0]]):
            for at in range(held.starts[basket], held.starts[basket + 1]):
                tally[held.values[at]] += 1
        for at in range(start[node], stop[node]):
            counts[answer[node] + at - start[node]] = tally[items[at]]
