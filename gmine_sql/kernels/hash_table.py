"""A hash table of g-itemsets, and the loops that read it.

Each g-item has a random 128-bit code, and a set's fingerprint is the XOR of its members' codes. The
table is an array of slots (fingerprint low, fingerprint high, count), probed linearly. A slot is
free while its count is FREE. Two sets share a fingerprint with probability 2^-128.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel, prefetch
from gmine_sql.kernels.set_operations import STEP

FREE, CLAIMED = -2, -1
AHEAD = 16
"""A large table is not in the cache, so its slots are fetched this many look-ups early."""


class Coding(NamedTuple):
    closures: Ragged
    """Each g-item with its ancestors, padded as `sets.stamp` wants them."""
    codes: Ints


@helper
def probe(slots: Ints, low: int, high: int) -> tuple[np.uint32, int]:
    """The slot that holds a fingerprint, or the free one where it belongs; and the slot's count.

    The count is read first and once, since another thread may be filling that slot.
    """
    slot = np.uint32(low & (len(slots) - 1))
    while True:
        count = slots[slot, 2]
        if count == FREE or (slots[slot, 0] == low and slots[slot, 1] == high):
            return slot, count
        slot = np.uint32((slot + 1) & (len(slots) - 1))


@helper
def will_probe(slots: Ints, low: int) -> None:
    """Fetch a fingerprint's first slot and the next, which may lie in another cache line."""
    first = 3 * (low & (len(slots) - 1))
    prefetch(slots, first)
    prefetch(slots, first + 5)


@kernel
def look_up(table: tuple[Ints], fingerprints: Ints) -> Ints:
    """The count of each fingerprint, or a negative number where it is not known."""
    slots, counts = table[0], np.empty(len(fingerprints), np.int64)
    for i in range(len(fingerprints)):
        will_probe(slots, fingerprints[min(i + AHEAD, len(fingerprints) - 1), 0])
        counts[i] = probe(slots, fingerprints[i, 0], fingerprints[i, 1])[1]
    return counts


@kernel
def claim(table: tuple[Ints], fingerprints: Ints) -> tuple[Ints, Ints]:
    """Give every fingerprint a slot. Returns the slots, and the rows that took a free one."""
    slots, places, new = (
        table[0],
        np.empty(len(fingerprints), np.int64),
        np.empty(len(fingerprints), np.int64),
    )
    taken = 0
    for i in range(len(fingerprints)):
        will_probe(slots, fingerprints[min(i + AHEAD, len(fingerprints) - 1), 0])
        slot, count = probe(slots, fingerprints[i, 0], fingerprints[i, 1])
        places[i] = slot
        if count == FREE:
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = (
                fingerprints[i, 0],
                fingerprints[i, 1],
                CLAIMED,
            )
            new[taken], taken = i, taken + 1
    return places, new[:taken]


@kernel
def copy_counts(tables: tuple[Ints, Ints]) -> None:
    """Put the counts of the first table into the second."""
    source, slots = tables
    for i in range(len(source)):
        low, high, count = source[i, 0], source[i, 1], source[i, 2]
        if count > CLAIMED:
            slot = probe(slots, low, high)[0]
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = low, high, count


@helper
def tally(holders: Ints, sets: Sets, row: int, coding: Coding) -> tuple[int, int, int]:
    """The fingerprint of a row's closure, and a base. Rows must come in rising order.

    Afterwards a g-item's `holders` exceeds the base by the number of members that contain it.
    """
    (starts, values), codes = coding
    low, high, base = 0, 0, row * sets.shape[1]
    for column in range(sets.shape[1]):
        member = sets[row, column]
        at, stop = (starts[member], starts[member + 1]) if member > 0 else (0, 0)
        while 0 <= at < stop:
            for more in range(STEP):
                item = np.uint32(values[at + more])
                is_new = holders[item] <= base
                holders[item] = max(holders[item], base) + 1
                low, high = low ^ codes[item, 0] * is_new, high ^ codes[item, 1] * is_new
            at += STEP
    return low, high, base


