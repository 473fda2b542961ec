"""A hash table of g-itemsets, and the loops that read it.

Each g-item has a random 128-bit code, and a set's fingerprint is the XOR of its members' codes. The
table is an array of slots (fingerprint low, fingerprint high, count), probed linearly. A slot is
free while its count is FREE. Two sets share a fingerprint with probability 2^-128.
"""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel

FREE, CLAIMED = -2, -1


@helper
def probe(slots: Ints, low: int, high: int) -> tuple[int, int]:
    """The slot that holds a fingerprint, or the free one where it belongs; and the slot's count.

    The count is read first and once, since another thread may be filling that slot.
    """
    slot = low & (len(slots) - 1)
    while True:
        count = slots[slot, 2]
        if count == FREE or (slots[slot, 0] == low and slots[slot, 1] == high):
            return slot, count
        slot = (slot + 1) & (len(slots) - 1)


@kernel
def look_up(table: tuple[Ints], prints: Ints) -> Ints:
    """The count of each fingerprint, or a negative number where it is not known."""
    slots, counts = table[0], np.empty(len(prints), np.int64)
    for i in range(len(prints)):
        counts[i] = probe(slots, prints[i, 0], prints[i, 1])[1]
    return counts


@kernel
def claim(table: tuple[Ints], prints: Ints) -> tuple[Ints, Ints]:
    """Give every fingerprint a slot. Returns the slots, and the rows that took a free one."""
    slots, places, new = table[0], np.empty(len(prints), np.int64), np.empty(len(prints), np.int64)
    taken = 0
    for i in range(len(prints)):
        slot, count = probe(slots, prints[i, 0], prints[i, 1])
        places[i] = slot
        if count == FREE:
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = prints[i, 0], prints[i, 1], CLAIMED
            new[taken], taken = i, taken + 1
    return places, new[:taken]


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
            low, high = prints[row, 0] ^ codes[item, 0], prints[row, 1] ^ codes[item, 1]
            if probe(slots, low, high)[1] == FREE:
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
                    lacking[row] = probe(slots, low, high)[1] == FREE
        for item in sets[row]:
            for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
                members_below[ancestors.values[at]] = 0
    return lacking
