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
from gmine_sql.model.sets import distinct, lengths

COUNTS_AT_A_TIME = 1 << 25


class Tested(NamedTuple):
    evidence: Evidence
    """Of each rule's antecedent against its consequent, among all baskets."""
    weakest_z: Floats
    """The least z of that test and those for bystanders, or 0 if some lift does not matter."""


def tested(counting: Counting, strata: Grouping, rules: Candidates) -> Tested:
    """Run every test of some rules, of which there is at least one."""
    counter = counting.by_group(strata, np.unique(rules.sets))
    every_basket = GroupCounts.of_dense(strata.sizes[None])
    work = np.minimum(rules.antecedent_counts, len(strata)) * lengths(rules.sets)
    parts = []
    for rows in pieces(work, COUNTS_AT_A_TIME):
        some = rules.take(np.arange(rows.start, rows.stop))
        rule, sides = _tests_of(some.sets)
        sets, row_of = distinct(sides)  # The first is the empty set.
        counts = GroupCounts.stacked([every_basket, counter.count(sets[1:])])
        within, left, right = row_of.reshape(3, -1)
        evidence = Evidence.of(counts, within, left, right, some.counts[rule])
        weakest = np.full(len(some.counts), np.inf)
        np.minimum.at(weakest, rule, np.where(evidence.lift >= MIN_LIFT, evidence.z, 0))
        parts.append((*evidence.take(np.arange(len(weakest))), weakest))
    *fields, weakest = map(np.concatenate, zip(*parts))
    return Tested(Evidence(*fields), weakest)


def _tests_of(rules: Sets) -> tuple[Ints, Sets]:
    """Each test's rule; and the sets that the tests look within, then their left and right sides.

    First comes one test for each rule, among all baskets. The tests for bystanders follow.
    """
    antecedents = rules[:, 1:]
    rule, column = np.nonzero(antecedents * (antecedents[:, 1:2] != 0))
    others, with_consequent = antecedents[rule], antecedents[rule]
    others[np.arange(len(rule)), column] = 0
    with_consequent[np.arange(len(rule)), column] = rules[rule, 0]
    nothing, consequents = np.zeros_like(antecedents), np.zeros_like(antecedents)
    consequents[:, 0] = rules[:, 0]
    sides = [nothing, others, antecedents, antecedents[rule], consequents, with_consequent]
    return np.append(np.arange(len(rules)), rule), np.concatenate(sides)
