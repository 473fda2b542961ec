"""What every driver is given, and what it gives back.

>>> from gmine_sql.search.example import SHOP
>>> job = SHOP.job(min_count=3)
>>> [SHOP.names[item] for item in job.items]
['bread', 'jam', 'milk']
>>> list(job.patterns_of([Pruned("look_aheads", 2), "a pattern"])), job.prunings["look_aheads"]
(['a pattern'], 2)
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from gmine_sql.count.costs import Sizes
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.model.constraints import Constraints
from gmine_sql.model.patterns import Itemsets, MeasuredRules
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.search.search_counter import SearchCounter

AnyPatterns = TypeVar("AnyPatterns")


class Results(Protocol):
    """Takes patterns as they are found."""

    def add_itemsets(self, found: Itemsets) -> None: ...

    def add_rules(self, found: MeasuredRules) -> None: ...


class Pruned(NamedTuple):
    """How often one pruning applied."""

    name: str
    """Its column in `runs`."""
    times: int

    @classmethod
    def of(cls, name: str, times: Mask | Ints) -> "Pruned":
        """From a mark or a number for each node."""
        return cls(name, int(np.sum(times)))


class Batching(NamedTuple):
    """The size of a batch, and the lean from depth (-1) to breadth (1) in filling it."""

    batch_size: int | None
    sigma: float


@dataclass
class Job:
    """What to search for, and the counter to ask."""

    taxonomy: Taxonomy
    constraints: Constraints
    counter: SearchCounter
    min_count: int
    min_confidence: float | None
    batching: Batching
    sizes: Sizes = field(default_factory=Sizes)
    """The sizes at which a search changes its method. None of them changes an answer."""
    prunings: Counter[str] = field(default_factory=Counter)
    """How often each pruning applied, by the name of its column in `runs`."""
    waiting: int = 0
    """Nodes that have been made and not yet counted."""

    @cached_property
    def searchable(self) -> Mask:
        """By g-item: frequent, and allowed in a pattern."""
        return self.constraints.allowed & (self.counter.item_counts >= self.min_count)

    @property
    def items(self) -> Items:
        """The searchable g-items, in rising order."""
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
        return head if self.counter.supports(head)[0] >= self.min_count else None

    def will_count(self, prunings: Iterable[str]) -> None:
        """Start these at 0. Those that no search starts are NULL in `runs`."""
        self.prunings.update(dict.fromkeys(prunings, 0))

    def note(self, pruned: Pruned) -> None:
        """Add to a pruning's total."""
        self.prunings[pruned.name] += pruned.times

    def patterns_of(self, found: Iterable[AnyPatterns | Pruned]) -> Iterator[AnyPatterns]:
        """The patterns among what a walk finds. The prunings among it are added up on the way."""
        for each in found:
            if isinstance(each, Pruned):
                self.note(each)
            else:
                yield each
