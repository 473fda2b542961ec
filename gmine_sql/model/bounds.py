"""How many g-itemsets and g-rules a taxonomy has (§4)."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from graphlib import CycleError, TopologicalSorter
from math import log2
from typing import NamedTuple

from gmine_sql.errors import InputError, OptionError
from gmine_sql.messages import Message

Edges = Iterable[tuple[Hashable, Hashable | None]]


class Bounds(NamedTuple):
    """Base-2 logarithms, since the numbers themselves soon exceed a float."""

    log2_lower: float
    log2_upper: float


def count_itemsets(edges: Edges) -> int:
    """The exact number of itemsets that a tree or forest allows.

    Args:
        edges: The taxonomy, as (child, parent) pairs. A root's parent may be None.

    Returns:
        The number of sets of items and categories in which none is an ancestor of another.

    Raises:
        InputError: A child has two parents, or the edges form a cycle.

    Example:
        >>> import gmine_sql
        >>> gmine_sql.count_itemsets([("A", "X"), ("B", "X")])
        4
    """
    return _closures(edges)[0] - 1


def count_rules(edges: Edges) -> int:
    """The exact number of rules that a tree or forest allows.

    Args:
        edges: The taxonomy, as (child, parent) pairs. A root's parent may be None.

    Returns:
        The number of rules, where rules with the same sides united count as one.

    Raises:
        InputError: A child has two parents, or the edges form a cycle.

    Example:
        >>> import gmine_sql
        >>> gmine_sql.count_rules([("A", "X"), ("B", "X")])
        5
    """
    sets, nested_pairs = _closures(edges)
    return nested_pairs - 2 * sets + 1


def itemset_bounds(fanout: int, depth: int) -> Bounds:
    """Bounds on f(d), the itemsets of a complete tree with the empty set (Theorem 2).

    Args:
        fanout: The number of children of each category.
        depth: The number of levels below the root.

    Returns:
        `log2_lower` and `log2_upper`, the base-2 logarithms of the bounds.

    Raises:
        OptionError: `fanout` is below 2, or `depth` is negative.

    Example:
        >>> import gmine_sql
        >>> [round(2**bound) for bound in gmine_sql.itemset_bounds(fanout=2, depth=3)]
        [256, 1526]
    """
    if fanout < 2 or depth < 0:
        raise OptionError(
            Message(
                "The bounds need {fanout} >= 2 and {depth} >= 0, not {children} and {levels}.",
                children=fanout,
                levels=depth,
            )
        )
    leaves = float(fanout**depth)
    return Bounds(leaves, leaves * (1 + log2(1 + 2.0**-fanout) / (fanout - 1)))


def rule_bounds(fanout: int, depth: int) -> Bounds:
    """Bounds on g(d), the rules of a complete tree, from f(d) < g(d) < f(d)² (§4.2).

    Args:
        fanout: The number of children of each category.
        depth: The number of levels below the root.

    Returns:
        `log2_lower` and `log2_upper`, the base-2 logarithms of the bounds.

    Raises:
        OptionError: `fanout` is below 2, or `depth` is negative.

    Example:
        >>> import gmine_sql
        >>> [round(2**bound) for bound in gmine_sql.rule_bounds(fanout=2, depth=3)]
        [256, 2328306]
    """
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
