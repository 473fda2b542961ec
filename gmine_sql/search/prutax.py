"""Prutax: all frequent g-itemsets by tid-set intersection, in right-most depth-first order.

G-items keep their fixed numbering, descendants first, which is the paper's `map`. A batch is the
right-most nodes of the deepest level. So when a candidate comes up, all of its subsets have been
decided, and so have its parents once the batch is counted in waves of rising depth. A tid-set is a
counter's bitmap, and a node's filter is the tid-set of its prefix.

>>> from gmine_sql.search.example import SHOP
>>> job = SHOP.job(min_count=2, max_length=2)
>>> prutax(job, lambda found: print(SHOP.named(found.sets)))
['bread', 'jam', 'skim', 'whole', 'milk']
['bread jam', 'bread skim', 'bread milk', 'jam milk']
>>> job.prunings["prutax_redundant"]  # {skim, milk} and {whole, milk} were not counted.
2
"""

from collections.abc import Callable

import numpy as np

from gmine_sql.count.batch import Batch, pieces
from gmine_sql.count.known_counts import KnownCounts
from gmine_sql.kernels.arrays import Ints, Sets, offsets, spread
from gmine_sql.kernels.hash_table import lack_a_parent, lack_a_subset
from gmine_sql.kernels.set_operations import joined
from gmine_sql.model.patterns import Itemsets
from gmine_sql.search.job import Job, Pruned


def prutax(job: Job, add: Callable[[Itemsets], None]) -> None:
    """Find all frequent g-itemsets."""
    job.will_count(("prutax_subsets", "prutax_redundant", "prutax_parents"))
    Prutax(job, add).run()


class Prutax:
    """One search. Its stack holds, for each length, the sets that are still to be extended."""

    def __init__(self, job: Job, add: Callable[[Itemsets], None]) -> None:
        self._job, self._add = job, add
        self._frequent = KnownCounts(job.taxonomy, 0, 0)
        """The paper's F, keyed by members alone, without their ancestors."""

    def run(self) -> None:
        job = self._job
        singles = job.items[:, None]
        stack = [self._found(singles, job.counter.item_counts[job.items], np.zeros_like(job.items))]
        while stack:
            level = stack.pop()
            if len(level) and level.heads.shape[1] < job.constraints.max_length:
                capacity = job.counter.capacity // 4
                taken = next(pieces(level.sizes[::-1], capacity, job.batching.batch_size)).stop
                stack.append(level.nodes(slice(None, -taken)))
                stack.append(self._extend(level.nodes(slice(-taken, None))))

    def _extend(self, batch: Batch) -> Batch:
        """Join each head with its later siblings. Returns the frequent ones as the next level."""
        job, taxonomy, table = self._job, self._job.searched, self._frequent
        node, position = spread(batch.start, batch.stop)
        sets = joined(batch.heads, node, batch.items, position, position + 1)
        fingerprints = self._fingerprints(batch.heads)[node] ^ table.codes[batch.items[position]]
        if sets.shape[1] == 2:  # Optimisation ii: no g-item stands with its ancestor.
            pruned = taxonomy.contains(sets[:, :1], sets[:, 1:])[:, 0]
            job.note(Pruned.of("prutax_redundant", pruned))
        else:  # Optimisation i: all subsets are frequent (`kernels.hash_table.lack_a_subset`).
            pruned = lack_a_subset(table.slots, sets, fingerprints, table.codes)
            job.note(Pruned.of("prutax_subsets", pruned))

        node, sets, fingerprints = node[~pruned], sets[~pruned], fingerprints[~pruned]
        depth = taxonomy.depth[sets].sum(axis=1)
        counts = np.zeros(len(sets), np.int64)
        for wave in np.unique(depth):
            rows = np.flatnonzero(depth == wave)
            # Optimisation iii: all parent sets are frequent (`kernels.hash_table.lack_a_parent`).
            pruned = lack_a_parent(
                table.slots,
                sets[rows],
                fingerprints[rows],
                table.codes,
                taxonomy.parents,
                taxonomy.ancestors,
            )
            job.note(Pruned.of("prutax_parents", pruned))
            rows = rows[~pruned]
            heads, sizes = np.unique(node[rows], return_counts=True)
            bounds = offsets(sizes)
            counts[rows] = job.counter.count(
                Batch(batch.heads[heads], bounds[:-1], bounds[1:], sets[rows, -1])
            )
            rows = rows[counts[rows] >= job.min_count]
            table.put(fingerprints[rows], counts[rows])
        frequent = counts >= job.min_count
        return self._found(sets[frequent], counts[frequent], node[frequent])

    def _found(self, sets: Sets, counts: Ints, parent: np.typing.NDArray[np.integer]) -> Batch:
        """Report frequent sets, and make each a head whose items are its later siblings."""
        if sets.shape[1] == 1:
            self._frequent.put(self._fingerprints(sets), counts)
        self._add(Itemsets(sets, counts))
        stop = np.searchsorted(parent, parent, "right")
        level = Batch(
            np.ascontiguousarray(sets), np.arange(1, len(sets) + 1), stop, sets[:, -1].copy()
        )
        return level.nodes(level.sizes > 0)

    def _fingerprints(self, sets: Sets) -> Ints:
        return np.asarray(np.bitwise_xor.reduce(self._frequent.codes[sets], axis=1))
