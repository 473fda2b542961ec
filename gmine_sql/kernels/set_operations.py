"""Row-wise operations on `Sets`.

Loops that ask "is this g-item in that set?" stamp the set's members into an array with the row's
number, so that nothing has to be cleared between rows. `model/sets.py` and `model/taxonomy.py`
give these loops their everyday names.

With 1 for tea, 2 for jam and 3 for drinks, tea makes drinks redundant, and jam does not:

>>> ancestors = Ragged.from_lists([[], [3], [], []]).padded(STEP)
>>> without_ancestors(np.array([[3, 1, 2], [3, 0, 2]], np.int32), ancestors).tolist()
[[1, 2], [3, 2]]
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel

STEP = 4
"""Lists of ancestors are padded with zeros to a multiple of this. A loop over one then mostly runs
once, which the processor predicts well."""
ROWS_AT_ONCE = 256
"""`sorted_lists` sorts so many rows side by side."""


@helper
def stamp(stamps: Ints, sets: Sets, row: int, marked: Ragged) -> None:
    """Set `stamps` to `row` for all that `marked`, padded to `STEP`, lists for its members."""
    for column in range(sets.shape[1]):
        item = sets[row, column]
        at, stop = (marked.starts[item], marked.starts[item + 1]) if item > 0 else (0, 0)
        while 0 <= at < stop:
            for more in range(STEP):
                stamps[np.uint32(marked.values[at + more])] = row
            at += STEP


@kernel
def covered(sets: Sets, by: Sets, closures: Ragged) -> Mask:
    """Which places of `sets` hold a g-item in the closure of the same row of `by`."""
    found = np.zeros(sets.shape, np.bool_)
    stamps = np.full(len(closures.starts), -1)
    for row in range(len(sets)):
        stamp(stamps, by, row, closures)
        for column in range(sets.shape[1]):
            found[row, column] = (sets[row, column] != 0) & (stamps[sets[row, column]] == row)
    return found


@kernel
def common(sets: Sets, others: Sets, closures: Ragged) -> Sets:
    """Row by row, the g-items that are in the closures of both sets, with empty places last."""
    stamps, most, width = np.full(len(closures.starts), -1), 1, 1
    for member in sets.ravel():
        most += closures.starts[member + 1] - closures.starts[member]
    starts, items, size = np.zeros(len(sets) + 1, np.int64), np.empty(most, np.int32), 0
    for row in range(len(sets)):
        stamp(stamps, others, row, closures)
        stamps[0] = -1
        for column in range(sets.shape[1]):
            member = sets[row, column]
            for at in range(closures.starts[member], closures.starts[member + 1] * (member != 0)):
                items[size] = item = closures.values[at]
                size += stamps[item] == row
                stamps[item] = -1
        starts[row + 1], width = size, max(width, size - starts[row])
    found = np.zeros((len(sets), width), np.int32)
    for row in range(len(sets)):
        for at in range(starts[row], starts[row + 1]):
            found[row, at - starts[row]] = items[at]
    return found


@kernel
def without_ancestors(sets: Sets, ancestors: Ragged) -> Sets:
    """The members that are no other member's ancestor, in as few columns as possible."""
    width, stamps = sets.shape[1], np.full(len(ancestors.starts), -1)
    cells, longest = np.zeros(sets.size + 1, np.int32), 1
    for row in range(len(sets)):
        stamp(stamps, sets, row, ancestors)
        cell, stamps[0] = row * width, row
        for column in range(width):
            keep = stamps[sets[row, column]] != row
            cells[cell] = sets[row, column] * keep
            cell += keep
        longest = max(longest, cell - row * width)
    for row in range(len(sets) if longest < width else 0):
        for column in range(longest):
            cells[np.uint64(row * longest + column)] = cells[np.uint64(row * width + column)]
    return cells[: len(sets) * longest].reshape(len(sets), longest)


@kernel
def joined(sets: Sets, rows: Ints, items: Items, start: Ints, stop: Ints) -> Sets:
    """Row i holds the members of `sets[rows[i]]`, then `items[start[i]:stop[i]]`, with no gaps."""
    width = 1
    for i in range(len(rows)):
        size = stop[i] - start[i]
        for column in range(sets.shape[1]):
            size += sets[rows[i], column] != 0
        width = max(width, size)
    cells = np.zeros(len(rows) * width + 1, np.int32)  # A gap is written too, and overwritten.
    for i in range(len(rows)):
        cell = i * width
        for column in range(sets.shape[1]):
            cells[cell] = sets[rows[i], column]
            cell += sets[rows[i], column] != 0
        for at in range(start[i], stop[i]):
            cells[cell + at - start[i]] = items[at]
    return cells[:-1].reshape(len(rows), width)


@kernel
def rarest_members(sets: Sets, item_counts: Ints) -> Items:
    """Each row's first member with the least count. Column and count share a word, for speed."""
    rarest = np.empty(len(sets), np.int32)
    for row in range(len(sets)):
        least = np.iinfo(np.int64).max
        for column in range(sets.shape[1]):
            least = min(least, item_counts[sets[row, column]] << 24 | column)
        rarest[row] = sets[row, least & 0xFFFFFF]
    return rarest


@kernel
def paste(part: Sets, whole: Sets, top: int, left: int) -> None:
    """Copy a block. NumPy's own assignment is several times slower on such short rows."""
    for row in range(len(part)):
        for column in range(part.shape[1]):
            whole[top + row, left + column] = part[row, column]


@kernel
def sorted_lists(sets: Sets, rank: Items) -> tuple[Ints, Items]:
    """The `Ragged` fields that list each row's ranks in ascending order. A gap has rank 0.

    Many rows at once go through the steps of an insertion sort, so that they fill vectors.
    """
    width, size = sets.shape[1], 0
    starts, values = np.zeros(len(sets) + 1, np.int64), np.empty(sets.size + 1, np.int32)
    columns = np.empty((width, ROWS_AT_ONCE), np.int32)
    for first in range(0, len(sets), ROWS_AT_ONCE):
        rows = min(ROWS_AT_ONCE, len(sets) - first)
        for row in range(rows):
            for column in range(width):
                columns[column, row] = rank[sets[first + row, column]]
        for last in range(width):
            for column in range(last, 0, -1):
                low, high = columns[column - 1], columns[column]
                for row in range(rows):
                    low[row], high[row] = min(low[row], high[row]), max(low[row], high[row])
        for row in range(rows):
            for column in range(width):
                values[size] = columns[column, row]
                size += columns[column, row] != 0
            starts[first + row + 1] = size
    return starts, values[:size]
