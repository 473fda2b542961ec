"""Rules out infrequent g-items before counting, in the long tails of the nodes near the root."""

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints
from gmine_sql.kernels.tree import open_items
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.search.job import Job
from gmine_sql.search.nodes import Nodes


def screened(job: Job, nodes: Nodes, counter: TreeCounter) -> Nodes:
    """The nodes without the items that the counter can rule out in bulk."""
    long = nodes.batch.sizes.max(initial=0) >= job.counting.plan.sizes.least_screened_items
    if not (found := long and counter.screen(nodes.batch, nodes.floor)):
        return nodes
    fewer = nodes.among(found.rows, found.partners, job.taxonomy.size)
    job.fired("infrequent_items", nodes.tail_size - fewer.tail_size)
    return fewer


def count_top_down(nodes: Nodes, taxonomy: Taxonomy, counter: TreeCounter) -> Ints:
    """The answer to the nodes' batch, with 0 for g-items under one that missed the floor.

    It takes a batch for each level of the taxonomy. That pays for heads of one g-item, whose items
    are many and mostly infrequent. Deeper nodes have few items left, and count them at once.
    """
    sizes = nodes.batch.sizes
    pairs = sizes[nodes.heads[:, 1] == 0] if nodes.heads.shape[1] > 1 else sizes
    if pairs.sum() < counter.capacity // 8 or taxonomy.is_flat:
        return counter.count(nodes.batch)
    counts = np.zeros(sizes.sum(), np.int64)
    asked = nodes.floor, nodes.start, nodes.stop, nodes.items
    for level in range(taxonomy.depth.max() + 1):
        places, items, bounds = open_items(*asked, counts, level, taxonomy.depth, taxonomy.parents)
        wave = Batch(nodes.heads, bounds[:-1], bounds[1:], items)
        counts[places] = counter.count(wave.nodes(wave.sizes > 0))
    return counts
