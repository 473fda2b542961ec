"""MFGI_lattice (§5.1) and EGR_lattice (§6.1), the first paper's top-down baselines.

Both start from the frequent g-items alone, which spares them the top of the full lattice.

>>> from gmine_sql.search.example import SHOP
>>> search = LatticeSearch(SHOP.job(min_count=3))
>>> search.mfgi_lattice(SHOP.print_itemsets)
bread milk: 3
jam: 3
>>> search.egr_lattice(0.8, SHOP.print_rules)
bread -> milk: 3 of 3
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from gmine_sql.errors import LimitError
from gmine_sql.kernels.arrays import Ints
from gmine_sql.messages import Message
from gmine_sql.model.bounds import count_itemsets, count_rules
from gmine_sql.model.lattice import Lattice, Pattern, descend, rule_rank
from gmine_sql.model.patterns import Itemsets, Rules
from gmine_sql.model.sets import as_sets
from gmine_sql.search.job import Job

MAX_PATTERNS = 3_000_000


class LatticeSearch:
    """Both algorithms on one job. `egr_lattice` starts from what `mfgi_lattice` has found."""

    def __init__(self, job: Job) -> None:
        self._job, self._lattice = job, Lattice(job.searched)
        self._maximal: list[int] = []

    def mfgi_lattice(self, add: Callable[[Itemsets], None]) -> None:
        """Browse down from the largest g-itemset; the first frequent ones met are maximal."""
        lattice, top = self._lattice, self._lattice.closure(self._job.items.tolist())
        self._refuse_beyond_reach(count_itemsets, [top], "g-itemsets")

        def frequent(level: list[int]) -> Iterable[bool]:
            return list(self._supports(level) >= self._job.min_count)

        self._maximal = list(_topmost([top], lattice.child_itemsets, int.bit_count, frequent))
        sets = as_sets([lattice.most_specific(each) for each in self._maximal])
        add(Itemsets(sets, self._supports(self._maximal)))

    def egr_lattice(self, confidence: float, add: Callable[[Rules], None]) -> None:
        """Browse down from each maximal g-itemset's rules; the first strong ones are essential."""
        lattice = self._lattice
        self._refuse_beyond_reach(count_rules, self._maximal, "g-rules")
        tops = [
            (1 << root, whole) for whole in self._maximal for root in lattice.openings(0, whole)
        ]

        def counts(level: list[tuple[int, int]]) -> tuple[Ints, Ints]:
            return self._supports([u for _, u in level]), self._supports([a for a, _ in level])

        def strong(level: list[tuple[int, int]]) -> Iterable[bool]:
            return list(np.divide(*counts(level)) >= confidence)

        found = list(_topmost(tops, lattice.gen_child_g_rules, rule_rank, strong))
        sides = [lattice.sides(rule) for rule in found]
        add(Rules(as_sets([a for a, _ in sides]), as_sets([c for _, c in sides]), *counts(found)))

    def _supports(self, sets: list[int]) -> Ints:
        return self._job.counter.supports(as_sets([self._lattice.most_specific(s) for s in sets]))

    def _refuse_beyond_reach(self, size: Callable[[Any], int], tops: list[int], what: str) -> None:
        """A DAG has no more patterns than the forest that keeps one parent of each g-item."""
        parents, total = self._job.searched.parents, 0
        for top in tops:
            items = [item for item in range(top.bit_length()) if top >> item & 1]
            total += size([(item, next(iter(parents.of(item).tolist()), None)) for item in items])
            if total > MAX_PATTERNS:
                raise LimitError(
                    Message(
                        '{algorithm="lattice"} would browse a lattice of over {most:,} {what}. '
                        "It is a baseline that is exponential in the number of frequent g-items: "
                        "raise the threshold, or leave {algorithm} out.",
                        most=MAX_PATTERNS,
                        what=what,
                    )
                )


def _topmost(
    tops: list[Pattern],
    children: Callable[[Pattern], list[Pattern]],
    rank: Callable[[Pattern], int],
    passes: Callable[[list[Pattern]], Iterable[bool]],
) -> Iterator[Pattern]:
    """The patterns that pass and lie below no other that does. Those below are never counted."""
    implied: set[Pattern] = set()
    for level in descend(tops, children, rank):
        unknown = [pattern for pattern in level if pattern not in implied]
        passing = [pattern for pattern, passed in zip(unknown, passes(unknown)) if passed]
        yield from passing
        implied = {child for pattern in [*implied, *passing] for child in children(pattern)}
