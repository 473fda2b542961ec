"""Pairs from the baskets' side, for sparse data. Importing this module loads Numba."""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged
from gmine_sql.kernels.bitmaps import Bitmaps
from gmine_sql.kernels.intrinsics import LINE, popcount
from gmine_sql.kernels.jit import compiled


@compiled
def list_holders(bitmaps: Bitmaps, holders: Ragged, first: int, last: int) -> None:
    """Fill in the baskets of a range of g-items."""
    words = bitmaps.shape[2] - LINE
    for item in range(first, last):
        found = holders.starts[item]
        for tile in range(len(bitmaps)):
            for word in range(words):
                bits, basket = bitmaps[tile, item, word], (tile * words + word) * 64
                while bits:
                    holders.values[found] = basket + popcount(~bits & (bits - 1))
                    bits, found = bits & (bits - 1), found + 1


@compiled
def turned(holders: Ragged, baskets: int) -> tuple[Ints, Items]:
    """The `Ragged` fields that list each basket's g-items."""
    starts, values = np.zeros(baskets + 2, np.int64), np.empty(len(holders.values), np.int32)
    for basket in holders.values:
        starts[np.uint32(basket + 2)] += 1
    for basket in range(1, len(starts)):
        starts[basket] += starts[basket - 1]
    for item in range(len(holders.starts) - 1):
        for at in range(holders.starts[item], holders.starts[item + 1]):
            after = np.uint32(holders.values[at] + 1)
            values[np.uint64(starts[after])] = item
            starts[after] += 1
    return starts[:-1], values


@compiled
def frequent_partners(
    holders: Ragged, held: Ragged, members: Items, floor: Ints, partners: Items, sizes: Ints
) -> None:
    """List the g-items that share `floor` baskets with each member, end to end, while they fit."""
    tally, found = np.empty(len(holders.starts), np.int32), 0
    for row in range(len(members)):
        if found + len(tally) > len(partners):
            break
        tally.fill(0)
        before, least = found, floor[row]
        for i in range(holders.starts[members[row]], holders.starts[members[row] + 1]):
            basket = holders.values[i]
            for at in range(np.uint64(held.starts[basket]), np.uint64(held.starts[basket + 1])):
                item = np.uint32(held.values[at])
                tally[item] += 1
                if tally[item] == least:
                    partners[found], found = item, found + 1
        sizes[row] = found - before
