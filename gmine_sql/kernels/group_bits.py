"""Counts the bits of g-itemsets by group. Importing this module loads Numba.

`count/grouped_bitmaps.py` sorts the baskets by group, and calls these loops. A line of 512 baskets
that lies within one group is counted with vector instructions. Only a line in which the group
changes is taken apart bit by bit. With lines of four baskets, that would be the middle one here:

    group of each basket    0 0 0 0 | 0 0 1 2 | 2 2 2 2
    baskets with the set    1 0 1 1 | 0 1 0 1 | 1 0 0 0    →    group 0: 4, group 2: 2
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.bitmaps import aligned
from gmine_sql.kernels.intrinsics import LINE, common_bits, popcount
from gmine_sql.kernels.jit import compiled

BASKETS_PER_LINE = 64 * LINE


@compiled
def count_by_group(
    bitmaps: Ints, group_of: Items, most_groups: int, sets: Sets
) -> tuple[Ints, Items, Ints]:
    """The fields of a `GroupCounts` with a row for each set. `group_of` has each basket's group.

    Neighbouring sets that differ only in their last member use the same AND of the other members,
    which is kept in `shared`.
    """
    words, width = bitmaps.shape[1], sets.shape[1]
    lines = words // LINE
    # For a line within one group, where that group's whole lines end. A mixed line has itself.
    run_ends = np.arange(lines + 1)
    for line in range(lines - 1, -1, -1):
        group = group_of[line * BASKETS_PER_LINE]
        if group_of[(line + 1) * BASKETS_PER_LINE - 1] == group:
            goes_on = line + 1 < lines and group_of[(line + 1) * BASKETS_PER_LINE] == group
            run_ends[line] = run_ends[line + 1] if goes_on else line + 1

    starts, shared = np.zeros(len(sets) + 1, np.int64), aligned(words)
    groups, counts = np.empty(most_groups + 1, np.int32), np.empty(most_groups + 1, np.int64)
    found, shared_size = 0, -1
    for row in range(len(sets)):
        size = 0
        while size < width and sets[row, size] != 0:
            size += 1
        is_same = size == shared_size
        for column in range(size - 1):
            is_same = is_same and sets[row, column] == sets[row - 1, column]
        if not is_same:
            shared.fill(-1)
            for column in range(size - 1):
                member = bitmaps[sets[row, column]]
                for word in range(words):
                    shared[word] &= member[word]
        if found + most_groups >= len(groups):
            groups, counts = np.concatenate((groups, groups)), np.concatenate((counts, counts))
        last, line, group, shared_size = sets[row, max(size - 1, 0)], 0, -1, size
        while line < lines:
            if run_ends[line] > line:
                at, length = line * LINE, run_ends[line] - line
                bits = common_bits(shared, at, bitmaps, last * words + at, length)
                if bits and group_of[64 * at] != group:
                    group = groups[found] = group_of[64 * at]
                    counts[found], found = 0, found + 1
                if bits:
                    counts[found - 1] += bits
                line += length
                continue
            for word in range(line * LINE, (line + 1) * LINE):
                bits = shared[word] & bitmaps[last, word]
                while bits:
                    basket = 64 * word + popcount(~bits & (bits - 1))
                    if group_of[basket] != group:
                        group = groups[found] = group_of[basket]
                        counts[found], found = 0, found + 1
                    counts[found - 1] += 1
                    bits &= bits - 1
            line += 1
        starts[row + 1] = found
    return starts, groups[:found], counts[:found]


@compiled
def tally_by_group(
    baskets: Ragged, group_of: Items, members: Ragged, items: int
) -> tuple[Ints, Items, Ints]:
    """The fields of `GroupCounts` with a row for each g-item, straight from the sorted baskets.

    The first pass finds in how many groups each g-item is, and the second fills the rows in.
    """
    starts, ends = np.zeros(items + 1, np.int64), np.zeros(items, np.int64)
    groups, counts = np.empty(0, np.int32), np.empty(0, np.int64)
    for is_filling in (False, True):
        last_basket = np.full(items, -1)
        for basket in range(len(baskets.starts) - 1):
            for held in range(baskets.starts[basket], baskets.starts[basket + 1]):
                sold = baskets.values[held]
                for at in range(members.starts[sold], members.starts[sold + 1]):
                    item = members.values[at]
                    last, last_basket[item] = last_basket[item], basket
                    ends[item] += last < 0 or group_of[last] != group_of[basket]
                    if is_filling:
                        groups[ends[item] - 1] = group_of[basket]
                        counts[ends[item] - 1] += last != basket
        if not is_filling:
            for item in range(items):
                starts[item + 1], ends[item] = starts[item] + ends[item], starts[item]
            groups, counts = np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.int64)
    return starts, groups, counts
