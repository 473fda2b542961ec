"""Pruning Technique 2 before counting: a g-item opens only once its parents have proved frequent."""

import numpy as np

from gmine_sql.count.batch import Batch, Counter
from gmine_sql.kernels.arrays import Ints
from gmine_sql.kernels.tree import open_items
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.search.nodes import Nodes


def count_top_down(nodes: Nodes, taxonomy: Taxonomy, counter: Counter) -> Ints:
    """The answer to the nodes' batch, with 0 for g-items under one that missed the floor.

    It takes a batch for each level of the taxonomy. That pays for heads of one g-item, whose items
    are many and mostly infrequent. Deeper nodes have few items left, and count them at once.
    """
    batch, total = nodes.batch, int(nodes.batch.sizes.sum())
    if batch.heads[:, 1:].any() or total < counter.capacity // 8 or not taxonomy.depth.any():
        return counter.count(batch)
    counts, asked = np.zeros(total, np.int64), (nodes.floor, nodes.start, nodes.stop, nodes.items)
    for level in range(taxonomy.depth.max() + 1):
        places, items, bounds = open_items(*asked, counts, level, taxonomy.depth, taxonomy.parents)
        wave = Batch(nodes.heads, bounds[:-1], bounds[1:], items)
        counts[places] = counter.count(wave.nodes(wave.sizes > 0))
    return counts
