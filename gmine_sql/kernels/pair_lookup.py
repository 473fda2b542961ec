"""Reads the frequent pairs that a run has already counted, for `count/pair_screen.py`.

G-item 1 is in 9 baskets, 6 of them with g-item 2 and 3 with g-item 3. A node with the head {1} and
a minimum count of 5 can thus drop g-item 3 without counting anything:

>>> partners, counts = np.array([[1, 2, 3], [9, 6, 3]], np.int32)
>>> start, stop, min_counts = np.array([[0], [3], [5]])
>>> partners_above(start, stop, partners, counts, min_counts)[1].tolist()
[1, 2]
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Sets
from gmine_sql.kernels.jit import kernel


class Pairs(NamedTuple):
    """The partners of g-item g are `partners[start[g]:stop[g]]`. It is one of them itself."""

    start: Ints
    stop: Ints
    partners: Items
    counts: Items
    """By a partner's position, the baskets that hold both."""


@kernel
def partners_above(
    start: Ints, stop: Ints, partners: Items, counts: Items, min_counts: Ints
) -> tuple[Ints, Items]:
    """The `Ragged` fields that list, for each range of partners, those that reach its count."""
    starts, found = np.zeros(len(start) + 1, np.int64), 0
    kept = np.empty((stop - start).sum(), np.int32)
    for row in range(len(start)):
        for at in range(start[row], stop[row]):
            kept[found] = partners[at]
            found += counts[at] >= min_counts[row]
        starts[row + 1] = found
    return starts, kept[:found]


@kernel
def look_up_pairs(
    pairs: Pairs,
    heads: Sets,
    start: Ints,
    stop: Ints,
    items: Items,
    answer: Ints,
    nodes: Ints,
    members: Items,
    counts: Ints,
) -> Mask:
    """Answer the nodes that ask only for known pairs. Returns which of `nodes` are left.

    `members` has a member of each head, and nodes with the same one should be neighbours. That
    member's pairs are copied into `count_with`, by partner, and `owner` says whose each entry is.
    """
    count_with, owner = np.zeros(len(pairs.start), np.int64), np.zeros(len(pairs.start), np.int32)
    is_left, indexed = np.ones(len(nodes), np.bool_), 0
    for row, node in enumerate(nodes):
        member, second = members[node], heads[node, 1] if heads.shape[1] > 1 else 0
        if second and ((heads.shape[1] > 2 and heads[node, 2]) or stop[node] - start[node] > 1):
            continue
        if member != indexed:
            indexed = member
            for at in range(pairs.start[member], pairs.stop[member]):
                count_with[pairs.partners[at]], owner[pairs.partners[at]] = pairs.counts[at], member
        is_known = True
        for at in range(start[node], stop[node]):
            item = items[at]
            if second:  # A head of two is a known pair only if the item adds nothing to it.
                is_known &= item == heads[node, 0]
                item = item if second == member else second
            is_known &= owner[item] == member
        if is_known:
            is_left[row] = False
            for at in range(start[node], stop[node]):
                item = second if second and second != member else items[at]
                counts[answer[node] + at - start[node]] = count_with[item]
    return is_left
