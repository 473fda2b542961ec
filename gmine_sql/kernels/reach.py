"""Tells which g-items can still join a head under `max_length`.

A g-itemset can shrink as it grows, since kefir stands for both dairy and drinks. But members that
have no frequent descendant in common stay apart in every superset. With `max_length=2`, the head
{beer, crisps} is thus full: only a g-item that overlaps beer or crisps can join it.

`search/lengths.py` asks both questions. Let 1 be kefir, 2 dairy, 3 drinks and 4 crisps. The head
{dairy, drinks, crisps} may still shrink to two members, and with a limit of two it is full:

>>> overlaps = Ragged.from_lists([[], [1, 2, 3], [1, 2, 3], [1, 2, 3], [4], [5]])
>>> apart = members_apart(np.array([[2, 3, 4]], np.int32), overlaps)
>>> apart.tolist()
[[2, 4, 0]]

So kefir can join it, and g-item 5, which overlaps nothing, cannot:

>>> related_to_any(apart, overlaps)[1].tolist()
[1, 2, 3, 4]
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.jit import kernel


@kernel
def members_apart(sets: Sets, overlaps: Ragged) -> Sets:
    """Of each set, some members of which no two overlap. The first that fit are taken."""
    apart = np.zeros(sets.shape, np.int32)
    for row in range(len(sets)):
        size = 0
        for column in range(sets.shape[1]):
            item = sets[row, column]
            related = overlaps.values[overlaps.starts[item] : overlaps.starts[item + 1]]
            is_apart = item != 0
            for other in apart[row, :size]:
                low, high = 0, len(related)  # A binary search for `other` in the sorted list.
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if related[middle] < other else (low, middle)
                is_apart = is_apart and (low == len(related) or related[low] != other)
            if is_apart:
                apart[row, size], size = item, size + 1
    return apart


@kernel
def related_to_any(sets: Sets, related: Ragged) -> tuple[Ints, Items]:
    """The fields of a `Ragged` that lists, each once, what is related to some member of a set."""
    total = found = 0
    for item in sets.ravel():
        total += related.starts[item + 1] - related.starts[item]
    starts, values = np.zeros(len(sets) + 1, np.int64), np.empty(total + 1, np.int32)
    seen_in = np.full(len(related.starts), -1)
    for row in range(len(sets)):
        for item in sets[row]:
            for other in related.values[related.starts[item] : related.starts[item + 1]]:
                values[found] = other
                found += seen_in[other] != row
                seen_in[other] = row
        starts[row + 1] = found
    return starts, values[:found]
