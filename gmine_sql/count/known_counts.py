"""Counts that a run has already made, by g-itemset."""

import threading
from collections.abc import Callable

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.kernels.arrays import Ints, Sets
from gmine_sql.kernels.hash_table import (
    FREE,
    Coding,
    batch_fingerprints,
    claim,
    copy_counts,
    generalized_fingerprints,
    look_up,
    set_fingerprints,
)
from gmine_sql.model.generalizations import Generalizations, GeneralizedCounts
from gmine_sql.model.taxonomy import Taxonomy

Count = Callable[[Batch], Ints]


def random_codes(size: int) -> Ints:
    """Two random words for each g-item, from which sets get their fingerprints. Row 0 is zero."""
    codes = np.random.default_rng(0).integers(-(2**63), 2**63, (size, 2))
    codes[0] = 0
    return codes


class KnownCounts:
    """A growing hash table from fingerprints to counts. `kernels.hash_table` has the layout.

    A key is that of a closure, so that every way to write a g-itemset gives the same one.
    Any number of threads may read it while one adds to it.
    """

    def __init__(self, taxonomy: Taxonomy, baskets: int, budget: int) -> None:
        self.codes = random_codes(taxonomy.size)
        self.coding = Coding(taxonomy.padded_closures, self.codes)
        self._baskets, self.budget = baskets, max(budget, 1 << 20)
        self._adding = threading.Lock()
        self._clear()

    def count(self, batch: Batch, count: Count) -> Ints:
        """Answer a batch, asking `count` once for each g-itemset that is new."""
        fingerprints = batch_fingerprints(
            batch.heads, batch.start, batch.stop, batch.items, self.coding
        )
        return self._answer(fingerprints, lambda new: count(batch.only(new)))

    def supports(self, sets: Sets, count: Count) -> Ints:
        """The count of each set, which may be empty. `count` is asked for those that are new."""
        fingerprints = set_fingerprints(np.ascontiguousarray(sets), self.coding)
        return self._answer(fingerprints, lambda new: count(Batch.of_sets(sets.take(new, axis=0))))

    def generalized(
        self, sets: Sets, steps: Generalizations, chosen: Sets, count: Count
    ) -> GeneralizedCounts:
        """The count of each set after each step of each member that is not 0 in `chosen`."""
        fingerprints, made = generalized_fingerprints(
            sets, chosen, steps.starts, steps.lost, self.coding
        )
        counts = self._answer(
            fingerprints, lambda new: count(Batch.of_packed(steps.apply(sets, *made[:, new])))
        )
        return GeneralizedCounts(made[0], made[1], made[2], counts)

    def put(self, fingerprints: Ints, counts: Ints) -> None:
        """Add counts by their fingerprints, whatever the budget."""
        self._add(fingerprints, lambda new: counts[new])

    def remember(self, sets: Sets, counts: Ints) -> None:
        """Add the counts of some sets, unless the table has outgrown its budget."""
        if not self._full:
            self.put(set_fingerprints(sets, self.coding), counts)

    def trim(self) -> None:
        """Start afresh if the table has outgrown its share of memory."""
        if self._full:
            self._clear()

    @property
    def _full(self) -> bool:
        return self.slots[0].nbytes > self.budget

    def _answer(self, fingerprints: Ints, find: Callable[[Ints], Ints]) -> Ints:
        counts = look_up(self.slots, fingerprints)
        unknown = np.flatnonzero(counts < 0)
        if len(unknown):
            counts[unknown] = self._add(
                fingerprints.take(unknown, axis=0), lambda new: find(unknown[new])
            )
        return counts

    def _add(self, fingerprints: Ints, find: Callable[[Ints], Ints]) -> Ints:
        """The counts of some fingerprints. `find` gives those of the rows that are new."""
        with self._adding:
            self._reserve(len(fingerprints))
            places, new = claim(self.slots, fingerprints)
            counts = self.slots[0][:, 2]
            if len(new):
                self._used += len(new)
                counts[places[new]] = find(new)
            return counts[places]

    def _clear(self) -> None:
        """Leave only the empty set, whose fingerprint is 0."""
        slots = _free_slots(1024)
        slots[0][0] = 0, 0, self._baskets
        with self._adding:
            self.slots, self._used = slots, 1

    def _reserve(self, more: int) -> None:
        """Keep half of the slots free, or a fifth where a larger table would have to be cleared."""
        old, needed = self.slots[0], self._used + more
        if needed > len(old) * (0.8 if 2 * old.nbytes > self.budget else 0.5):
            larger = _free_slots(1 << (2 * needed).bit_length())
            copy_counts((old, larger[0]))
            self.slots = larger


def _free_slots(size: int) -> tuple[Ints]:
    """In a tuple, so that the table's size is not taken for a kernel's amount of work."""
    return (np.full((size, 3), FREE),)
