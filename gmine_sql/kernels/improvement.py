"""Finds the best confidence among a rule's simpler antecedents, which `improvement` needs.

A simpler antecedent lacks some *free* g-items: those that the antecedent contains and the
consequent does not. Taking away one most specific free g-item is one step, and the best at or below
an antecedent is the best of its own confidence and of its steps:

    best(tea + jam → oats) = max(confidence(tea + jam → oats), best(tea → oats), best(jam → oats))

Rules with one consequent share most of these, so each is worked out once and cached.
`search/measures.py` calls the two kernels in turn. The first walks down from each rule, and lists
the antecedents whose counts the run lacks. Below, 1 is tea, 2 jam and 3 oats, and no count is known
yet, so it lists the empty antecedent, tea and jam:

>>> closures, parents = Ragged.from_lists([[], [1], [2], [3]]), Ragged.from_lists([[]] * 4)
>>> coding = Coding(closures.padded(4), codes=np.array([[0, 0], [1, 1], [2, 2], [4, 4]]))
>>> known, cache, best = np.full((8, 3), -2), ConfidenceCache.of(64, 8, 2), np.zeros(1)
>>> rule = np.array([[1, 2]], np.int32), np.array([[3]], np.int32), np.array([0.5])
>>> raise_to_best_simpler((known, cache), coding, parents, *rule, best)
1
>>> cache.lacking_members[: cache.filled[LACKING]].tolist()
[[0, 0], [1, 0], [2, 0]]

The driver counts these in one batch, and the second kernel passes their confidences up. The rule's
own confidence is 0.5, so its improvement is 0.05:

>>> pass_on((cache,), np.array([0.2, 0.3, 0.45]), best)
>>> best.tolist()
[0.45]
"""

from typing import NamedTuple, Self

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Ragged, Sets
from gmine_sql.kernels.hash_table import (
    Coding,
    Fingerprints,
    Slots,
    closure_fingerprint,
    prefetch_slot,
    probe,
)
from gmine_sql.kernels.jit import helper, kernel

USED, LINKS, LACKING = range(3)
"""The places of `ConfidenceCache.filled`."""
PLACE, LOW, HIGH, NEXT, SIZE = range(5)
"""The columns of the depth-first search's stack, which has a row for each antecedent on the path:
its place in the cache, the two halves of its fingerprint, which of its free members is the next to
be taken away, and how many free members it has."""
ABOVE_ZERO = 1e-300
"""The best confidence before any is seen. It cannot be 0, which marks a free slot."""
MAX_MEMBERS = 20
"""An antecedent with this many free members has over a million simpler ones."""


class ConfidenceCache(NamedTuple):
    """A hash table from (antecedent, consequent) to the best confidence at or below it.

    A value is 0 in a free slot, and NaN if its search was broken off. It is negative while it waits
    for counts that the table of known counts lacks, and then holds the best so far.
    """

    keys: Ints
    values: Floats
    """The same memory as `keys`, in which slot i has its key at 2i and its value at 2i + 1."""
    filled: Ints
    """How many slots are USED, and how many rows of `links` and of `lacking` are."""
    links: Ints
    """Rows (above, below) of places in `values`, where the one above waits for the one below. If it
    is a rule's own antecedent that waits, `above` is -1 - rule."""
    lacking: Ints
    """Rows (place in `values`, rule) of the antecedents whose own counts are lacking."""
    lacking_members: Sets
    """For each row of `lacking`, that antecedent's most specific free g-items."""

    @classmethod
    def of(cls, slots: int, waiting: int, width: int) -> Self:
        """An empty cache, in which `waiting` antecedents of `width` members can await counts."""
        keys, members = np.zeros(2 * slots, np.int64), np.empty((waiting, width), np.int32)
        links, lacking = np.empty((8 * waiting, 2), np.int64), np.empty((waiting, 2), np.int64)
        return cls(keys, keys.view(np.float64), np.zeros(3, np.int64), links, lacking, members)


@helper
def place_of(keys: Ints, key: int, start: int) -> int:
    """The place of a key's value, or of the free slot where it belongs. `start` is its hash."""
    place = start & (len(keys) - 1) | 1
    while keys[np.uint32(place)] != 0 and keys[np.uint32(place - 1)] != key:
        place = (place + 2) & (len(keys) - 1)
    return place


@helper
def count_children(children: Items, sets: Sets, row: int, parents: Ragged, queue: Items) -> int:
    """Count each g-item's children within a row's closure, and list the closure in `queue`.

    Returns the closure's size. A g-item becomes most specific when its last child is taken away.
    """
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
def take_cached(
    keys: Ints,
    values: Floats,
    codes: Fingerprints,
    members: Sets,
    row: int,
    size: int,
    key: int,
    start: int,
) -> tuple[int, float]:
    """Move to the front the members without which the antecedent is in the cache already.

    Returns how many they are, and their best value. It looks only at the first slot that each may
    have. That finds most of them with no branch, so the processor waits for all the slots at once.
    """
    known, highest = 0, ABOVE_ZERO
    for column in range(size):
        item = np.uint32(members[row, column])
        place = np.uint32((start ^ codes[item, 1]) & (len(keys) - 1) | 1)
        value = values[place] * (keys[place - 1] == key ^ codes[item, 0])
        members[row, column], members[row, known] = members[row, known], item
        known, highest = known + (value > 0), value if value > highest else highest
    return known, highest


