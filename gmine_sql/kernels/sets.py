"""Row-wise operations on `Sets`.

Loops that ask "is this g-item in that set?" stamp the set's members into an array with the row's
number, so that nothing has to be cleared between rows.
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel


@helper
def stamp_closure(stamps: Ints, sets: Sets, row: int, ancestors: Ragged, members: bool) -> None:
    """Stamp the ancestors of a row's members and, if asked, the members themselves."""
    for column in range(sets.shape[1]):
        item = sets[row, column]
        if members:
            stamps[item] = row
        for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
            stamps[ancestors.values[at]] = row


@kernel
def covered(sets: Sets, by: Sets, ancestors: Ragged, members: bool) -> Mask:
    """Which places of `sets` hold an ancestor (or a member) of the same row of `by`."""
    found = np.zeros(sets.shape, np.bool_)
    stamps = np.full(len(ancestors.starts), -1)
    for row in range(len(sets)):
        stamp_closure(stamps, by, row, ancestors, members)
        for column in range(sets.shape[1]):
            found[row, column] = sets[row, column] != 0 and stamps[sets[row, column]] == row
    return found


@kernel
def joined(sets: Sets, rows: Ints, items: Items, start: Ints, stop: Ints) -> Sets:
    """Row i holds the members of `sets[rows[i]]`, then `items[start[i]:stop[i]]`, with no gaps."""
    width = 1
    for i in range(len(rows)):
        size = stop[i] - start[i]
        for column in range(sets.shape[1]):
            size += sets[rows[i], column] != 0
        width = max(width, size)
    result = np.zeros((len(rows), width), np.int32)
    for i in range(len(rows)):
        size = 0
        for column in range(sets.shape[1]):
            if sets[rows[i], column] != 0:
                result[i, size] = sets[rows[i], column]
                size += 1
        for at in range(start[i], stop[i]):
            result[i, size + at - start[i]] = items[at]
    return result


@kernel
def paste(part: Sets, whole: Sets, top: int, left: int) -> None:
    """Copy a block. NumPy's own assignment is several times slower on such short rows."""
    for row in range(len(part)):
        for column in range(part.shape[1]):
            whole[top + row, left + column] = part[row, column]


@kernel
def sorted_columns(sets: Sets, rank: Items) -> tuple[Sets, Items]:
    """Each row's ranks in ascending order with no gaps, transposed; and the rows' lengths."""
    columns = np.zeros((sets.shape[1], len(sets)), np.int32)
    lengths = np.zeros(len(sets), np.int32)
    ranks = np.zeros(sets.shape[1], np.int32)
    for row in range(len(sets)):
        size = 0
        for column in range(sets.shape[1]):
            ranks[size] = rank[sets[row, column]]
            size += sets[row, column] != 0
        for i in range(size):
            place = 0
            for j in range(size):
                place += ranks[j] < ranks[i]
            columns[place, row] = ranks[i]
        lengths[row] = size
    return columns, lengths
