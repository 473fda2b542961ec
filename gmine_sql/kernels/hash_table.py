"""The hash table from g-itemsets to their counts, which `count/known_counts.py` keeps.

Each g-item has a random 128-bit code. A set's *fingerprint* is the XOR of the codes in its closure,
so adding or removing one g-item takes one XOR (Zobrist hashing). Two different closures share a
fingerprint with probability 2^-128. The table holds only fingerprints, and is probed linearly.

Let 1 be tea, 2 jam and 3 drinks, with codes that are easy to read. {tea} and {drinks, tea} have the
same closure, so they have the same fingerprint, and the count of one answers for the other:

>>> closures = Ragged.from_lists([[], [1, 3], [2], [3]]).padded(STEP)
>>> coding = Coding(closures, codes=np.array([[0, 0], [1, 1], [2, 2], [4, 4]]))
>>> fingerprints = set_fingerprints(np.array([[1, 0], [3, 1], [1, 2]], np.int32), coding)
>>> fingerprints[:, 0].tolist()
[5, 5, 7]
>>> slots = np.full((8, 3), FREE)
>>> places, _ = claim((slots,), fingerprints[:1])
>>> slots[places, 2] = 40
>>> look_up((slots,), fingerprints).tolist() == [40, 40, FREE]
True

The slots are passed in a tuple, so that `jit.kernel` does not take their size for work to be done.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel, prefetch
from gmine_sql.kernels.set_operations import STEP

Fingerprints: TypeAlias = Ints
"""A row for each set or g-item, with the low and the high 64 bits."""
Slots: TypeAlias = Ints
"""The table: rows of (fingerprint's low bits, its high bits, count), a power of two of them."""

FREE = -2
"""Stands for the count in a slot that holds no fingerprint."""
CLAIMED = -1
"""Stands for the count in a slot whose g-itemset is still being counted."""
PREFETCH_DISTANCE = 16
"""A large table is not in the cache, so its slots are fetched this many look-ups early."""


class Coding(NamedTuple):
    """What it takes to work out the fingerprint of a set."""

    closures: Ragged
    """Each g-item with its ancestors, padded to a multiple of `STEP`."""
    codes: Fingerprints
    """The random code of each g-item. That of 0, the empty place, is 0."""


@helper
def probe(slots: Slots, low: int, high: int) -> tuple[np.uint32, int]:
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
def prefetch_slot(slots: Slots, low: int) -> None:
    """Fetch a fingerprint's first slot and the next, which may lie in another cache line."""
    first = 3 * (low & (len(slots) - 1))
    prefetch(slots, first)
    prefetch(slots, first + 5)


@kernel
def look_up(table: tuple[Slots], fingerprints: Fingerprints) -> Ints:
    """The count of each fingerprint, or a negative number where it is not known."""
    slots, counts = table[0], np.empty(len(fingerprints), np.int64)
    for i in range(len(fingerprints)):
        prefetch_slot(slots, fingerprints[min(i + PREFETCH_DISTANCE, len(fingerprints) - 1), 0])
        counts[i] = probe(slots, fingerprints[i, 0], fingerprints[i, 1])[1]
    return counts


@kernel
def claim(table: tuple[Slots], fingerprints: Fingerprints) -> tuple[Ints, Ints]:
    """Give every fingerprint a slot. Returns the slots, and the rows that took a free one."""
    slots, taken = table[0], 0
    places, new = np.empty(len(fingerprints), np.int64), np.empty(len(fingerprints), np.int64)
    for i in range(len(fingerprints)):
        prefetch_slot(slots, fingerprints[min(i + PREFETCH_DISTANCE, len(fingerprints) - 1), 0])
        slot, count = probe(slots, fingerprints[i, 0], fingerprints[i, 1])
        places[i] = slot
        if count == FREE:
            slots[slot, 0], slots[slot, 1] = fingerprints[i, 0], fingerprints[i, 1]
            slots[slot, 2] = CLAIMED
            new[taken], taken = i, taken + 1
    return places, new[:taken]


@kernel
def copy_counts(tables: tuple[Slots, Slots]) -> None:
    """Put the counts of the first table into the second."""
    source, slots = tables
    for i in range(len(source)):
        low, high, count = source[i, 0], source[i, 1], source[i, 2]
        if count > CLAIMED:
            slot = probe(slots, low, high)[0]
            slots[slot, 0], slots[slot, 1], slots[slot, 2] = low, high, count


@helper
def closure_fingerprint(
    holders: Ints, sets: Sets, row: int, coding: Coding
) -> tuple[int, int, int]:
    """The low and high bits of the fingerprint of one row's closure, and that row's `base`.

    Afterwards `holders[g] - base` is the number of the row's members that contain the g-item g,
    and is at most 0 if none does. Each row has a higher base than the one before, so `holders`
    need not be cleared, as long as rows come in rising order.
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
def set_fingerprints(sets: Sets, coding: Coding) -> Fingerprints:
    """The fingerprint of each set's closure."""
    fingerprints = np.empty((len(sets), 2), np.int64)
    holders = np.zeros(len(coding.codes), np.int64)
    for row in range(len(sets)):
        fingerprints[row, 0], fingerprints[row, 1], _ = closure_fingerprint(
            holders, sets, row, coding
        )
    return fingerprints


@kernel
def batch_fingerprints(
    heads: Sets, start: Ints, stop: Ints, items: Items, coding: Coding
) -> Fingerprints:
    """The fingerprint of each head with each of its items, in the order of a batch's answer."""
    (closures, codes), total, entry = coding, 0, 0
    for node in range(len(heads)):
        total += stop[node] - start[node]
    fingerprints, holders = np.empty((total, 2), np.int64), np.zeros(len(codes), np.int64)
    for node in range(len(heads)):
        head_low, head_high, base = closure_fingerprint(holders, heads, node, coding)
        for position in range(start[node], stop[node]):
            low, high, member = head_low, head_high, items[position]
            for at in range(closures.starts[member], closures.starts[member + 1]):
                item = closures.values[at]
                if holders[item] <= base:
                    low, high = low ^ codes[item, 0], high ^ codes[item, 1]
            fingerprints[entry, 0], fingerprints[entry, 1], entry = low, high, entry + 1
    return fingerprints


@kernel
def generalized_fingerprints(
    sets: Sets, chosen: Sets, starts: Ints, lost: Ragged, coding: Coding
) -> tuple[Fingerprints, Ints]:
    """The fingerprint of each set after each way to generalize one of its chosen members.

    `chosen` is `sets` with 0 for the other members. `starts` and `lost` are the fields of
    `model.generalizations.Generalizations`. A g-item that a step loses leaves the closure unless
    another member contains it. The second result has each entry's row, column and step, as rows.
    """
    codes, total, entry = coding.codes, 0, 0
    for member in chosen.ravel():
        total += starts[member + 1] - starts[member]
    fingerprints, origins = np.empty((total, 2), np.int64), np.empty((3, total), np.int64)
    holders = np.zeros(len(codes), np.int64)
    for row in range(len(sets)):
        base = whole_low = whole_high = -1
        for column in range(sets.shape[1]):
            for step in range(starts[chosen[row, column]], starts[chosen[row, column] + 1]):
                if base < 0:
                    whole_low, whole_high, base = closure_fingerprint(holders, sets, row, coding)
                low, high = whole_low, whole_high
                for at in range(lost.starts[step], lost.starts[step + 1]):
                    item = lost.values[at]
                    is_gone = holders[item] == base + 1
                    low, high = low ^ codes[item, 0] * is_gone, high ^ codes[item, 1] * is_gone
                fingerprints[entry, 0], fingerprints[entry, 1] = low, high
                origins[0, entry], origins[1, entry], origins[2, entry], entry = (
                    row,
                    column,
                    step,
                    entry + 1,
                )
    return fingerprints, origins


@kernel
def lack_a_subset(
    table: tuple[Slots], sets: Sets, fingerprints: Fingerprints, codes: Fingerprints
) -> Mask:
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
    table: tuple[Slots],
    sets: Sets,
    fingerprints: Fingerprints,
    codes: Fingerprints,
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
