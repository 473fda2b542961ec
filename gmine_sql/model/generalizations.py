"""The steps from a g-itemset to its next more general ones."""

from typing import NamedTuple, Self

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets, offsets
from gmine_sql.kernels.set_operations import joined
from gmine_sql.model.taxonomy import Taxonomy


class Generalizations(NamedTuple):
    """Ways to put some of a member's ancestors in its place. G-item i has `starts[i:i + 2]`."""

    starts: Ints
    gained: Ragged
    """By swap, the g-items that take the member's place."""
    lost: Ragged
    """By swap, what the member contains and they do not."""

    @classmethod
    def for_all_parents(cls, taxonomy: Taxonomy, parents: Ragged) -> Self:
        """One swap a g-item, which takes just that g-item from the closure."""
        items = np.arange(1, taxonomy.size, dtype=np.int32)
        return cls._of(taxonomy, items, Ragged(parents.starts[1:], parents.values))

    @classmethod
    def for_nothing(cls, taxonomy: Taxonomy) -> Self:
        """One swap a g-item, which takes it away with all that only it contains."""
        nothing = Ragged(np.zeros(taxonomy.size, np.int64), np.zeros(0, np.int32))
        return cls._of(taxonomy, np.arange(1, taxonomy.size, dtype=np.int32), nothing)

    @classmethod
    def for_one_parent(cls, taxonomy: Taxonomy) -> Self:
        parents = taxonomy.parents
        gained = Ragged(np.arange(len(parents.values) + 1), parents.values)
        return cls._of(taxonomy, parents.keys().astype(np.int32), gained)

    @classmethod
    def _of(cls, taxonomy: Taxonomy, items: Items, gained: Ragged) -> Self:
        swap, held = taxonomy.closures.of_each(items)
        place, kept = taxonomy.closures.of_each(gained.values)
        lost = ~np.isin(swap * taxonomy.size + held, gained.keys()[place] * taxonomy.size + kept)
        starts = offsets(np.bincount(items, minlength=taxonomy.size))
        return cls(starts, gained, Ragged.from_pairs(swap[lost], held[lost], len(items)))

    def apply(self, sets: Sets, rows: Ints, columns: Ints, swaps: Ints) -> Sets:
        """The chosen rows, each with one swap made in one column."""
        rest, each, (starts, gained) = sets.take(rows, axis=0), np.arange(len(rows)), self.gained
        rest[each, columns] = 0
        return joined(rest, each, gained, starts[swaps], starts[swaps + 1])


class GeneralizedCounts(NamedTuple):
    """An entry for each row of some sets, each member, and each swap of that member."""

    rows: Ints
    columns: Ints
    swaps: Ints
    counts: Ints
