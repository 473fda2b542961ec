"""A hash table of g-itemsets, and the loops that read it.

Each g-item has a random 128-bit code, and a set's fingerprint is the XOR of its members' codes. The
table is an array of slots (fingerprint low, fingerprint high, count), probed linearly. A slot is
free while its count is FREE. Two sets share a fingerprint with probability 2^-128.
"""

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel

FREE, CLAIMED = -2, -1


@helper
def slot_of(slots: Ints, low: int, high: int) -> int:
    """The slot that holds a fingerprint, or the free one where it belongs."""
    last = len(slots) - 1
    slot = low & last
    while slots[slot, 2] != FREE and (slots[slot, 0] != low or slots[slot, 1] != high):
        slot = (slot + 1) & last
    return slot


@kernel
def claim(table: tuple[Ints], prints: Ints) -> tuple[Ints, Mask]:
    """Give every fingerprint a slot. Returns the slots, and which fingerprints were new."""
    slots = table[0]
    places = np.empty(len(prints), np.int64)
    new = np.zeros(len(prints), np.bool_)
    for i in range(len(prints)):
        slot = places[i] = slot_of(slots, prints[i, 0], prints[i, 1])
        if slots[slot, 2] == FREE:
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = prints[i, 0], prints[i, 1], CLAIMED
            new[i] = True
    return places, new


@kernel
def fingerprints(
    heads: Sets, start: Ints, stop: Ints, items: Items, ancestors: Ragged, codes: Ints
) -> Ints:
    """For each head and each of its items, the fingerprint of both with all their ancestors."""
    total = 0
    for node in range(len(heads)):
        total += stop[node] - start[node]
    prints = np.empty((total, 2), np.int64)
    stamps = np.full(len(codes), -1)
    entry = 0
    for node in range(len(heads)):
        head_low = head_high = 0
        for column in range(heads.shape[1]):
            member = heads[node, column]
            for at in range(ancestors.starts[member] - 1, ancestors.starts[member + 1]):
                item = member if at < ancestors.starts[member] else ancestors.values[at]
                if stamps[item] != node:
                    stamps[item] = node
                    head_low, head_high = head_low ^ codes[item, 0], head_high ^ codes[item, 1]
        for position in range(start[node], stop[node]):
            low, high, member = head_low, head_high, items[position]
            for at in range(ancestors.starts[member] - 1, ancestors.starts[member + 1]):
                item = member if at < ancestors.starts[member] else ancestors.values[at]
                if stamps[item] != node:
                    low, high = low ^ codes[item, 0], high ^ codes[item, 1]
            prints[entry, 0], prints[entry, 1] = low, high
            entry += 1
    return prints


@kernel
def lack_a_subset(table: tuple[Ints], sets: Sets, prints: Ints, codes: Ints) -> Mask:
    """Prutax's optimisation i: which sets have a subset, one shorter, that the table lacks.

    The two subsets without one of the last two members made the candidate, and are not looked up.
    """
    slots = table[0]
    lacking = np.zeros(len(sets), np.bool_)
    for row in range(len(sets)):
        for column in range(sets.shape[1] - 2):
            item = sets[row, column]
            slot = slot_of(slots, prints[row, 0] ^ codes[item, 0], prints[row, 1] ^ codes[item, 1])
            if slots[slot, 2] == FREE:
                lacking[row] = True
                break
    return lacking


@kernel
def lack_a_parent(
    table: tuple[Ints], sets: Sets, prints: Ints, codes: Ints, parents: Ragged, ancestors: Ragged
) -> Mask:
    """Prutax's optimisation iii: which sets have a parent set that the table lacks.

    A parent set that would hold a g-item and its ancestor is redundant, and proves nothing.
    """
    slots = table[0]
    lacking = np.zeros(len(sets), np.bool_)
    members_below = np.zeros(len(codes), np.int64)
    for row in range(len(sets)):
        for item in sets[row]:
            for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
                members_below[ancestors.values[at]] += 1
        for item in sets[row]:
            for at in range(parents.starts[item], parents.starts[item + 1]):
                parent = parents.values[at]
                if members_below[parent] == 1 and not lacking[row]:
                    low = prints[row, 0] ^ codes[item, 0] ^ codes[parent, 0]
                    high = prints[row, 1] ^ codes[item, 1] ^ codes[parent, 1]
                    lacking[row] = slots[slot_of(slots, low, high), 2] == FREE
        for item in sets[row]:
            for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
                members_below[ancestors.values[at]] = 0
    return lacking


@kernel
def best_simpler_confidence(
    table: tuple[Ints],
    free: Sets,
    consequent: Sets,
    shared: Sets,
    left: Ints,
    both: Ints,
    consequent_count: Ints,
    best: Floats,
    ancestors: Ragged,
    codes: Ints,
    wanted: Sets,
) -> tuple[Mask, int]:
    """Raise `best` to the highest confidence among antecedents that lack some `free` g-items.

    A row of `free` lists, descendants first, what the antecedent contains and the consequent does
    not; `shared` lists what both do. `left` and `both` are the fingerprints of the antecedent and
    of the whole rule. The walk removes g-items in the row's order, each only after its descendants,
    so it meets each simpler antecedent once. Sets that the table lacks are written to `wanted`.
    Returns which rules are done, and how many sets are wanted.
    """
    slots, width = table[0], free.shape[1]
    done = np.zeros(len(free), np.bool_)
    below = np.zeros(len(codes), np.int64)
    removed = np.zeros(width + 1, np.bool_)
    path = np.zeros(width + 1, np.int64)
    asked = 0
    for row in range(len(free)):
        if asked + 2 > len(wanted):
            break
        size = 0
        while size < width and free[row, size] != 0:
            for at in range(
                ancestors.starts[free[row, size]], ancestors.starts[free[row, size] + 1]
            ):
                below[ancestors.values[at]] += 1
            size += 1
        done[row] = True
        low = high = depth = column = 0
        while depth > 0 or column < size:
            entering = column < size
            if entering and below[free[row, column]] > 0:
                column += 1
                continue
            if not entering:
                depth -= 1
                column = path[depth]
            item = free[row, column]
            removed[column] = entering
            low, high = low ^ codes[item, 0], high ^ codes[item, 1]
            for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
                below[ancestors.values[at]] += -1 if entering else 1
            if entering:
                path[depth] = column
                depth += 1
                under = slots[slot_of(slots, left[row, 0] ^ low, left[row, 1] ^ high), 2]
                if under >= 0 and consequent_count[row] <= best[row] * under:
                    column = size  # No antecedent simpler than this one can do better.
                    continue
                over = slots[slot_of(slots, both[row, 0] ^ low, both[row, 1] ^ high), 2]
                if under >= 0 and over >= 0:
                    best[row] = max(best[row], over / under)
                elif asked + 2 <= len(wanted):
                    done[row] = False
                    for side in range(2):
                        if (over if side else under) < 0:
                            rest = consequent if side else shared
                            for at in range(wanted.shape[1]):
                                wanted[asked, at] = 0
                            for at in range(size):
                                wanted[asked, at] = 0 if removed[at] else free[row, at]
                            for at in range(rest.shape[1]):
                                wanted[asked, width + at] = rest[row, at]
                            asked += 1
                else:
                    done[row] = False
            column += 1
        for column in range(size):
            item = free[row, column]
            for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
                below[ancestors.values[at]] = 0
    return done, asked
