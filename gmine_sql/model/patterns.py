"""Patterns on their way from a driver to the tables: one row of each array for each pattern."""

from typing import NamedTuple

from gmine_sql.kernels.arrays import Floats, Ints, Items, Sets


class Itemsets(NamedTuple):
    """G-itemsets, and the number of baskets that hold each."""

    sets: Sets
    counts: Ints
    witness: Items | None = None
    """For candidates of the classification tree: a g-item that extends a false positive, or 0."""


class Rules(NamedTuple):
    """Rules, with the number of baskets that hold both sides, and that hold the antecedent."""

    antecedents: Sets
    consequents: Sets
    counts: Ints
    antecedent_counts: Ints


class MeasuredRules(NamedTuple):
    """Rules with the measures that need further counts. `docs/measures.md` defines them."""

    rules: Rules
    consequent_counts: Ints
    shared_counts: Ints
    improvement: Floats
    interest: Floats
    focus: Items
    focus_lift: Floats


class Findings(NamedTuple):
    """Rules that survive every rival explanation, best first. `docs/findings.md` has the method."""

    measured: MeasuredRules
    expected_counts: Floats
    q_values: Floats
    customers: Ints | None
