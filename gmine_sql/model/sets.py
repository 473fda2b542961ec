"""Making and combining `Sets`, with no regard to a taxonomy."""

from collections.abc import Collection, Sequence

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Sets
from gmine_sql.kernels.set_operations import joined, paste, sorted_lists

NO_ITEMS: Items = np.zeros(0, np.int32)


def as_sets(rows: Sequence[Collection[int]]) -> Sets:
    """Rows of g-items as an array, in which the shorter ones are filled up with zeros.

    >>> as_sets([[3], [1, 2]]).tolist()
    [[3, 0], [1, 2]]
    """
    width = max([1, *map(len, rows)])
    padded = [[*row, *[0] * (width - len(row))] for row in rows]
    return np.array(padded, np.int32).reshape(len(rows), width)


def lengths(sets: Sets) -> Ints:
    """The number of members in each set."""
    sizes = np.zeros(len(sets), np.int64)
    for column in sets.T:
        sizes += column != 0
    return sizes


def packed(sets: Sets) -> Sets:
    """The same sets with their members on the left, in as few columns as possible."""
    nothing = np.zeros(len(sets), np.int64)
    return joined(np.ascontiguousarray(sets), np.arange(len(sets)), NO_ITEMS, nothing, nothing)


def united(these: Sets, those: Sets) -> Sets:
    """Row by row, the members of both."""
    result = np.empty((len(these), these.shape[1] + those.shape[1]), np.int32)
    paste(np.ascontiguousarray(these), result, 0, 0)
    paste(np.ascontiguousarray(those), result, 0, these.shape[1])
    return result


def stacked(parts: Sequence[Sets]) -> Sets:
    """The rows of all parts, one part after another."""
    result = np.zeros((sum(map(len, parts)), max(part.shape[1] for part in parts)), np.int32)
    row = 0
    for part in parts:
        paste(np.ascontiguousarray(part), result, row, 0)
        row += len(part)
    return result


def distinct(sets: Sets) -> tuple[Sets, Ints]:
    """Each of some short sets once, in order; and for each given row, which of those it is.

    >>> found, row_of = distinct(np.array([[2, 5], [0, 0], [5, 2], [0, 7]], np.int32))
    >>> found.tolist(), row_of.tolist()
    ([[0, 0], [2, 5], [7, 0]], [1, 0, 1, 2])
    """
    is_used = np.bincount(sets.ravel(), minlength=1) > 0
    is_used[0] = True
    items = np.flatnonzero(is_used).astype(np.int32)
    rank = (np.cumsum(is_used) - 1).astype(np.int32)
    shape = (len(items),) * packed(sets).shape[1]
    codes, row_of = np.unique(_codes(*sorted_lists(sets, rank), shape), return_inverse=True)
    return items[np.stack(np.unravel_index(codes, shape), axis=1)], row_of


def _codes(starts: Ints, values: Items, shape: tuple[int, ...]) -> Ints:
    """Each list as one number, with its values as the digits."""
    padded, sizes = np.append(values, [0] * len(shape)), np.diff(starts)
    digits = [padded[starts[:-1] + place] * (place < sizes) for place in range(len(shape))]
    return np.asarray(np.ravel_multi_index(digits, shape))