@kernel
def set_fingerprints(sets: Sets, coding: Coding) -> Ints:
    """The fingerprint of each set's closure."""
    fingerprints, holders = (
        np.empty((len(sets), 2), np.int64),
        np.zeros(len(coding.codes), np.int64),
    )
    for row in range(len(sets)):
        fingerprints[row, 0], fingerprints[row, 1], _ = tally(holders, sets, row, coding)
    return fingerprints


@kernel
def batch_fingerprints(heads: Sets, start: Ints, stop: Ints, items: Items, coding: Coding) -> Ints:
    """The same for each head with each of its items."""
    (closures, codes), total, entry = coding, 0, 0
    for node in range(len(heads)):
        total += stop[node] - start[node]
    fingerprints, holders = np.empty((total, 2), np.int64), np.zeros(len(codes), np.int64)
    for node in range(len(heads)):
        head_low, head_high, base = tally(holders, heads, node, coding)
        for position in range(start[node], stop[node]):
            low, high, member = head_low, head_high, items[position]
            for at in range(closures.starts[member], closures.starts[member + 1]):
                item = closures.values[at]
                if holders[item] <= base:
                    low, high = low ^ codes[item, 0], high ^ codes[item, 1]
            fingerprints[entry, 0], fingerprints[entry, 1], entry = low, high, entry + 1
    return fingerprints


@kernel
def swap_fingerprints(
    sets: Sets, chosen: Sets, starts: Ints, lost: Ragged, coding: Coding
) -> tuple[Ints, Ints]:
    """The same for each swap of each chosen member. Also returns their rows, columns and swaps."""
    codes, total, entry = coding.codes, 0, 0
    for member in chosen.ravel():
        total += starts[member + 1] - starts[member]
    fingerprints, made = np.empty((total, 2), np.int64), np.empty((3, total), np.int64)
    holders = np.zeros(len(codes), np.int64)
    for row in range(len(sets)):
        base = whole_low = whole_high = -1
        for column in range(sets.shape[1]):
            for swap in range(starts[chosen[row, column]], starts[chosen[row, column] + 1]):
                if base < 0:
                    whole_low, whole_high, base = tally(holders, sets, row, coding)
                low, high = whole_low, whole_high
                for at in range(lost.starts[swap], lost.starts[swap + 1]):
                    item = lost.values[at]
                    is_gone = holders[item] == base + 1
                    low, high = low ^ codes[item, 0] * is_gone, high ^ codes[item, 1] * is_gone
                fingerprints[entry, 0], fingerprints[entry, 1] = low, high
                made[0, entry], made[1, entry], made[2, entry], entry = row, column, swap, entry + 1
    return fingerprints, made


@kernel
def lack_a_subset(table: tuple[Ints], sets: Sets, fingerprints: Ints, codes: Ints) -> Mask:
    """Prutax's optimisation i: which sets have a subset, one shorter, that the table lacks.

    The two subsets without one of the last two members made the candidate, and are not looked up.
    """
    slots = table[0]
    lacking = np.zeros(len(sets), np.bool_)
    for row in range(len(sets)):
        for column in range(sets.shape[1] - 2):
            item = sets[row, column]
            low, high = fingerprints[row, 0] ^ codes[item, 0], fingerprints[row, 1] ^ codes[item, 1]
            if probe(slots, low, high)[1] == FREE:
                lacking[row] = True
                break
    return lacking


@kernel
def lack_a_parent(
    table: tuple[Ints],
    sets: Sets,
    fingerprints: Ints,
    codes: Ints,
    parents: Ragged,
    ancestors: Ragged,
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
                    low = fingerprints[row, 0] ^ codes[item, 0] ^ codes[parent, 0]
                    high = fingerprints[row, 1] ^ codes[item, 1] ^ codes[parent, 1]
                    lacking[row] = probe(slots, low, high)[1] == FREE
        for item in sets[row]:
            for at in range(ancestors.starts[item], ancestors.starts[item + 1]):
                members_below[ancestors.values[at]] = 0
    return lacking
