"""Shows each effect once, at the level that carries it.

A *link* is a rule's consequent with one g-item of its antecedent. Rules come in the order of how
much is at stake, and one is a repeat if earlier ones have its links, on any level or turned round:

    buns → hot dogs          lift 4.0    new
    bread → hot dogs         lift 1.5    a repeat: the same link, thinned out
    hot dogs → rye buns      lift 4.2    a repeat: the same link, and no stronger
    buns + chili → hot dogs  lift 9.0    new: far above the 4.0 that is already shown

An effect that sits in one product has the most at stake there, and an effect that is spread over a
category has the most at stake in the category. So the first of its kind is on the right level.

`findings/funnel.py`, `affinities.py` and `comparison.py` call this last. Here are the four rules
above, with 1 for rye buns, 2 for buns, 3 for bread, 4 for hot dogs and 5 for chili:

>>> rules = np.array([[4, 2, 0], [4, 3, 0], [1, 4, 0], [4, 2, 5]], np.int32)
>>> counts, expected = np.array([400, 600, 210, 180]), np.array([100.0, 400, 50, 20])
>>> overlaps = Ragged.from_lists([[], [1, 2, 3], [1, 2, 3], [1, 2, 3], [4], [5]])
>>> at_or_below = Ragged.from_lists([[], [1], [1, 2], [1, 2, 3], [4], [5]])
>>> least_z, is_strong = np.full(4, 3.0), np.full(4, True)
>>> new_effects(rules, counts, expected, least_z, is_strong, overlaps, at_or_below).tolist()
[True, False, False, True]
"""

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel

STRONGER = 1.5
"""A rule whose links are known is still new if it has this many times the lift that they give."""


@helper
def mark_related(marks: Items, rule: Items, related: Ragged, value: int) -> None:
    """Set bit j of `marks` for each g-item that is related to the rule's member in column j.

    That is with a `value` of 1. With 0, the marks of the same g-items are cleared again.
    """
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

    For each g-item of a rule's antecedent, `known_lifts` gets the highest lift of an earlier new
    rule with that link. Their product is the lift that the earlier rules would lead one to expect.
    """
    width, items = rules.shape[1], len(overlaps.starts)
    overlapped, is_under = np.zeros(items, np.int32), np.zeros(items, np.int32)
    # For each g-item, the places in `rules` at which new rules have it, as a linked list.
    last_place, earlier_place = np.full(items, -1), np.full(rules.size, -1)
    is_new, known_lifts = np.zeros(len(rules), np.bool_), np.empty(width)
    for row in range(len(rules)):
        rule, lift, is_repeat = rules[row], counts[row] / expected[row], False
        mark_related(overlapped, rule, overlaps, 1)
        mark_related(is_under, rule, at_or_below, 1)
        known_lifts.fill(1)
        for at in range(overlaps.starts[rule[0]], overlaps.starts[rule[0] + 1]):
            one = overlaps.values[at]
            place = last_place[one]
            while place >= 0 and not is_repeat:
                earlier, place = place // width, earlier_place[place]
                for other in rules[earlier]:
                    # `one` overlaps the consequent. A mark above 1 is a bit of the antecedent's.
                    for column in range(1, width if overlapped[other] > 1 and other != one else 0):
                        is_cause = (is_under[one] & 1 and one != rule[0]) or (
                            is_under[other] >> column & 1 and other != rule[column]
                        )
                        hides = is_strong[earlier] or not is_strong[row] or is_cause
                        if hides and overlapped[other] >> column & 1:
                            known_lifts[column] = max(
                                known_lifts[column], counts[earlier] / expected[earlier]
                            )
                            is_repeat |= lift < STRONGER * known_lifts[column]
        mark_related(overlapped, rule, overlaps, 0)
        mark_related(is_under, rule, at_or_below, 0)

        known_lift = known_lifts.prod()
        if known_lift > 1:
            z = (counts[row] - known_lift * expected[row]) / np.sqrt(counts[row])
            is_repeat |= lift < STRONGER * known_lift or z < least_z[row]
        is_new[row] = not is_repeat
        for column in range(0 if is_repeat else width):
            earlier_place[row * width + column] = last_place[rule[column]]
            last_place[rule[column]] = row * width + column
    return is_new
