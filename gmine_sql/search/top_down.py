"""Rules out infrequent g-items before counting, in the long tails of the nodes near the root.

Only 2 baskets hold jam and milk. At a threshold of 3, skim and whole need not be counted with jam:

>>> from gmine_sql.search.example import SHOP
>>> job = SHOP.job(min_count=3)
>>> job.counter.capacity = 8  # So small a batch is worth counting level by level.
>>> node = Nodes.root(SHOP.sets("jam"), 3, job.min_count, SHOP.sets("skim whole milk")[0])
>>> count_top_down(node, job.taxonomy, job.counter).tolist()
[0, 0, 2]
"""

from collections.abc import Iterator

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints
from gmine_sql.kernels.tree import open_items
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.search.job import Job, Pruned
from gmine_sql.search.nodes import Nodes


def screened(job: Job, parts: list[Nodes], counter: TreeCounter) -> Iterator[Nodes | Pruned]:
    """The nodes without the g-items that the counter can rule out in bulk."""
    for nodes in parts:
        is_long = nodes.batch.sizes.max(initial=0) >= job.sizes.least_screened_items
        if is_long and (found := counter.screen(nodes.batch, nodes.threshold)):
            fewer = nodes.among(found.rows, found.partners, job.taxonomy.size)
            yield Pruned.of("infrequent_items", nodes.tail_size - fewer.tail_size)
            yield fewer
        else:
            yield nodes


def count_top_down(nodes: Nodes, taxonomy: Taxonomy, counter: TreeCounter) -> Ints:
    """The answer to the nodes' batch, with 0 for g-items under one that missed the threshold.

    It takes a batch for each level of the taxonomy. That pays for heads of one g-item, whose items
    are many and mostly infrequent. Deeper nodes have few items left, and count them at once.
    """
    sizes = nodes.batch.sizes
    pairs = sizes[nodes.heads[:, 1] == 0] if nodes.heads.shape[1] > 1 else sizes
    if pairs.sum() < counter.capacity // 8 or taxonomy.is_flat:
        return counter.count(nodes.batch)
    counts = np.zeros(sizes.sum(), np.int64)
    asked = nodes.threshold, nodes.start, nodes.stop, nodes.items
    for level in range(taxonomy.depth.max() + 1):
        # `kernels.tree.open_items` picks the g-items of this level whose parents are frequent.
        places, items, bounds = open_items(*asked, counts, level, taxonomy.depth, taxonomy.parents)
        wave = Batch(nodes.heads, bounds[:-1], bounds[1:], items)
        counts[places] = counter.count(wave.nodes(wave.sizes > 0))
    return counts
