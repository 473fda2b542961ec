"""The pair screen: in sparse data nearly all pairs of g-items are infrequent, so a counter lists
the frequent ones in bulk, and a run keeps them for all of its searches."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, Screened
from gmine_sql.kernels.arrays import Floats, Ints, Items, Ragged, offsets
from gmine_sql.kernels.pair_lookup import Pairs, look_up_pairs, partners_above

BYTES_PER_PARTNER = 32
"""With the driver's arrays for it."""
UNKNOWN = np.iinfo(np.int64).max


class Partners(NamedTuple):
    """The frequent pairs of some g-items, laid end to end."""

    sizes: Ints
    """For each g-item, or -1 if its pairs did not fit."""
    partners: Items
    counts: Items


FindPartners = Callable[[Items, int, int], Partners | None]
"""Takes g-items in rising order, a threshold, and how many more pairs fit in memory."""


class KnownPairs:
    """The frequent pairs found so far. Any number of threads may look them up while one screens."""

    def __init__(self, items: int, budget: int) -> None:
        nowhere, none = np.zeros(items, np.int64), np.zeros(0, np.int32)
        self._pairs, self._most = Pairs(nowhere, nowhere, none, none), budget // BYTES_PER_PARTNER
        self._known_from = np.full(items, UNKNOWN)
        """By g-item, the count from which all of its pairs are known."""

    def __len__(self) -> int:
        return len(self._pairs.partners)

    def missing(self, members: Items, threshold: Ints, sizes: Ints) -> Floats:
        """By g-item, how many counts are asked by the nodes for which its pairs are not known."""
        asked = sizes * (self._known_from[members] > threshold)
        return np.asarray(np.bincount(members, asked, len(self._known_from)), np.float64)

    def add(self, members: Items, threshold: int, find: FindPartners) -> None:
        """Have the pairs of these g-items counted, as far as they fit."""
        spare = self._most - len(self)
        if not len(members) or spare <= 0 or not (found := find(members, threshold, spare)):
            return
        old, is_found = self._pairs, found.sizes >= 0
        members, bounds = members[is_found], len(self) + offsets(found.sizes[is_found])
        start, stop = old.start.copy(), old.stop.copy()
        start[members], stop[members] = bounds[:-1], bounds[1:]
        self._pairs = Pairs(
            start,
            stop,
            np.append(old.partners, found.partners),
            np.append(old.counts, found.counts),
        )
        self._known_from[members] = threshold

    def screen(self, batch: Batch, members: Items, threshold: Ints) -> Screened | None:
        """Only partners of its member can reach a node's threshold. `members` has one per head."""
        pairs = self._pairs
        start, stop = pairs.start[members], pairs.stop[members]
        is_single = batch.heads[:, 1:2].sum(axis=1) == 0
        is_shorter = is_single | (stop - start < batch.sizes)
        rows = np.flatnonzero((self._known_from[members] <= threshold) & is_shorter)
        rows = rows[np.cumsum((stop - start)[rows]) <= self._most]
        if not len(rows):
            return None
        found = partners_above(
            start[rows], stop[rows], pairs.partners, pairs.counts, threshold[rows]
        )
        return Screened(rows, Ragged(*found))

    def look_up(self, batch: Batch, nodes: Ints, members: Items, counts: Ints) -> Ints:
        """Fill in the counts of those `nodes` that ask only for known pairs. Returns the others."""
        if not len(self):
            return nodes
        asked = batch.heads, batch.start, batch.stop, batch.items, batch.answer
        return nodes[look_up_pairs(self._pairs, *asked, nodes, members, counts)]
