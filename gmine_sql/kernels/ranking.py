"""Ranks the offers for baskets. This is the one ranking behind `recommend` and `recommender`.

A *vote* is what one rule says for one g-item. An offer's score is the sum of the matching votes
that add up, each times the weight of its antecedent, plus the best one of the other matching votes.
To rank by a measure such as confidence, no vote adds up, and the best rule decides.

`offers/ranker.py` calls it. Let 1 be tea, 2 jam, 3 milk and 4 scones, with no categories. Tea votes
0.5 for milk and 0.25 for scones, and jam votes 0.375 for scones. For a basket of tea and jam, the
best single rule offers milk first, and the sum of the votes offers scones:

>>> index = RuleIndex(
...     antecedents=np.array([[1], [2]], np.int32),
...     first_rows=np.array([0, 0, 1, 2, 2, 2]),
...     skips=np.array([[1], [2]], np.int32),
...     offered=Ragged.from_lists([[3, 4], [4]]),
...     votes=np.array([0.5, 0.25, 0.375]),
...     adds_up=False,
... )
>>> closures, ancestors = Ragged.from_lists([[], [1], [2], [3], [4]]), Ragged.from_lists([[]] * 5)
>>> shop = Assortment(np.full(5, 10), ancestors, np.ones(5), np.zeros(5), np.zeros(0, np.int32))
>>> for each in (index, index._replace(adds_up=True)):
...     ranked = Ranked(np.zeros((1, 2), np.int32), np.zeros((1, 2)), np.zeros((1, 2), np.int64))
...     rank_offers(Ragged.from_lists([[1, 2]]), closures, each, shop, ranked)
...     print(ranked.items.tolist(), ranked.scores.tolist())
[[3, 4]] [[0.5, 0.375]]
[[4, 3]] [[0.625, 0.5]]
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel

NO_VOTE = -1
"""Stands in the place of a vote's number for an offer that is only a best seller."""


class RuleIndex(NamedTuple):
    """Votes, grouped by antecedent. The antecedents are sorted, and so form a prefix tree."""

    antecedents: Sets
    """Each row has its rarest g-item first, and its empty places last."""
    first_rows: Ints
    """The rows that begin with g-item g are `first_rows[g]:first_rows[g + 1]`."""
    skips: Sets
    """`skips[row, i]` is the next row that differs from this one in its first i + 1 places."""
    offered: Ragged
    """For each row, the g-items that it has votes for. A place in `values` is a vote's number."""
    votes: Floats
    """The size of each vote, which is at least 0."""
    adds_up: bool
    """Whether the votes of antecedents with one g-item add up."""


class Assortment(NamedTuple):
    """What the ranking knows of the g-items. Arrays are by g-item, with a dummy at 0."""

    counts: Ints
    ancestors: Ragged
    kept_shares: Floats
    """The share of a purchase's weight that the g-item takes."""
    passed_shares: Floats
    """The share that it leaves to its ancestors."""
    best_sellers: Items
    """The g-items that top up a basket's offers, best first."""


class Ranked(NamedTuple):
    """A row for each basket, and a column for each rank. Item 0 is an empty place."""

    items: Sets
    scores: Floats
    vote_nos: Ints
    """The vote that gave the offer most, or `NO_VOTE`."""


class BasketVotes(NamedTuple):
    """One basket's working arrays, by g-item. They are all 0 between baskets."""

    held_weights: Floats
    """At least 1 for a g-item that the basket holds: 1 more than its shares of the purchases."""
    sums: Floats
    """The total of the votes that add up."""
    bests: Floats
    """The best of the votes that do not."""
    largest: Floats
    """The largest vote of either kind. Its rule is shown as the reason for the offer."""
    largest_nos: Ints
    """1 more than the number of the vote that gave `largest`, so that 0 stands for no vote."""


