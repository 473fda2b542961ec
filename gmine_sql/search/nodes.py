"""Nodes of a classification tree (§5.2), many at a time.

Here one node has the head {bread} and a tail of four. Once it is counted, whole leaves the tail as
infrequent. The rest is sorted by count, and each g-item gives a child:

>>> from gmine_sql.search.example import SHOP
>>> job = SHOP.job(min_count=2)
>>> node = Nodes.root(SHOP.sets("bread"), 3, 2, SHOP.sets("jam milk skim whole")[0])
>>> counts = job.counter.count(node.batch)
>>> counts.tolist()
[2, 3, 2, 1]
>>> settled = node.settle(counts, job.taxonomy.padded_closures)
>>> children = settled.children(settled.nodes.stop)
>>> SHOP.named(children.heads), children.tail_size.tolist()
(['bread jam', 'bread skim', 'bread milk'], [2, 1, 0])
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.kernels import tree
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets, offsets
from gmine_sql.kernels.set_operations import joined
from gmine_sql.model.sets import lengths, stacked

_BY_NODE = ("support", "threshold", "depth", "origin", "start", "split", "stop")


@dataclass(frozen=True)
class Nodes:
    """Node i stands for every g-itemset made of its head and any part of its tail.

    Its items are `items[start[i]:stop[i]]`. Those from `split[i]` on are the tail. Those before it
    were skipped on the way here, and are carried along to tell whether a g-itemset of this subtree
    has a frequent superset in another. Siblings share one range of items, and differ in the split.
    """

    heads: Sets
    """What every g-itemset of the subtree contains, in the order of choice."""
    support: Ints
    """The count of the head."""
    threshold: Ints
    """The count that the subtree's g-itemsets must reach."""
    depth: Ints
    """How many branches lie between the node and its root."""
    origin: Ints
    """Which root the node descends from."""
    start: Ints
    split: Ints
    stop: Ints
    items: Items

    @classmethod
    def root(cls, head: Sets, support: int, threshold: int, items: Items) -> Self:
        """One node, with all of the items in its tail."""
        numbers = (support, threshold, 0, 0, 0, 0, len(items))
        return cls(head, *(np.array([number]) for number in numbers), items)  # type: ignore[call-arg]

    @classmethod
    def concatenate(cls, parts: Sequence["Nodes"]) -> "Nodes":
        """The nodes of all parts, with their items in one array."""
        if len(parts) == 1:
            return parts[0]
        firsts = np.array([part.start.min() for part in parts])
        items = [part.items[first : part.stop.max()] for part, first in zip(parts, firsts)]
        shifts = offsets(np.array([len(each) for each in items]))[:-1] - firsts
        shift = np.repeat(shifts, [len(part) for part in parts])
        fields = {name: np.concatenate([getattr(p, name) for p in parts]) for name in _BY_NODE}
        for name in ("start", "split", "stop"):
            fields[name] += shift
        return cls(stacked([part.heads for part in parts]), items=np.concatenate(items), **fields)

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, rows: slice | Ints | Mask) -> "Nodes":
        if isinstance(rows, np.ndarray) and rows.dtype == np.bool_:
            return self if rows.all() else self[np.flatnonzero(rows)]
        fields = {name: getattr(self, name)[rows] for name in _BY_NODE}
        heads = self.heads[rows] if isinstance(rows, slice) else self.heads.take(rows, axis=0)
        return Nodes(heads, items=self.items, **fields)

    @cached_property
    def batch(self) -> Batch:
        """What to ask a counter: each head with each of its node's items."""
        return Batch(self.heads, self.start, self.stop, self.items)

    @property
    def tail_size(self) -> Ints:
        return self.stop - self.split

    def heads_with(self, rows: Ints, start: Ints, stop: Ints) -> Sets:
        """The chosen nodes' heads, each with a range of items added."""
        return joined(self.heads, rows, self.items, start, stop)

    def with_items(self, rows: Ints | Mask, items: Items, *marks: Ints) -> "Nodes":
        """The same nodes, but the chosen ones with a start, split and stop in other items."""
        start, split, stop = self.start.copy(), self.split.copy(), self.stop.copy()
        start[rows], split[rows], stop[rows] = (mark + len(self.items) for mark in marks)
        return replace(
            self, start=start, split=split, stop=stop, items=np.append(self.items, items)
        )

    def among(self, rows: Ints | Mask, partners: Ragged, size: int) -> "Nodes":
        """The same nodes, but the chosen ones with only those items that are their partners."""
        marks = self.start[rows], self.split[rows], self.stop[rows]
        items, kept = tree.among(*marks, self.items, partners, size)
        return self.with_items(rows, items, *kept)

    def settle(self, counts: Ints, barred: Ragged) -> "Settled":
        """Take the answer to `batch`: keep the items that reach the threshold, and sort the tails.

        `barred` has, for each g-item, those that cannot join a head that has it. It is padded like
        a taxonomy's `padded_closures`, which is the usual choice.
        """
        items, kept, marks = tree.settle(
            self.heads,
            self.support,
            self.threshold,
            self.start,
            self.split,
            self.stop,
            self.items,
            counts,
            barred,
        )
        start, split, stop = marks[tree.START], marks[tree.SPLIT], marks[tree.STOP]
        nodes = replace(self, start=start, split=split, stop=stop, items=items)
        perfect, dominated = marks[tree.PERFECT], marks[tree.DOMINATED] > 0
        return Settled(nodes, kept, perfect, stop, dominated, marks[tree.DROPPED])

    def below(self, rows: Ints, heads: Sets, support: Ints, split: Ints, stop: Ints) -> "Nodes":
        """A child for each chosen node, which shares its items."""
        threshold, depth, origin = self.threshold[rows], self.depth[rows] + 1, self.origin[rows]
        return Nodes(
            heads, support, threshold, depth, origin, self.start[rows], split, stop, self.items
        )

    def lengths(self) -> Ints:
        """How many g-items each head has."""
        return lengths(self.heads)


@dataclass(frozen=True)
class Settled:
    """Nodes that have been counted, with only their frequent items, and their tails sorted."""

    nodes: Nodes
    counts: Ints
    """Of each head with each item, by the item's position."""
    perfect: Ints
    """Where a tail's perfect extensions start: the items that all of the head's baskets hold."""
    absorbed: Ints
    """The items from a node's stop up to here have joined its head."""
    dominated: Mask
    """Whether a skipped item is a perfect extension."""
    dropped: Ints
    """How many items left the tail as infrequent."""

    def absorbing(self, chosen: Mask) -> "Settled":
        """Let the chosen nodes' perfect items join their heads."""
        stop = np.where(chosen, self.perfect, self.nodes.stop)
        return replace(self, nodes=replace(self.nodes, stop=stop))

    def full_heads(self, rows: Ints) -> Sets:
        """The chosen nodes' heads, with the items that they have absorbed."""
        return self.nodes.heads_with(rows, self.nodes.stop[rows], self.absorbed[rows])

    def children(self, last: Ints) -> Nodes:
        """A child for each position of a tail up to `last`: it adds that pivot, and skips the rest.

        A tail is sorted by count, and a g-item comes before its ancestors. So skipping a g-item
        skips its descendants too, and a pivot stays a most specific member in all of its subtree.
        """
        nodes = self.nodes
        heads, parent, pivot = tree.branch(
            nodes.heads, nodes.split, last, nodes.stop, self.absorbed, nodes.items
        )
        return nodes.below(parent, heads, self.counts[pivot], pivot + 1, nodes.stop[parent])
