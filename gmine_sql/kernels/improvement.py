"""Finds the best confidence among a rule's simpler antecedents, which `improvement` needs.

A simpler antecedent lacks some *free* g-items: those that the antecedent contains and the
consequent does not. Taking away one most specific free g-item is one step, and the best below an
antecedent is the best of its steps and of what is below them:

    best(tea + jam → oats) = max(confidence(tea + jam → oats), best(tea → oats), best(jam → oats))

Rules with one consequent share most of these, so each is worked out once and kept in a memo.
"""

from typing import NamedTuple, Self

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Ragged, Sets
from gmine_sql.kernels.hash_table import Coding, probe, tally, will_probe
from gmine_sql.kernels.jit import helper, kernel

USED, LINKS, LACKING = range(3)
"""The places of `Memo.filled`."""
SLOT, LOW, HIGH, NEXT, SIZE = range(5)
"""The columns of the search's stack."""
TINY = 1e-300
MAX_MEMBERS = 20
"""An antecedent with this many free members has over a million simpler ones."""


class Memo(NamedTuple):
    """A hash table from (antecedent, consequent) to the best confidence at or below it.

    A value is 0 in a free slot, and NaN if its search was broken off. It is negative while it waits
    for counts that the table of known counts lacks, and then holds the best so far.
    """

    keys: Ints
    values: Floats
    """The same memory as `keys`, in which slot i has its key at 2i and its value at 2i + 1."""
    filled: Ints
    links: Ints
    """Rows (above, below): a place in `values`, or else -1 - rule, that waits for another place."""
    lacking: Ints
    """Rows (place in `values`, rule) of the antecedents whose own counts are lacking."""
    lacking_members: Sets

    @classmethod
    def of(cls, slots: int, waiting: int, width: int) -> Self:
        keys, members = np.zeros(2 * slots, np.int64), np.empty((waiting, width), np.int32)
        links, lacking = np.empty((8 * waiting, 2), np.int64), np.empty((waiting, 2), np.int64)
        return cls(keys, keys.view(np.float64), np.zeros(3, np.int64), links, lacking, members)


@helper
def find(keys: Ints, key: int, start: int) -> int:
    """The place of a key's value, or of the free slot where it belongs."""
    place = start & (len(keys) - 1) | 1
    while keys[np.uint32(place)] != 0 and keys[np.uint32(place - 1)] != key:
        place = (place + 2) & (len(keys) - 1)
    return place


@helper
def count_children(children: Items, sets: Sets, row: int, parents: Ragged, queue: Items) -> int:
    """Count each g-item's children within a row's closure. Returns how many are in `queue`."""
    size = done = 0
    for column in range(sets.shape[1]):
        queue[size] = sets[row, column]
        size += sets[row, column] != 0
    while done < size:
        item, done = queue[done], done + 1
        for edge in range(parents.starts[item], parents.starts[item + 1]):
            queue[size] = parent = parents.values[edge]
            size += children[parent] == 0
            children[parent] += 1
    return size


@helper
def take_known(
    keys: Ints,
    values: Floats,
    codes: Ints,
    members: Sets,
    row: int,
    size: int,
    key: int,
    start: int,
) -> tuple[int, float]:
    """Move to the front the members whose step is in the memo, in the first slot that it may have.

    Returns how many they are, and their best value. Most steps are, and this loop has no branch, so
    the processor waits for all their slots at once.
    """
    known, highest = 0, TINY
    for column in range(size):
        item = np.uint32(members[row, column])
        place = np.uint32((start ^ codes[item, 1]) & (len(keys) - 1) | 1)
        value = values[place] * (keys[place - 1] == key ^ codes[item, 0])
        members[row, column], members[row, known] = members[row, known], item
        known, highest = known + (value > 0), value if value > highest else highest
    return known, highest


