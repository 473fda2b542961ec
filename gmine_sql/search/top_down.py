"""Pruning Technique 2 before counting: a g-item opens once its parents have proved frequent."""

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
    sizes = nodes.batch.sizes
    pairs = sizes[nodes.heads[:, 1] == 0] if nodes.heads.shape[1] > 1 else sizes
    if pairs.sum() < counter.capacity // 8 or not len(taxonomy.parents.values):
        return counter.count(nodes.batch)
    counts = np.zeros(sizes.sum(), np.int64)
    asked = nodes.floor, nodes.start, nodes.stop, nodes.items
    for level in range(taxonomy.depth.max() + 1):
        places, items, bounds = open_items(*asked, counts, level, taxonomy.depth, taxonomy.parents)
        wave = Batch(nodes.heads, bounds[:-1], bounds[1:], items)
        counts[places] = counter.count(wave.nodes(wave.sizes > 0))
    return counts
