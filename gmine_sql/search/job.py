"""What every driver is given, and what it gives back."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from gmine_sql.count.counting import Counting
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.threads import in_order
from gmine_sql.model.constraints import Constraints
from gmine_sql.model.patterns import Itemsets, MeasuredRules
from gmine_sql.model.taxonomy import Taxonomy


class Results(Protocol):
    """Takes patterns as they are found."""

    def add_itemsets(self, found: Itemsets) -> None: ...

    def add_rules(self, found: MeasuredRules) -> None: ...


class Batching(NamedTuple):
    """The size of a batch, and the lean from depth (-1) to breadth (1) in filling it."""

    batch_size: int | None
    sigma: float


@dataclass
class Job:
    taxonomy: Taxonomy
    constraints: Constraints
    counting: Counting
    min_count: int
    min_confidence: float | None
    batching: Batching
    prunings: Counter[str] = field(default_factory=Counter)
    """How often each pruning fired, by the name of its column in `runs`."""
    waiting: int = 0
    """Nodes that have been made and not yet counted."""

    @cached_property
    def searchable(self) -> Mask:
        """By g-item: frequent, and allowed in a pattern."""
        return self.constraints.allowed & (self.counting.item_counts >= self.min_count)

    @property
    def items(self) -> Items:
        return np.flatnonzero(self.searchable).astype(np.int32)

    @cached_property
    def searched(self) -> Taxonomy:
        """The taxonomy among the g-items that are allowed."""
        return self.taxonomy.among(self.constraints.allowed)

    @cached_property
    def overlaps(self) -> Ragged:
        """For each g-item, those with which it has a searchable g-item at or under both."""
        return self.taxonomy.overlaps(self.items, self.items)

    def head_of(self, named: Mask) -> Sets | None:
        """The g-itemset of the named g-items, as one row, or None if it is not frequent."""
        if named[0]:
            return None
        head = self.taxonomy.most_specific(
            np.append(np.flatnonzero(named), 0).astype(np.int32)[None]
        )
        return head if self.counting.supports(head)[0] >= self.min_count else None

    def will_count(self, prunings: Iterable[str]) -> None:
        """Start these at 0. Those that no search starts are NULL in `runs`."""
        self.prunings.update(dict.fromkeys(prunings, 0))

    def fired(self, pruning: str, times: Mask | Ints | int) -> None:
        in_order(self.prunings.update)({pruning: int(np.sum(times))})
