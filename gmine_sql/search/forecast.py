"""Tells early that the classification tree has far more patterns than a run may store.

A *probe* walks down the tree with a random sample of each level's nodes, and weights each by the
inverse of its chance (Knuth 1975, Chen 1992). On average it gives the true number of patterns. So
if the tree is within a limit, then by Ville's inequality the product of the probes' ratios to that
limit reaches `ODDS` with a probability below 1 / `ODDS`, whatever the tree's shape.

>>> from gmine_sql.search.example import SHOP
>>> refuse_if_too_many(SHOP.job(min_count=2), "frequent", limit=10)
>>> refuse_if_too_many(SHOP.job(min_count=2), "frequent", limit=2)  # doctest: +ELLIPSIS
Traceback (most recent call last):
gmine_sql.errors.LimitError: The run would have more than 2 patterns: about 10 itemsets, ...
"""

from dataclasses import replace

import numpy as np

from gmine_sql.errors import LimitError
from gmine_sql.kernels.arrays import Floats, Sets
from gmine_sql.messages import Message
from gmine_sql.model.constraints import UNLIMITED
from gmine_sql.search.classification import (
    ClassificationTree,
    Found,
    Prunings,
    counted_root,
    stored,
)
from gmine_sql.search.job import Job
from gmine_sql.search.lengths import Limits
from gmine_sql.search.nodes import Nodes
from gmine_sql.search.top_down import screened
from gmine_sql.search.walk import Outcomes
from gmine_sql.search.whole_baskets import are_whole_baskets

ODDS = 1e12
MOST_PROBES = 50
NODES_PER_LEVEL = 128


def refuse_if_too_many(job: Job, form: str, limit: int) -> None:
    """Raise a `LimitError` if the search for itemsets would surely store more than `limit`."""
    random = np.random.default_rng(0)
    head = job.head_of(job.constraints.containing)
    if head is None or are_whole_baskets(job, form):
        return
    probe, odds = Probe(job, form, head), 1.0
    sizes: list[float] = []
    while 0.5 < odds < ODDS and len(sizes) < MOST_PROBES:
        sizes.append(probe.size(random))
        odds *= min(sizes[-1] / limit, ODDS)
    if odds >= ODDS:
        size = float(f"{np.mean(sizes):.2g}")
        raise LimitError(
            Message(
                "The run would have more than {limit:,} patterns: about {size:,.0f} itemsets, "
                "candidates included. It was not stored. Raise {min_support} or {max_patterns}, "
                "or narrow the itemsets with {containing=} or {max_length=}. Options such as "
                "{antecedent=} narrow only the rules.",
                limit=limit,
                size=size,
            )
        )


class Probe:
    """Samples the tree. A node's `origin` is its parent's place in the sample, with its weight."""

    def __init__(self, job: Job, form: str, head: Sets) -> None:
        self._job, self._form = job, form
        self._weights: Floats = np.ones(1)
        self._size = 0.0
        root, counts = counted_root(job, head, job.items)
        roots = np.repeat(root.heads, NODES_PER_LEVEL, axis=0)
        limits = Limits(job, roots, job.searchable, UNLIMITED)
        self._tree = ClassificationTree(job, form, limits, Prunings())
        first = self._take(self._tree.expand(root, counts, job.counter))
        self._first = self._take(screened(job, first, job.counter))
        self._size_at_root = self._size

    def size(self, random: np.random.Generator) -> float:
        """One unbiased estimate."""
        parts, self._weights, self._size = self._first, np.ones(1), self._size_at_root
        while parts := [nodes for nodes in parts if len(nodes)]:
            nodes = Nodes.concatenate(parts)
            weights = self._weights[nodes.origin]
            # Any guess at the subtrees' sizes keeps it unbiased, and a good one makes it precise.
            chances = weights * (nodes.tail_size + 1.0) ** 1.5 * nodes.support / nodes.threshold
            chances /= chances.sum()
            rows, times = np.unique(
                random.choice(len(nodes), NODES_PER_LEVEL, p=chances), return_counts=True
            )
            self._weights = weights[rows] * times / (NODES_PER_LEVEL * chances[rows])
            sample = replace(nodes[rows], origin=np.arange(len(rows)))
            parts = self._take(self._tree.visit(sample, self._job.counter))
        return self._size

    def _take(self, outcomes: Outcomes[Found]) -> list[Nodes]:
        """Add a visit's patterns to the estimate, and return its children."""
        children = []
        for each in outcomes:
            if isinstance(each, Nodes):
                children.append(each)
            elif isinstance(each, Found):
                self._size += self._weights[stored(self._job, self._form, each).origin].sum()
        return children
