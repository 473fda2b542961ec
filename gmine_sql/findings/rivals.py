"""Tests rules against three rival explanations: basket size, chance, and a bystander.

In pasta + soft drinks → sauce, each g-item of the antecedent is tested within the baskets of the
others. Among baskets with pasta, soft drinks do not raise the rate of sauce, so the rule fails.
"""

from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import pieces
from gmine_sql.count.counting import Counting
from gmine_sql.count.grouping import Grouping
from gmine_sql.findings.candidates import Candidates
from gmine_sql.findings.evidence import MIN_LIFT, Evidence
from gmine_sql.kernels.arrays import Floats, Ints, Sets
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.model.sets import distinct, stacked, united

COUNTS_AT_A_TIME = 1 << 23


class Tested(NamedTuple):
    """How some rules fared in their tests."""

    evidence: Evidence
    """Of each rule's antecedent against its consequent, among all baskets."""
    weakest_z: Floats
    """The least z of that test and those for bystanders, or 0 if some lift does not matter."""


def tested(counting: Counting, strata: Grouping, rules: Candidates, least_z: Floats) -> Tested:
    """Test one or more rules. A rule that misses its `least_z` is not tested for bystanders."""
    counter = counting.by_group(strata, np.unique(rules.sets))
    every_basket = GroupCounts.of_dense(strata.sizes[None])

    def evidence_of(rows: Ints, within: Sets, left: Sets, right: Sets) -> Evidence:
        parts = []
        for piece in pieces(
            np.minimum(rules.antecedent_counts[rows], len(strata)), COUNTS_AT_A_TIME
        ):
            sets, row_of = distinct(stacked([within[piece], left[piece], right[piece]]))
            if sets[0].any():  # Else the first is the empty set, which every basket holds.
                counts = counter.count(sets)
            else:
                counts = GroupCounts.stacked([every_basket, counter.count(sets[1:])])
            tests = row_of.reshape(3, -1)
            parts.append(
                Evidence.of(counts, tests[0], tests[1], tests[2], rules.counts[rows[piece]])
            )
        return Evidence(*map(np.concatenate, zip(*parts)))

    consequents, antecedents = rules.sets[:, :1], rules.sets[:, 1:]
    evidence = evidence_of(np.arange(len(least_z)), 0 * consequents, antecedents, consequents)
    weakest = _z_if_it_matters(evidence)

    is_open = (weakest >= least_z) & (antecedents[:, 1] != 0)
    rows, columns = np.nonzero(antecedents * is_open[:, None])
    if len(rows):
        others = antecedents[rows]
        others[np.arange(len(rows)), columns] = 0
        added = evidence_of(rows, others, antecedents[rows], united(others, consequents[rows]))
        np.minimum.at(weakest, rows, _z_if_it_matters(added))
    return Tested(evidence, weakest)


def _z_if_it_matters(evidence: Evidence) -> Floats:
    z, matters = np.zeros(len(evidence.observed)), evidence.lift >= MIN_LIFT
    z[matters] = evidence.take(matters).z
    return z
