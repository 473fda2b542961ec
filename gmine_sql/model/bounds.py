"""How many g-itemsets and g-rules a taxonomy has (§4)."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from graphlib import CycleError, TopologicalSorter
from math import log2
from typing import NamedTuple

from gmine_sql.errors import InputError, OptionError

Edges = Iterable[tuple[Hashable, Hashable | None]]


class Bounds(NamedTuple):
    """Base-2 logarithms, since the numbers themselves soon exceed a float."""

    log2_lower: float
    log2_upper: float


def count_itemsets(edges: Edges) -> int:
    """The exact number of g-itemsets of a tree or forest, given as (child, parent or None) pairs.

    >>> count_itemsets([("A", "X"), ("B", "X")])
    4
    """
    return _closures(edges)[0] - 1


def count_rules(edges: Edges) -> int:
    """The exact number of g-rules, where rules with the same sides united count as one.

    >>> count_rules([("A", "X"), ("B", "X")])
    5
    """
    sets, nested_pairs = _closures(edges)
    return nested_pairs - 2 * sets + 1


def itemset_bounds(fanout: int, depth: int) -> Bounds:
    """Theorem 2: bounds on f(d), the g-itemsets of a complete tree with the empty set.

    >>> [round(2**bound) for bound in itemset_bounds(2, 3)]
    [256, 1526]
    """
    if fanout < 2 or depth < 0:
        raise OptionError(f"The bounds need fanout >= 2 and depth >= 0, not {fanout} and {depth}.")
    leaves = float(fanout**depth)
    return Bounds(leaves, leaves * (1 + log2(1 + 2.0**-fanout) / (fanout - 1)))


def rule_bounds(fanout: int, depth: int) -> Bounds:
    """§4.2: bounds on g(d), the g-rules of a complete tree, from f(d) < g(d) < f(d)²."""
    lower, upper = itemset_bounds(fanout, depth)
    return Bounds(lower, 2 * upper)


def _closures(edges: Edges) -> tuple[int, int]:
    """The number of ancestor-closed sets, and of pairs of them with one inside the other."""
    parents: dict[Hashable, Hashable | None] = {}
    for child, parent in edges:
        if parent is not None:
            parents.setdefault(parent, None)
            if parents.get(child) not in (None, parent):
                raise InputError(
                    f"{child!r} has two parents. Only a tree or forest can be counted."
                )
            parents[child] = parent
        parents.setdefault(child, None)
    try:
        order = list(TopologicalSorter({c: [p] for c, p in parents.items()}).static_order())
    except CycleError as error:
        raise InputError(f"The taxonomy has a cycle: {error.args[1]}.") from None
    sets: dict[Hashable, int] = defaultdict(lambda: 1)
    pairs: dict[Hashable, int] = defaultdict(lambda: 1)
    for item in reversed(order[1:]):
        sets[parents[item]] *= 1 + sets[item]
        pairs[parents[item]] *= 1 + sets[item] + pairs[item]
    return sets[None], pairs[None]
