"""A run's rules as arrays, ready to rank offers with no database."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Ragged
from gmine_sql.kernels.ranking import Assortment, Ranked, RuleIndex, rank_offers

NO_RULE = -1
"""The rule id of an offer that is only a best seller."""


class OfferRows(NamedTuple):
    """Columns with a row for each offer, in the order of basket and rank."""

    basket_no: Ints
    rank: Ints
    item_no: Items
    rule_id: Ints
    score: Floats


@dataclass(frozen=True)
class Ranker:
    """A *purchase* is an item or a category that a basket may name. They are numbered from 0."""

    closures: Ragged
    """For each purchase, the g-items that it is or is under."""
    index: RuleIndex
    assortment: Assortment
    rule_ids: Ints
    """By vote, with a last place for `NO_VOTE`."""
    measures: Floats | None
    """The same for the measure that ranks, unless votes do."""

    def most_offers(self, n: int) -> int:
        """No basket gets more than this many of the n offers that are asked for."""
        return min(n, len(self.assortment.counts))

    def rank(self, baskets: Ragged, n: int) -> OfferRows:
        """The top n offers for baskets that list their purchases in order, each once."""
        shape = (len(baskets.starts) - 1, self.most_offers(n))
        ranked = Ranked(np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape, np.int64))
        rank_offers(baskets, self.closures, self.index, self.assortment, ranked)
        made = np.nonzero(ranked.items)
        vote_nos = ranked.vote_nos[made]
        scores = ranked.scores[made] if self.measures is None else self.measures[vote_nos]
        return OfferRows(made[0], made[1] + 1, ranked.items[made], self.rule_ids[vote_nos], scores)
