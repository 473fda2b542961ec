"""The maximal g-itemsets at a count of 1, which are the baskets that no other one exceeds.

The classification tree would reach them only through nearly every closed g-itemset.

Of the baskets of `example.py`, the second and the third contain all others:

>>> from gmine_sql.search.example import SHOP
>>> maximal_baskets(SHOP.job(min_count=1), SHOP.print_itemsets)
bread jam skim: 1
bread jam whole: 1
"""

from collections.abc import Callable, Iterator

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.count.known_counts import random_codes
from gmine_sql.kernels.arrays import Ints, Ragged, Sets, offsets, spread
from gmine_sql.model.constraints import UNLIMITED
from gmine_sql.model.patterns import Itemsets
from gmine_sql.search.job import Job

PLACES_AT_A_TIME = 1 << 20


def are_whole_baskets(job: Job, form: str) -> bool:
    """Whether the answer is whole baskets, in data so wide that the tree would be slow."""
    constraints = job.constraints
    return (
        form == "maximal"
        and job.min_count == 1
        and constraints.max_length == UNLIMITED
        and not constraints.containing.any()
        and len(job.items) >= job.sizes.least_screened_items
        and job.counter.can_list_baskets
    )


def maximal_baskets(job: Job, add: Callable[[Itemsets], None]) -> None:
    """A basket is maximal if all baskets that contain it are equal to it."""
    codes = random_codes(job.taxonomy.size)
    fingerprints = np.concatenate([_fingerprints(codes, held) for held in _baskets(job)])
    distinct, copies = np.unique(fingerprints, return_counts=True)
    for held in _baskets(job):
        fingerprints, firsts = np.unique(_fingerprints(codes, held), return_index=True)
        sizes, places = np.diff(held.starts), np.searchsorted(distinct, fingerprints)
        equal = np.zeros(len(sizes), np.int64)
        equal[firsts], copies[places] = copies[places], 0  # Only the first copy is looked at.
        widths = np.frexp(sizes)[1] * (equal > 0)  # Long baskets apart, since rows are padded.
        for width in np.unique(widths[widths > 0]).tolist():
            alike = np.flatnonzero(widths == width)
            for rows in np.array_split(alike, (len(alike) << width) // PLACES_AT_A_TIME + 1):
                sets = job.taxonomy.most_specific(_padded(held, rows))
                counts = job.counter.count(Batch.of_packed(sets))
                keep = counts == equal[rows]
                add(Itemsets(sets[keep], counts[keep], np.zeros(keep.sum(), np.int32)))


def _baskets(job: Job) -> Iterator[Ragged]:
    return (held.only(job.searchable) for held in job.counter.baskets())


def _fingerprints(item_codes: Ints, held: Ragged) -> Ints:
    """For each basket, the sum of its g-items' random codes, as one value of 128 bits."""
    sums = [offsets(codes[held.values])[held.starts] for codes in item_codes.T]
    return np.stack([np.diff(each) for each in sums], axis=1).view("V16")[:, 0]


def _padded(held: Ragged, rows: Ints) -> Sets:
    start, stop = held.starts[rows], held.starts[rows + 1]
    row, position = spread(start, stop)
    sets = np.zeros((len(rows), (stop - start).max(initial=1)), np.int32)
    sets[row, position - start[row]] = held.values[position]
    return sets
