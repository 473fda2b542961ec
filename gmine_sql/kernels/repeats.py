"""Shows each effect once, at the level that carries it.

A *link* is a rule's consequent with one g-item of its antecedent. Rules come in the order of how
much is at stake, and one is a repeat if earlier ones have its links, on any level or turned round:

    buns → hot dogs          lift 4.0    new
    bread → hot dogs         lift 1.5    a repeat: the same link, thinned out
    hot dogs → rye buns      lift 4.2    a repeat: the same link, and no stronger
    buns + chili → hot dogs  lift 9.0    new: far above the 4.0 that is already told

An effect that sits in one product has the most at stake there, and an effect that is spread over a
category has the most at stake in the category. So the first of its kind is on the right level.
"""

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel

STRONGER = 1.5
"""How many times the lift that is already told a rule must have, to be new all the same."""


@helper
def mark(marks: Items, rule: Items, related: Ragged, value: int) -> None:
    """Give what is related to the rule's member j the bit j or, with a value of 0, clear it all."""
    for column in range(len(rule)):
        for at in range(related.starts[rule[column]], related.starts[rule[column] + 1]):
            marks[related.values[at]] = (marks[related.values[at]] | 1 << column) * value


@kernel
def new_effects(
    rules: Sets,
    counts: Ints,
    expected: Floats,
    least_z: Floats,
    is_strong: Mask,
    overlaps: Ragged,
    at_or_below: Ragged,
) -> Mask:
    """Which rules are no repeat of an earlier one. Consequents are in the first column.

    A rule that is not strong is never shown. So it hides a strong one only if it is the more
    specific on some side, and thus the real cause.
    """
    width, items = rules.shape[1], len(overlaps.starts)
    touches, is_under = np.zeros(items, np.int32), np.zeros(items, np.int32)
    # For each g-item, the places in `rules` at which new rules have it, as a linked list.
    last_place, earlier_place = np.full(items, -1), np.full(rules.size, -1)
    is_new, told = np.zeros(len(rules), np.bool_), np.empty(width)
    for row in range(len(rules)):
        rule, lift, is_repeat = rules[row], counts[row] / expected[row], False
        mark(touches, rule, overlaps, 1)
        mark(is_under, rule, at_or_below, 1)
        told.fill(1)
        for at in range(overlaps.starts[rule[0]], overlaps.starts[rule[0] + 1]):
            one = overlaps.values[at]
            place = last_place[one]
            while place >= 0 and not is_repeat:
                earlier, place = place // width, earlier_place[place]
                for other in rules[earlier]:
                    for column in range(1, width if touches[other] > 1 and other != one else 0):
                        is_cause = (is_under[one] & 1 and one != rule[0]) or (
                            is_under[other] >> column & 1 and other != rule[column]
                        )
                        hides = is_strong[earlier] or not is_strong[row] or is_cause
                        if hides and touches[other] >> column & 1:
                            told[column] = max(told[column], counts[earlier] / expected[earlier])
                            is_repeat |= lift < STRONGER * told[column]
        mark(touches, rule, overlaps, 0)
        mark(is_under, rule, at_or_below, 0)

        all_told = told.prod()
        if all_told > 1:
            z = (counts[row] - all_told * expected[row]) / np.sqrt(counts[row])
            is_repeat |= lift < STRONGER * all_told or z < least_z[row]
        is_new[row] = not is_repeat
        for column in range(0 if is_repeat else width):
            earlier_place[row * width + column] = last_place[rule[column]]
            last_place[rule[column]] = row * width + column
    return is_new
