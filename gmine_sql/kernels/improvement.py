"""The walk over a rule's simpler antecedents."""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel
from gmine_sql.kernels.table import probe


class Antecedents(NamedTuple):
    """A row for each rule."""

    left: Ints
    """The fingerprint of the antecedent."""
    both: Ints
    """The fingerprint of both sides united."""
    consequent_count: Ints
    best: Floats
    """The highest confidence of a simpler antecedent so far."""


@helper
def count_children(children: Ints, item: int, parents: Ragged, change: int) -> None:
    for at in range(parents.starts[item], parents.starts[item + 1]):
        children[parents.values[at]] += change


@kernel
def raise_to_best_simpler(
    table: tuple[Ints], free: Sets, rules: Antecedents, parents: Ragged, codes: Ints, most: int
) -> tuple[Mask, Ints, Sets]:
    """Raise `rules.best` to the highest confidence of an antecedent that lacks some `free` g-items.

    A row of `free` lists, descendants first, what the antecedent contains and the consequent does
    not. The walk removes g-items in that order, each only after its children, so it meets each
    simpler antecedent once. Returns which rules are done, and up to `most` antecedents whose counts
    the table lacks: each one's rule, and what is left of its free g-items.
    """
    slots, width, (left, both, consequent_count, best) = table[0], free.shape[1], rules
    done, children = np.zeros(len(free), np.bool_), np.zeros(len(codes), np.int64)
    wanted_rows, wanted, asked = np.empty(most, np.int64), np.empty((most, width), np.int32), 0
    path = np.empty(width + 1, np.int64)
    for row in range(len(free)):
        if asked == most:
            break
        size = 0
        while size < width and free[row, size] != 0:
            count_children(children, free[row, size], parents, 1)
            size += 1
        done[row] = True
        low = high = depth = column = 0
        while True:
            while column < size and children[free[row, column]] > 0:
                column += 1
            if column == size:  # Put the last removed g-item back, and go on after it.
                if depth == 0:
                    break
                depth -= 1
                item, column = free[row, path[depth]], path[depth] + 1
                low, high = low ^ codes[item, 0], high ^ codes[item, 1]
                count_children(children, item, parents, 1)
                continue
            item, path[depth], depth, column = free[row, column], column, depth + 1, column + 1
            low, high = low ^ codes[item, 0], high ^ codes[item, 1]
            count_children(children, item, parents, -1)
            under = probe(slots, left[row, 0] ^ low, left[row, 1] ^ high)[1]
            over = probe(slots, both[row, 0] ^ low, both[row, 1] ^ high)[1]
            if under >= 0 and over >= 0:
                best[row] = max(best[row], over / under)
                if consequent_count[row] <= best[row] * under:
                    column = size  # No antecedent simpler than this one can do better.
            else:
                done[row] = False
                if asked < most:
                    for at in range(width):
                        wanted[asked, at] = free[row, at]
                    for at in range(depth):
                        wanted[asked, path[at]] = 0
                    wanted_rows[asked], asked = row, asked + 1
        for column in range(size):
            count_children(children, free[row, column], parents, -1)
    return done, wanted_rows[:asked], wanted[:asked]
