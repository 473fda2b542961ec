"""A run's constraints, over its numbered g-items."""

from dataclasses import dataclass

import numpy as np

from gmine_sql.kernels.arrays import Mask, Sets
from gmine_sql.model.sets import lengths
from gmine_sql.model.taxonomy import Taxonomy

UNLIMITED = 1 << 30


@dataclass(frozen=True)
class Constraints:
    """What a pattern may and must hold, as masks by g-item.

    If a constraint names a g-item that cannot be frequent, that has no number, and place 0 is set.
    """

    allowed: Mask
    """May stand in a pattern: not excluded, and on a chosen level."""
    containing: Mask
    """Must be in every pattern, itself or through a descendant."""
    antecedent: Mask
    """Must be in every antecedent, in the same sense."""
    consequent: Mask
    """May stand in a consequent."""
    max_length: int = UNLIMITED
    max_consequent: int = UNLIMITED

    def admits(self, taxonomy: Taxonomy, itemsets: Sets) -> Mask:
        """Which g-itemsets may stand as a pattern, or as a rule's two sides united."""
        passes = contain_all(taxonomy, itemsets, self.containing) & self.allows(itemsets)
        if self.max_length < itemsets.shape[1]:
            passes &= lengths(itemsets) <= self.max_length
        return passes

    def allows(self, sets: Sets) -> Mask:
        """Which of a search's sets, members on the left, are not empty and all allowed.

        A search adds only allowed g-items, but it starts from those that a constraint names.
        """
        passes: Mask = sets[:, 0] != 0
        if (self.containing | self.antecedent)[~self.allowed].any():
            passes &= np.all(self.allowed[sets] | (sets == 0), axis=1)
        return passes


def contain_all(taxonomy: Taxonomy, sets: Sets, chosen: Mask) -> Mask:
    """Which sets contain every chosen g-item, with respect to the taxonomy."""
    if not chosen.any():
        return np.ones(len(sets), np.bool_)
    wanted = np.tile(np.flatnonzero(chosen).astype(np.int32), (len(sets), 1))
    found: Mask = np.all(taxonomy.contains(sets, wanted), axis=1)
    return found
