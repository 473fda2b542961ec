"""The search of a rule's simpler antecedents."""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel
from gmine_sql.kernels.table import Coding, probe, tally

LOW, HIGH, CHOSEN, HELD = range(4)
"""The rows of `simpler`: a fingerprint, a list of columns, and then a bit for each g-item."""
BITS = 32
TOO_MANY = -1


class Room(NamedTuple):
    simpler: Ints
    """A column for each simpler antecedent of one rule."""
    lacking_rules: Ints
    lacking: Sets
    """The free g-items of those antecedents whose counts the table lacks."""

    @classmethod
    def of(cls, simpler: int, lacking: int, free: int) -> "Room":
        columns = np.empty((HELD + free // BITS + 1, simpler), np.int64)
        return cls(columns, np.empty(lacking, np.int64), np.empty((lacking, free), np.int32))


@helper
def choose(simpler: Ints, size: int, item: int, parents: Ragged, place_of: Items) -> int:
    """List the antecedents that hold all of a g-item's free parents. Returns their number."""
    for i in range(size):
        simpler[CHOSEN, i] = i
    for edge in range(parents.starts[item], parents.starts[item + 1]):
        place, kept = place_of[parents.values[edge]], 0
        if place >= 0:
            row, bit = np.uint32(HELD + place // BITS), place % BITS
            for i in range(size):
                simpler[CHOSEN, np.uint32(kept)] = column = simpler[CHOSEN, i]
                kept += simpler[row, np.uint32(column)] >> bit & 1
            size = kept
    return size


@helper
def extend(simpler: Ints, size: int, chosen: int, place: int, low: int, high: int) -> None:
    """Add the chosen antecedents again, each with one more g-item."""
    last = HELD + place // BITS
    for i in range(size if place % BITS == 0 else 0):
        simpler[last, i] = 0
    for i in range(chosen):
        old, new = np.uint32(simpler[CHOSEN, i]), np.uint32(size + i)
        simpler[LOW, new], simpler[HIGH, new] = simpler[LOW, old] ^ low, simpler[HIGH, old] ^ high
        simpler[last, new] = simpler[last, old] | 1 << place % BITS
    for row in range(HELD, last):
        for i in range(chosen):
            simpler[row, size + i] = simpler[row, simpler[CHOSEN, i]]


@kernel
def raise_to_best_simpler(
    table: tuple[Ints, Room],
    coding: Coding,
    parents: Ragged,
    antecedents: Sets,
    consequents: Sets,
    best: Floats,
    resume: int,
) -> tuple[int, int, int]:
    """Raise `best` to the highest confidence of an antecedent that lacks some free g-items.

    Those are what a rule's antecedent contains and its consequent does not. Taken ancestors first,
    each extends the choices that hold its parents, and the last choice is the antecedent itself.

    Returns the number of rules done, where to `resume` in the next (or TOO_MANY, if `simpler` is
    too small for it), and the number of antecedents that are lacking.
    """
    (closures, codes), (slots, (simpler, lacking_rules, lacking)) = coding, table
    on_left, on_right = np.zeros(len(codes), np.int64), np.zeros(len(codes), np.int64)
    place_of, free = np.full(len(codes), -1, np.int32), np.empty(lacking.shape[1], np.int32)
    simpler[LOW, 0] = simpler[HIGH, 0] = filled = 0
    for rule in range(len(best)):
        left_low, left_high, _ = tally(on_left, antecedents, rule, coding)
        both_low, both_high, base = tally(on_right, consequents, rule, coding)
        places, size = 0, 1
        for column in range(antecedents.shape[1]):
            member = antecedents[rule, column]
            first, last = closures.starts[member], closures.starts[member + 1] * (member != 0)
            for at in range(last - 1, first - 1, -1):
                item = closures.values[at]
                if item != 0 and place_of[item] < 0 and on_right[item] <= base:
                    chosen = choose(simpler, size, item, parents, place_of)
                    if size + chosen > simpler.shape[1]:
                        return rule, TOO_MANY, filled
                    extend(simpler, size, chosen, places, codes[item, 0], codes[item, 1])
                    free[places], place_of[item] = item, places
                    size, places = size + chosen, places + 1
        for place in range(places):
            place_of[free[place]] = -1

        left_low, left_high = left_low ^ simpler[LOW, size - 1], left_high ^ simpler[HIGH, size - 1]
        highest = best[rule]
        for i in range(0 if rule else resume, size - 1):
            low, high = simpler[LOW, i], simpler[HIGH, i]
            under = probe(slots, left_low ^ low, left_high ^ high)[1]
            over = probe(slots, both_low ^ low, both_high ^ high)[1]
            if under >= 0 and over >= 0:
                highest = max(highest, over / under)
            elif filled == len(lacking):
                best[rule] = highest
                return rule, i, filled
            else:
                for place in range(len(free)):
                    held = place < places and simpler[HELD + place // BITS, i] >> place % BITS & 1
                    lacking[filled, place] = free[place] if held else 0
                lacking_rules[filled], filled = rule, filled + 1
        best[rule] = highest
    return len(best), 0, filled
