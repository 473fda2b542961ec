"""The steps from a g-itemset to its next more general ones.

A *step* puts some of one member's ancestors in its place. Let 1 be kefir, which is both dairy (2)
and a drink (3), and let 4 be jam. Kefir has a step to each parent:

>>> parents = Ragged.from_lists([[], [2, 3], [], [], []])
>>> to_a_parent = Generalizations.for_one_parent(Taxonomy(ancestors=parents, parents=parents))
>>> kefir_and_jam, zeros = np.array([[1, 4]], np.int32), np.zeros(2, np.int64)
>>> to_a_parent.apply(kefir_and_jam, rows=zeros, columns=zeros, steps=np.arange(2)).tolist()
[[4, 2], [4, 3]]
"""

from typing import NamedTuple, Self

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets, offsets
from gmine_sql.kernels.set_operations import joined
from gmine_sql.model.taxonomy import Taxonomy


class Generalizations(NamedTuple):
    """Steps of one kind, numbered so that g-item i has those in `range(*starts[i:i + 2])`."""

    starts: Ints
    gained: Ragged
    """By step, the g-items that take the member's place."""
    lost: Ragged
    """By step, what the member contains and they do not."""

    @classmethod
    def for_all_parents(cls, taxonomy: Taxonomy, parents: Ragged) -> Self:
        """A step for each g-item, to all of its parents. The closure loses only that g-item."""
        items = np.arange(1, taxonomy.size, dtype=np.int32)
        return cls._of(taxonomy, items, Ragged(parents.starts[1:], parents.values))

    @classmethod
    def for_nothing(cls, taxonomy: Taxonomy) -> Self:
        """A step for each g-item, which takes it away with the ancestors that only it has."""
        nothing = Ragged(np.zeros(taxonomy.size, np.int64), np.zeros(0, np.int32))
        return cls._of(taxonomy, np.arange(1, taxonomy.size, dtype=np.int32), nothing)

    @classmethod
    def for_one_parent(cls, taxonomy: Taxonomy) -> Self:
        """A step for each g-item and each of its parents, in the order of `taxonomy.parents`."""
        parents = taxonomy.parents
        gained = Ragged(np.arange(len(parents.values) + 1), parents.values)
        return cls._of(taxonomy, parents.keys().astype(np.int32), gained)

    @classmethod
    def _of(cls, taxonomy: Taxonomy, items: Items, gained: Ragged) -> Self:
        step, held = taxonomy.closures.of_each(items)
        place, kept = taxonomy.closures.of_each(gained.values)
        lost = ~np.isin(step * taxonomy.size + held, gained.keys()[place] * taxonomy.size + kept)
        starts = offsets(np.bincount(items, minlength=taxonomy.size))
        return cls(starts, gained, Ragged.from_pairs(step[lost], held[lost], len(items)))

    def apply(self, sets: Sets, rows: Ints, columns: Ints, steps: Ints) -> Sets:
        """For each i, the set `sets[rows[i]]` after `steps[i]` on its member in `columns[i]`."""
        rest, each, (starts, gained) = sets.take(rows, axis=0), np.arange(len(rows)), self.gained
        rest[each, columns] = 0
        return joined(rest, each, gained, starts[steps], starts[steps + 1])


class GeneralizedCounts(NamedTuple):
    """The counts of sets after one step: an entry for each row, each member and each step."""

    rows: Ints
    columns: Ints
    steps: Ints
    counts: Ints
