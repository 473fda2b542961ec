"""What a driver asks of a counter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets, offsets, spread
from gmine_sql.kernels.set_operations import rarest_members
from gmine_sql.model.generalizations import Generalizations, GeneralizedCounts
from gmine_sql.model.sets import packed

COUNTS_PER_NODE = 4
"""A node's filter takes about as much time and memory as this many of its counts."""


@dataclass(frozen=True)
class Batch:
    """Nodes to count. Node i has the head `heads[i]` and the items `items[start[i]:stop[i]]`.

    A head is the filter: it is not empty, and has its members on the left. The answer lists, node
    after node, the number of baskets that support the head and each item. Nodes may share items.
    """

    heads: Sets
    start: Ints
    stop: Ints
    items: Items

    @classmethod
    def of_sets(cls, sets: Sets) -> Self:
        """The batch that asks for each set's own count."""
        return cls.of_packed(packed(sets))

    @classmethod
    def of_packed(cls, heads: Sets) -> Self:
        """Like `of_sets`, for sets that have their members on the left already."""
        rows = np.arange(len(heads))
        return cls(heads, rows, rows + 1, heads[:, 0].copy())

    def __len__(self) -> int:
        return len(self.heads)

    @cached_property
    def sizes(self) -> Ints:
        return self.stop - self.start

    @cached_property
    def answer(self) -> Ints:
        """Where each node's counts start in the answer, and its length."""
        return offsets(self.sizes)

    def rarest(self, item_counts: Ints) -> Items:
        """Of each head, the member with the fewest baskets."""
        return rarest_members(self.heads, item_counts)

    def nodes(self, rows: slice | Ints | Mask) -> "Batch":
        """The batch of just these nodes."""
        return Batch(self.heads[rows], self.start[rows], self.stop[rows], self.items)

    def only(self, wanted: Ints) -> "Batch":
        """The batch that asks for just these places, in rising order, of this one's answer."""
        node, position = spread(self.start, self.stop)
        sizes = np.bincount(node[wanted], minlength=len(self))
        bounds = offsets(sizes)
        fewer = Batch(self.heads, bounds[:-1], bounds[1:], self.items[position[wanted]])
        return fewer.nodes(sizes > 0)


class Screened(NamedTuple):
    """For some nodes of a batch, the only g-items that can reach their threshold."""

    rows: Ints
    partners: Ragged


class Counter(Protocol):
    """Counts baskets."""

    capacity: int
    """How many counts make a good batch."""

    def count(self, batch: Batch) -> Ints: ...

    def screen(self, batch: Batch, thresholds: Ints, /) -> Screened | None:
        """Rule out items in bulk, if this counter has a way that is cheaper than counting them."""
        return None


class TreeCounter(Protocol):
    """What a visit counts with: a `Counter` that can pass subtrees on to a faster one."""

    @property
    def capacity(self) -> int: ...

    def count(self, batch: Batch) -> Ints: ...

    def screen(self, batch: Batch, thresholds: Ints, /) -> Screened | None: ...

    def generalized(self, sets: Sets, steps: Generalizations) -> GeneralizedCounts:
        """The count of each set after each step of each member, always in all of the baskets."""

    @property
    def concurrent(self) -> bool:
        """Whether counting is so quick that threads should each walk a part of the batch."""

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, "TreeCounter"]]:
        """Groups of the batch's nodes, each with a counter for those nodes' subtrees."""


def pieces(sizes: Ints, capacity: int, most: int | None = None) -> Iterator[slice]:
    """Cut a list into slices of at most `most` members and, but for lone members, `capacity`."""
    bounds, first = offsets(sizes), 0
    while first < len(sizes):
        fitting = int(np.searchsorted(bounds, bounds[first] + capacity, "right")) - 1
        last = max(first + 1, min(fitting, first + (most or len(sizes))))
        yield slice(first, last)
        first = last