@kernel
def rank_offers(
    baskets: Ragged, closures: Ragged, index: RuleIndex, assortment: Assortment, ranked: Ranked
) -> None:
    """Fill `ranked`. Baskets list their purchases, and `closures` has each purchase's g-items."""
    size = len(assortment.counts)
    tally = BasketVotes(
        np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(size, np.int64)
    )
    held, candidates, shares_left = (
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.ones(size),
    )
    for basket in range(len(baskets.starts) - 1):
        held_count = 0
        for purchase in baskets.values[baskets.starts[basket] : baskets.starts[basket + 1]]:
            closure = closures.values[closures.starts[purchase] : closures.starts[purchase + 1]]
            for item in closure:
                if tally.held_weights[item] == 0:
                    tally.held_weights[item], held[held_count] = 1, item
                    held_count += 1
            if index.adds_up:
                _share_out(closure, assortment, shares_left, tally.held_weights)
        found = _count_votes(held[:held_count], index, tally, candidates)
        chosen = _choose(candidates[:found], assortment.counts, tally, ranked, basket)
        for item in assortment.best_sellers:
            if chosen == ranked.items.shape[1]:
                break
            if tally.held_weights[item] == 0 and tally.largest_nos[item] == 0:
                ranked.items[basket, chosen], ranked.vote_nos[basket, chosen] = item, NO_VOTE
                chosen += 1
        for item in held[:held_count]:
            tally.held_weights[item] = 0
        for item in candidates[:found]:
            tally.sums[item] = tally.bests[item] = tally.largest[item] = 0
            tally.largest_nos[item] = 0


@helper
def _share_out(
    closure: Items, assortment: Assortment, shares_left: Floats, weights: Floats
) -> None:
    """Divide one purchase among its g-items. Each has its share of what those below it leave."""
    ancestors = assortment.ancestors
    for item in closure:
        for place in range(ancestors.starts[item], ancestors.starts[item + 1]):
            shares_left[ancestors.values[place]] *= assortment.passed_shares[item]
    for item in closure:
        weights[item] += shares_left[item] * assortment.kept_shares[item]
        shares_left[item] = 1


@helper
def _count_votes(held: Items, index: RuleIndex, tally: BasketVotes, candidates: Items) -> int:
    """Gather the votes of the matching rules. Returns how many g-items it put in `candidates`."""
    antecedents, weights, found = index.antecedents, tally.held_weights, 0
    starts, offered, votes = index.offered.starts, index.offered.values, index.votes
    sums, bests, largest, largest_nos = tally.sums, tally.bests, tally.largest, tally.largest_nos
    width = antecedents.shape[1]
    for first in held:
        row = index.first_rows[first]
        while row < index.first_rows[first + 1]:
            length = 1
            while length < width and weights[antecedents[row, length]] > 0:
                length += 1
            if length < width and antecedents[row, length] != 0:
                # The basket lacks this g-item, so no antecedent that begins like this matches.
                row = index.skips[row, length]
                continue
            adds_up = index.adds_up and length == 1
            # The root makes a second purchase in one category count for less than the first.
            weight = math.sqrt(weights[first] - 1) if adds_up else 1.0
            for vote_no in range(starts[row], starts[row + 1]):
                item, vote = offered[vote_no], weight * votes[vote_no]
                if weights[item] > 0:
                    continue
                if adds_up:
                    sums[item] += vote
                elif vote > bests[item]:
                    bests[item] = vote
                if largest_nos[item] == 0:
                    candidates[found] = item
                    found += 1
                if largest_nos[item] == 0 or vote > largest[item]:
                    largest[item], largest_nos[item] = vote, vote_no + 1
            row += 1
    return found


@helper
def _choose(
    candidates: Items, counts: Ints, tally: BasketVotes, ranked: Ranked, basket: int
) -> int:
    """Write the best candidates into a basket's row, and return how many.

    Of two with one score the commoner goes first, and then the first by name.
    """
    best = [(-1.0, 0, 0)] * min(len(candidates), ranked.items.shape[1])
    for item in candidates:
        entry = (tally.sums[item] + tally.bests[item], counts[item], -np.int64(item))
        if entry > best[0]:
            heapq.heapreplace(best, entry)  # type: ignore[misc]
    chosen = len(best)
    for rank in range(chosen - 1, -1, -1):
        score, _, negated = heapq.heappop(best)
        ranked.items[basket, rank], ranked.scores[basket, rank] = -negated, score
        ranked.vote_nos[basket, rank] = tally.largest_nos[-negated] - 1
    return chosen