@kernel
def raise_to_best_simpler(
    tables: tuple[Slots, ConfidenceCache],
    coding: Coding,
    parents: Ragged,
    antecedents: Sets,
    consequents: Sets,
    confidences: Floats,
    best: Floats,
) -> int:
    """Raise `best` to the highest confidence of each rule's simpler antecedents.

    `tables` has the run's known counts and the cache. Returns the number of rules done, which is
    less than all if the cache filled up. What it lists as lacking is still to be counted, and then
    handed to `pass_on`. A rule with `MAX_MEMBERS` free members or more gets NaN.

    The search is depth first with a stack of its own, since its steps are too small to be calls.
    `members`, `highest` and `waits` go with the rows of `stack`: the antecedent's free members,
    the best confidence below it so far, and whether anything below it lacks a count.
    """
    codes, (known, (keys, values, filled, links, lacking, lacking_members)) = coding.codes, tables
    on_left, on_right = np.zeros(len(codes), np.int64), np.zeros(len(codes), np.int64)
    children, queue = np.zeros(len(codes), np.int32), np.empty(len(codes) + 1, np.int32)
    deepest = lacking_members.shape[1] + 1
    stack, members = np.empty((deepest, 5), np.int64), np.empty((deepest, deepest), np.int32)
    highest, waits = np.empty(deepest), np.empty(deepest, np.bool_)
    for rule in range(len(best)):
        left_low, left_high, _ = closure_fingerprint(on_left, antecedents, rule, coding)
        right_low, right_high, base = closure_fingerprint(on_right, consequents, rule, coding)
        size = 0
        for column in range(antecedents.shape[1]):
            members[0, size] = item = antecedents[rule, column]
            size += (item != 0) & (on_right[item] <= base)
        if size >= MAX_MEMBERS:
            best[rule] = np.nan
            continue
        stack[0, PLACE], stack[0, LOW], stack[0, HIGH] = -1 - rule, left_low, left_high
        # The consequent's halves are crossed, so that a g-item's side changes the rule's key.
        key, start = left_low ^ right_high, left_high ^ right_low
        stack[0, NEXT], highest[0] = take_cached(keys, values, codes, members, 0, size, key, start)
        stack[0, SIZE], waits[0] = size, False
        depth = queued = added_low = added_high = 0
        while True:
            if 2 * filled[USED] >= len(keys) // 2 or (
                filled[LINKS] == len(links) or filled[LACKING] == len(lacking)
            ):
                return rule
            if stack[depth, NEXT] < stack[depth, SIZE]:
                item = members[depth, stack[depth, NEXT]]
                low, high = stack[depth, LOW] ^ codes[item, 0], stack[depth, HIGH] ^ codes[item, 1]
                place = place_of(keys, low ^ right_high, high ^ right_low)
                value = values[place]
                if not (value > 0 or value < 0):  # This step is not cached, so go down to it.
                    if queued == 0:
                        # `added` is the fingerprint of what the consequent adds to the antecedent.
                        # No step changes it, so it is worked out on the rule's first way down.
                        queued = count_children(children, antecedents, rule, parents, queue)
                        added_low, added_high = right_low, right_high
                        for shared in queue[:queued]:
                            added_low ^= codes[shared, 0] * (on_right[shared] > base)
                            added_high ^= codes[shared, 1] * (on_right[shared] > base)
                    prefetch_slot(known, low)
                    prefetch_slot(known, low ^ added_low)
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
                    stack[depth, PLACE], stack[depth, LOW], stack[depth, HIGH] = place, low, high
                    step_key, step_start = low ^ right_high, high ^ right_low
                    stack[depth, NEXT], highest[depth] = take_cached(
                        keys, values, codes, members, depth, size, step_key, step_start
                    )
                    stack[depth, SIZE], waits[depth] = size, False
                    continue
            elif depth == 0:
                break
            else:  # All its steps are done, so take in its own confidence and go back up.
                place, low, high = stack[depth, PLACE], stack[depth, LOW], stack[depth, HIGH]
                antecedent_count = probe(known, low, high)[1]
                rule_count = probe(known, low ^ added_low, high ^ added_high)[1]
                if antecedent_count >= 0 and rule_count >= 0:
                    highest[depth] = max(highest[depth], rule_count / antecedent_count)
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
                links[row, 0], links[row, 1], filled[LINKS] = stack[depth, PLACE], place, row + 1

        for item in queue[:queued]:
            children[item] = 0
        best[rule] = max(best[rule], highest[0])
        if not waits[0]:  # Cache the rule itself, since longer rules will step down to it.
            place = place_of(keys, key, start)
            if values[place] == 0:
                keys[place - 1], filled[USED] = key, filled[USED] + 1
                values[place] = max(highest[0], confidences[rule])
    return len(best)


@kernel
def pass_on(table: tuple[ConfidenceCache], confidences: Floats, best: Floats) -> None:
    """Take the confidences of the lacking antecedents up to all that waited for them."""
    _, values, filled, links, lacking, _ = table[0]
    for row in range(filled[LACKING]):
        values[lacking[row, 0]] = max(-values[lacking[row, 0]], confidences[row])
    for row in range(filled[LINKS]):  # Links were made from the bottom up, so one pass does.
        above, value = links[row, 0], values[links[row, 1]]
        if above < 0:
            best[-1 - above] = max(best[-1 - above], value)
        elif not np.isnan(values[above]):
            values[above] = max(abs(values[above]), value)
    filled[LINKS] = filled[LACKING] = 0
