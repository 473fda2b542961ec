"""The taxonomy over a run's g-items, and the paper's operators with respect to it (§3.2).

A g-itemset stands for its closure: its members and all of their ancestors. The paper's ⊆T and ∪T
are ⊆ and ∪ on closures, in a tree and in a DAG alike.

With 1 for tea, 2 for coffee and 3 for drinks:

>>> parents = Ragged.from_lists([[], [3], [3], []])
>>> taxonomy = Taxonomy(ancestors=parents, parents=parents)
>>> tea, coffee, drinks = np.array([[[1]], [[2]], [[3]]], np.int32)
>>> taxonomy.contains(tea, drinks).tolist(), taxonomy.in_common(tea, coffee).tolist()
([[True]], [[3]])
>>> taxonomy.most_specific(np.hstack([drinks, tea])).tolist()
[[1]]
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets, distinct_pairs
from gmine_sql.kernels.set_operations import STEP, common, covered, without_ancestors


@dataclass(frozen=True)
class Taxonomy:
    """G-items numbered from 1, each before its ancestors. Arrays by g-item have a dummy at 0."""

    ancestors: Ragged
    parents: Ragged

    @property
    def size(self) -> int:
        """The length of an array by g-item."""
        return len(self.ancestors.starts) - 1

    def contains(self, sets: Sets, items: Sets) -> Mask:
        """∈T: which places of `items` hold a g-item that belongs to the same row of `sets`."""
        items, sets = np.ascontiguousarray(items), np.ascontiguousarray(sets)
        return covered(items, sets, self.padded_closures)

    def most_specific(self, sets: Sets) -> Sets:
        """Definition 1: the sets without the ancestors of their other members, on the left."""
        return without_ancestors(np.ascontiguousarray(sets), self._padded_ancestors)

    def in_common(self, sets: Sets, others: Sets) -> Sets:
        """Row by row, the g-items that both contain."""
        sets, others = np.ascontiguousarray(sets), np.ascontiguousarray(others)
        return common(sets, others, self.padded_closures)

    def at_or_below(self, chosen: Mask) -> Mask:
        """The chosen g-items and all of their descendants."""
        below = chosen.copy()
        below[self.ancestors.keys()[chosen[self.ancestors.values]]] = True
        return below

    def most_general(self, chosen: Mask) -> Items:
        """The chosen g-items that have no chosen ancestor."""
        top = chosen.copy()
        top[self.ancestors.keys()[chosen[self.ancestors.values]]] = False
        return np.flatnonzero(top).astype(np.int32)

    def among(self, allowed: Mask) -> "Taxonomy":
        """The taxonomy in which only allowed g-items are ancestors; a parent is a nearest one."""
        keys, values = self.ancestors.keys(), self.ancestors.values
        if allowed[values].all():
            return self
        ancestors = Ragged.from_pairs(keys[allowed[values]], values[allowed[values]], self.size)
        pairs = [
            (item, parent)
            for item in np.unique(ancestors.keys()).tolist()
            for parent in set(ancestors.of(item)).difference(*map(ancestors.of, ancestors.of(item)))
        ]
        children, parents = np.array(pairs, np.int64).reshape(-1, 2).T
        return Taxonomy(ancestors, Ragged.from_pairs(children, parents, self.size))

    def overlaps(self, ones: Items, others: Items) -> Ragged:
        """For each g-item, itself and those with which it lies at or above one of some pairs.

        The pairs must be given both ways round. Given each leaf with itself, this relates the
        g-items that have a leaf in common.
        """
        for _ in range(2):
            at, above = self.closures.of_each(ones)
            ones, others = distinct_pairs(others[at], above)
        every = np.arange(1, self.size)
        return Ragged.from_pairs(np.append(ones, every), np.append(others, every), self.size)

    @property
    def is_flat(self) -> bool:
        """Whether no g-item has a parent."""
        return not len(self.parents.values)

    def without_descendants(self, related: Ragged) -> Ragged:
        """A relation among g-items, less each one's own descendants."""
        keys, values = related.keys(), related.values
        below = self.ancestors.values.astype(np.int64) * self.size + self.ancestors.keys()
        is_kept = ~np.isin(keys * self.size + values, below)
        return Ragged.from_pairs(keys[is_kept], values[is_kept], self.size)

    def nearest_below(self, allowed: Mask) -> Ragged:
        """For every g-item, the allowed descendants with no other allowed g-item in between."""
        pairs = [
            (ancestor, item)
            for item in np.flatnonzero(allowed).tolist()
            for above in [self.ancestors.of(item)]
            for ancestor in set(above).difference(*map(self.ancestors.of, above[allowed[above]]))
        ]
        ancestors, items = np.array(pairs, np.int64).reshape(-1, 2).T
        return Ragged.from_pairs(ancestors, items, self.size)

    @cached_property
    def closures(self) -> Ragged:
        """Each g-item with its ancestors."""
        every, (_, ancestors) = np.arange(1, self.size), self.ancestors
        keys = np.append(every, self.ancestors.keys())
        return Ragged.from_pairs(keys, np.append(every, ancestors), self.size)

    @cached_property
    def closure_sizes(self) -> Ints:
        """By g-item, 1 more than the number of its ancestors."""
        return np.diff(self.closures.starts)

    @cached_property
    def padded_closures(self) -> Ragged:
        """`closures`, padded with zeros as the kernels of `set_operations.py` need them."""
        return self.closures.padded(STEP)

    @cached_property
    def _padded_ancestors(self) -> Ragged:
        return self.ancestors.padded(STEP)

    @cached_property
    def depth(self) -> Ints:
        """By g-item, the length of the longest path up to a root."""
        depth = np.zeros(self.size, np.int64)
        for item in np.unique(self.parents.keys())[::-1].tolist():
            depth[item] = depth[self.parents.of(item)].max() + 1
        return depth
