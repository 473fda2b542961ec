"""Basic and Cumulate, Srikant and Agrawal's level-wise baselines, on the common counters.

Each level's candidates are joined from the frequent g-itemsets of the level before:

>>> from gmine_sql.search.example import SHOP
>>> cumulate(SHOP.job(min_count=3), SHOP.print_itemsets)
bread: 3
jam: 3
milk: 4
bread milk: 3
"""

from collections.abc import Callable, Iterator
from itertools import combinations, groupby
from math import comb

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.errors import LimitError
from gmine_sql.messages import Message, Option
from gmine_sql.model.patterns import Itemsets
from gmine_sql.model.sets import as_sets, lengths
from gmine_sql.search.job import Job

MAX_CANDIDATES = 2_000_000

SortedItems = tuple[int, ...]
"""A g-itemset with its members in rising order."""


def basic(job: Job, add: Callable[[Itemsets], None]) -> None:
    """Apriori on baskets extended by their ancestors. Redundant itemsets are counted, then left."""
    _level_by_level(job, add, "basic")


def cumulate(job: Job, add: Callable[[Itemsets], None]) -> None:
    """Basic without the pairs of a g-item and its ancestor, and so without all their supersets."""
    _level_by_level(job, add, "cumulate")


def _level_by_level(job: Job, add: Callable[[Itemsets], None], name: str) -> None:
    sets, joins = job.items[:, None], 0
    while len(sets):
        counts = job.counter.count(Batch.of_sets(sets))
        frequent = counts >= job.min_count
        valid = frequent & _are_itemsets(job, sets)
        add(Itemsets(sets[valid], counts[valid]))
        if sets.shape[1] >= job.constraints.max_length:
            return
        level = list(map(tuple, sets[frequent].tolist()))
        families = [list(family) for _, family in groupby(level, lambda each: each[:-1])]
        joins += sum(comb(len(family), 2) for family in families)
        if joins > MAX_CANDIDATES:
            raise LimitError(
                Message(
                    "{chosen} would need over {most:,} candidates by length {length}. It is a "
                    "baseline that lists every candidate: raise the threshold, or leave "
                    "{algorithm} out.",
                    chosen=Option("algorithm", f'="{name}"'),
                    most=MAX_CANDIDATES,
                    length=sets.shape[1] + 1,
                )
            )
        sets = as_sets(list(_apriori_gen(families, set(level))))
        if name == "cumulate" and sets.shape[1] == 2:
            sets = sets[_are_itemsets(job, sets)]


def _apriori_gen(
    families: list[list[SortedItems]], frequent: set[SortedItems]
) -> Iterator[SortedItems]:
    """Join sets that differ in their last member, and keep those whose subsets are frequent."""
    for family in families:
        for first, second in combinations(family, 2):
            candidate = (*first, second[-1])
            if all(candidate[:i] + candidate[i + 1 :] in frequent for i in range(len(first) - 1)):
                yield candidate


def _are_itemsets(job: Job, sets: np.typing.NDArray[np.int32]) -> np.typing.NDArray[np.bool_]:
    """Which sets hold no g-item together with its ancestor."""
    return np.asarray(lengths(job.taxonomy.most_specific(sets)) == sets.shape[1])
