"""How `max_length` and `max_consequent` act inside the classification tree.

A g-itemset can grow without getting longer, when a descendant replaces a member. Under a
`max_length` of 2, {bread, milk} cannot take jam, but it can take skim:

>>> from gmine_sql.search.example import SHOP
>>> job = SHOP.job(min_count=2, max_length=2)
>>> limits = Limits(job, SHOP.sets(""), job.searchable, UNLIMITED)
>>> limits.fit(SHOP.sets("bread milk jam", "bread milk skim"), np.array([0, 0])).tolist()
[False, True]
"""

from functools import cached_property

import numpy as np

from gmine_sql.kernels.arrays import Ints, Mask, Ragged, Sets, offsets
from gmine_sql.kernels.reach import members_apart, related_to_any
from gmine_sql.model.constraints import UNLIMITED
from gmine_sql.model.sets import lengths
from gmine_sql.search.job import Job
from gmine_sql.search.nodes import Nodes


def within_reach(job: Job, nodes: Nodes) -> Nodes:
    """The nodes whose head may have a superset no longer than `max_length`.

    A head that has that length already keeps only the g-items that would not make it longer.
    `kernels.reach.members_apart` finds the members that no single g-item could stand in for.
    """
    limit = job.constraints.max_length
    if limit == UNLIMITED or nodes.heads.shape[1] < limit:
        return nodes
    apart = members_apart(job.taxonomy.most_specific(nodes.heads), job.overlaps)
    sizes = lengths(apart)
    is_full = sizes == limit
    if is_full.any():
        partners = Ragged(*related_to_any(apart[is_full], job.overlaps))
        nodes = nodes.among(is_full, partners, job.taxonomy.size)
    return nodes[sizes <= limit]


class Limits:
    """Bounds a g-itemset's length, and the number of its members that its root did not contain."""

    def __init__(self, job: Job, roots: Sets, addable: Mask, max_added: int) -> None:
        self._job, self._roots, self._addable, self._max_added = job, roots, addable, max_added
        self._max_length = job.constraints.max_length
        self.max_depth = min(self._max_length, max_added)
        self.bind = self.max_depth < UNLIMITED
        """Whether there is any bound."""

    def spare_length(self, nodes: Nodes) -> Ints:
        """How many more g-items would surely fit if the head took its whole tail."""
        if not self.bind:
            return np.ones(len(nodes), np.int64)
        longest = np.minimum(self._max_length, lengths(self._roots)[nodes.origin] + self._max_added)
        return np.asarray(longest - nodes.lengths() - nodes.tail_size)

    def fit(self, sets: Sets, origin: Ints) -> Mask:
        """Which sets are within both bounds. `origin` tells each one's root."""
        taxonomy = self._job.taxonomy
        members = taxonomy.most_specific(sets)
        added = members * ~taxonomy.contains(self._roots[origin], members)
        return (lengths(members) <= self._max_length) & (lengths(added) <= self._max_added)

    def is_final(self, nodes: Nodes) -> Mask:
        """Which nodes are at the greatest depth, with no member that a descendant could replace."""
        is_final = nodes.depth >= self.max_depth
        if not self._job.taxonomy.is_flat and is_final.any():
            has_below = np.diff(self._nearest_below.starts) > 0
            is_final &= ~has_below[nodes.heads].any(axis=1)
        return is_final

    def narrow(self, nodes: Nodes) -> Nodes:
        """Give each node at the greatest depth its members' children as its only g-items.

        A child replaces its parent, so it alone makes a larger g-itemset of the same length.
        """
        full = nodes.depth >= self.max_depth
        if not full.any():
            return nodes
        members = self._job.taxonomy.most_specific(nodes.heads[full])
        member, below = self._nearest_below.of_each(members.ravel())
        sizes = np.bincount(member // members.shape[1], minlength=int(full.sum()))
        bounds = offsets(sizes)
        return nodes.with_items(full, below, bounds[:-1], bounds[1:], bounds[1:])

    @cached_property
    def _nearest_below(self) -> Ragged:
        return self._job.taxonomy.nearest_below(self._addable)