@kernel
def raise_to_best_simpler(
    tables: tuple[Ints, Memo],
    coding: Coding,
    parents: Ragged,
    antecedents: Sets,
    consequents: Sets,
    confidences: Floats,
    best: Floats,
) -> int:
    """Raise `best` to the highest confidence of each rule's simpler antecedents.

    Returns the number of rules done, which is less than all if the memo ran out of room. What the
    memo lists as lacking is still to be counted, and then passed on by `pass_on`.
    """
    codes, (known, (keys, values, filled, links, lacking, lacking_members)) = coding.codes, tables
    on_left, on_right = np.zeros(len(codes), np.int64), np.zeros(len(codes), np.int64)
    children, queue = np.zeros(len(codes), np.int32), np.empty(len(codes) + 1, np.int32)
    deepest = lacking_members.shape[1] + 1
    stack, members = np.empty((deepest, 5), np.int64), np.empty((deepest, deepest), np.int32)
    highest, waits = np.empty(deepest), np.empty(deepest, np.bool_)
    for rule in range(len(best)):
        left_low, left_high, _ = tally(on_left, antecedents, rule, coding)
        right_low, right_high, base = tally(on_right, consequents, rule, coding)
        size = 0
        for column in range(antecedents.shape[1]):
            members[0, size] = item = antecedents[rule, column]
            size += (item != 0) & (on_right[item] <= base)
        if size >= MAX_MEMBERS:
            best[rule] = np.nan
            continue
        stack[0, SLOT], stack[0, LOW], stack[0, HIGH] = -1 - rule, left_low, left_high
        key, start = left_low ^ right_high, left_high ^ right_low
        stack[0, NEXT], highest[0] = take_known(keys, values, codes, members, 0, size, key, start)
        stack[0, SIZE], waits[0] = size, False
        depth = queued = to_both_low = to_both_high = 0
        while True:
            if 2 * filled[USED] >= len(keys) // 2 or (
                filled[LINKS] == len(links) or filled[LACKING] == len(lacking)
            ):
                return rule
            if stack[depth, NEXT] < stack[depth, SIZE]:
                item = members[depth, stack[depth, NEXT]]
                low, high = stack[depth, LOW] ^ codes[item, 0], stack[depth, HIGH] ^ codes[item, 1]
                place = find(keys, low ^ right_high, high ^ right_low)
                value = values[place]
                if not (value > 0 or value < 0):  # It is new, so go down to it.
                    if queued == 0:
                        queued = count_children(children, antecedents, rule, parents, queue)
                        to_both_low, to_both_high = right_low, right_high
                        for shared in queue[:queued]:
                            to_both_low ^= codes[shared, 0] * (on_right[shared] > base)
                            to_both_high ^= codes[shared, 1] * (on_right[shared] > base)
                    will_probe(known, low)
                    will_probe(known, low ^ to_both_low)
                    filled[USED] += value == 0
                    keys[place - 1], values[place], size = low ^ right_high, np.nan, 0
                    for column in range(stack[depth, SIZE]):
                        members[depth + 1, size] = members[depth, column]
                        size += members[depth, column] != item
                    for edge in range(parents.starts[item], parents.starts[item + 1]):
                        members[depth + 1, size] = parent = parents.values[edge]
                        children[parent] -= 1
                        size += (children[parent] == 0) & (on_right[parent] <= base)
                    depth += 1
                    stack[depth, SLOT], stack[depth, LOW], stack[depth, HIGH] = place, low, high
                    stack[depth, NEXT], highest[depth] = take_known(
                        keys,
                        values,
                        codes,
                        members,
                        depth,
                        size,
                        low ^ right_high,
                        high ^ right_low,
                    )
                    stack[depth, SIZE], waits[depth] = size, False
                    continue
            elif depth == 0:
                break
            else:  # All below it is done, so add its own confidence and go up.
                place, low, high = stack[depth, SLOT], stack[depth, LOW], stack[depth, HIGH]
                under = probe(known, low, high)[1]
                over = probe(known, low ^ to_both_low, high ^ to_both_high)[1]
                if under >= 0 and over >= 0:
                    highest[depth] = max(highest[depth], over / under)
                else:
                    row, waits[depth] = filled[LACKING], True
                    lacking[row, 0], lacking[row, 1], filled[LACKING] = place, rule, row + 1
                    for column in range(lacking_members.shape[1]):
                        is_member = column < stack[depth, SIZE]
                        lacking_members[row, column] = members[depth, column] * is_member
                value = values[place] = -highest[depth] if waits[depth] else highest[depth]
                depth -= 1
                item = members[depth, stack[depth, NEXT]]
                for edge in range(parents.starts[item], parents.starts[item + 1]):
                    children[parents.values[edge]] += 1
            highest[depth] = max(highest[depth], abs(value))
            stack[depth, NEXT] += 1
            if value < 0:
                row, waits[depth] = filled[LINKS], True
                links[row, 0], links[row, 1], filled[LINKS] = stack[depth, SLOT], place, row + 1

        for item in queue[:queued]:
            children[item] = 0
        best[rule] = max(best[rule], highest[0])
        if not waits[0]:  # The rule's own antecedent is a simpler one of longer rules.
            place = find(keys, key, start)
            if values[place] == 0:
                keys[place - 1], filled[USED] = key, filled[USED] + 1
                values[place] = max(highest[0], confidences[rule])
    return len(best)


@kernel
def pass_on(table: tuple[Memo], confidences: Floats, best: Floats) -> None:
    """Take the confidences of the lacking antecedents up to all that waited for them."""
    _, values, filled, links, lacking, _ = table[0]
    for row in range(filled[LACKING]):
        values[lacking[row, 0]] = max(-values[lacking[row, 0]], confidences[row])
    for row in range(filled[LINKS]):  # Each place was linked only after all below it.
        above, value = links[row, 0], values[links[row, 1]]
        if above < 0:
            best[-1 - above] = max(best[-1 - above], value)
        elif not np.isnan(values[above]):
            values[above] = max(abs(values[above]), value)
    filled[LINKS] = filled[LACKING] = 0
