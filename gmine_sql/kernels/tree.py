"""The steps that grow a classification tree (§5.2), for many nodes at a time.

`search/nodes.py` defines the nodes and calls `settle`, `branch` and `among`. Node i has a head, and
the g-items `items[start[i]:stop[i]]`: first those that were skipped, and from `split[i]` its tail.

Take a node whose head {1} is in 10 baskets, with the tail 2, 3, 4, 5 and a minimum count of 4. The
counter has found the head with each of those in 7, 2, 10 and 5 baskets. `settle` drops g-item 3 as
infrequent, and sorts the rest by count. G-item 4 is a *perfect extension*: it has the head's count.

>>> heads, tail = np.array([[1]], np.int32), np.array([2, 3, 4, 5], np.int32)
>>> support, min_counts, start, split, stop = np.array([[10], [4], [0], [0], [4]])
>>> closures = Ragged.from_lists([[], [1], [2], [3], [4], [5]]).padded(4)
>>> items, counts, marks = settle(
...     heads, support, min_counts, start, split, stop, tail, np.array([7, 2, 10, 5]), closures
... )
>>> items.tolist(), counts.tolist(), marks[PERFECT].tolist(), marks[DROPPED].tolist()
([5, 2, 4], [5, 7, 10], [2], [1])

`branch` then makes a child for each of 5 and 2. The perfect extension joins both of their heads:

>>> perfect = marks[PERFECT]
>>> branch(heads, marks[SPLIT], perfect, perfect, marks[STOP], items)[0].tolist()
[[1, 4, 5], [1, 4, 2]]
"""

from typing import TypeAlias

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel
from gmine_sql.kernels.set_operations import stamp

Marks: TypeAlias = Ints
"""What `settle` found, with a column for each node and the six rows below."""
START = 0
"""Where the node's kept items start."""
SPLIT = 1
"""Where its skipped items end and its tail starts."""
PERFECT = 2
"""Where the tail's perfect extensions start. They come last, since no count is higher."""
STOP = 3
"""Where the tail ends."""
DOMINATED = 4
"""1 if a skipped item is a perfect extension, so that nothing in the subtree is maximal."""
DROPPED = 5
"""How many items left the tail as infrequent."""

NEARLY_FREQUENT = 0.4
"""A set is worth counting if independence predicts this share of the minimum count for it."""


@helper
def sort_by_count(items: Items, counts: Ints, start: int, stop: int) -> None:
    """Shell sort by count, then by number: most tails are short and nearly in order."""
    gap = (stop - start) // 9 + 1
    while gap > 0:
        for i in range(start + gap, stop):
            item, count, at = items[i], counts[i], i - gap
            while at >= start and (
                counts[at] > count or (counts[at] == count and items[at] > item)
            ):
                items[at + gap], counts[at + gap] = items[at], counts[at]
                at -= gap
            items[at + gap], counts[at + gap] = item, count
        gap = (gap + 1) // 3 if gap > 1 else 0


@kernel
def settle(
    heads: Sets,
    support: Ints,
    min_counts: Ints,
    start: Ints,
    split: Ints,
    stop: Ints,
    items: Items,
    counts: Ints,
    closures: Ragged,
) -> tuple[Items, Ints, Marks]:
    """Keep each node's items that are frequent with its head and not in it, and sort its tail.

    `counts` has the count of each head with each of its items, node after node. Returns the kept
    items, their counts, and where each node's lie among them.
    """
    kept_items = np.empty(len(counts), np.int32)
    kept_counts = np.empty(len(counts), np.int64)
    marks = np.zeros((6, len(heads)), np.int64)
    stamps = np.full(len(closures.starts), -1)
    kept = read = 0
    for node in range(len(heads)):
        stamp(stamps, heads, node, closures)
        min_count, head_count = min_counts[node], support[node]
        dominated = dropped = perfect = 0
        marks[START, node] = kept
        for at in range(start[node], split[node]):
            item, count = items[at], counts[read]
            keep = (count >= min_count) & (stamps[item] != node)
            kept_items[kept], kept_counts[kept] = item, count
            dominated |= keep & (count == head_count)
            kept += keep
            read += 1
        marks[SPLIT, node] = kept
        for at in range(split[node], stop[node]):
            item, count = items[at], counts[read]
            keep = (count >= min_count) & (stamps[item] != node)
            kept_items[kept], kept_counts[kept] = item, count
            dropped += count < min_count
            perfect += keep & (count == head_count)
            kept += keep
            read += 1
        sort_by_count(kept_items, kept_counts, marks[SPLIT, node], kept)
        marks[PERFECT, node], marks[STOP, node] = kept - perfect, kept
        marks[DOMINATED, node], marks[DROPPED, node] = dominated, dropped
    return kept_items[:kept], kept_counts[:kept], marks


@kernel
def branch(
    heads: Sets, split: Ints, last: Ints, stop: Ints, absorbed: Ints, items: Items
) -> tuple[Sets, Ints, Ints]:
    """The children's heads: one for each position of a tail from `split` up to `last`.

    A child has its parent's head, the perfect extensions `items[stop:absorbed]`, and the g-item at
    that position, which is its pivot. Returns the heads, and each one's parent and pivot position.
    """
    sizes, total, width = np.zeros(len(heads), np.int64), 0, 1
    for node in range(len(heads)):
        if last[node] > split[node]:
            for column in range(heads.shape[1]):
                sizes[node] += heads[node, column] != 0
            width = max(width, sizes[node] + absorbed[node] - stop[node] + 1)
            total += last[node] - split[node]
    grown, parents = np.zeros((total, width), np.int32), np.empty(total, np.int64)
    pivots, row = np.empty(total, np.int64), 0
    for node in range(len(heads)):
        for pivot in range(split[node], last[node]):
            size = sizes[node]
            for column in range(size):
                grown[row, column] = heads[node, column]
            for at in range(stop[node], absorbed[node]):
                grown[row, size], size = items[at], size + 1
            grown[row, size], parents[row], pivots[row], row = items[pivot], node, pivot, row + 1
    return grown, parents, pivots


@kernel
def likely_ends(
    nodes: Ints,
    support: Ints,
    min_counts: Ints,
    split: Ints,
    stop: Ints,
    counts: Ints,
    dropped: Ints,
) -> tuple[Ints, Ints]:
    """Choose the look-aheads of `search/classification.py`: ends of tails to count with the head.

    If the g-items were independent, an end would have the product of their shares of the head's
    baskets. Chosen are the longest end that this makes frequent, and the longer ones that it makes
    nearly frequent. So is a whole tail from which nothing was dropped, since one long pattern may
    be behind it. Returns (node, first position) for each, with a node's shortest end first.
    """
    end_nodes, firsts, found = np.empty(len(counts), np.int64), np.empty(len(counts), np.int64), 0
    for node in nodes:
        expected, before = float(support[node]), found
        for first in range(stop[node] - 1, split[node] - 1, -1):
            expected *= counts[first] / support[node]
            if expected < NEARLY_FREQUENT * min_counts[node]:
                end_nodes[found], firsts[found] = node, split[node]
                found += dropped[node] == 0
                break
            if expected >= min_counts[node]:
                found = before
            end_nodes[found], firsts[found] = node, first
            found += first < stop[node] - 1
    return end_nodes[:found], firsts[:found]


@kernel
def among(
    start: Ints, split: Ints, stop: Ints, items: Items, partners: Ragged, size: int
) -> tuple[Items, Ints]:
    """Keep only those of each node's items that `partners` lists for that node.

    Returns the kept items, and three rows with each node's new start, split and stop. `size` is
    the length of an array by g-item.
    """
    kept_items, marks = (
        np.empty(len(partners.values), np.int32),
        np.empty((3, len(start)), np.int64),
    )
    position_of, kept, first, last = np.full(size, -1), 0, 0, 0
    for node in range(len(start)):
        if start[node] < first or stop[node] > last:  # Else a sibling has noted the positions.
            first, last = start[node], stop[node]
            for at in range(first, last):
                position_of[items[at]] = at
        marks[0, node] = kept
        for side in range(2):
            low, high = (split[node], stop[node]) if side else (start[node], split[node])
            for at in range(partners.starts[node], partners.starts[node + 1]):
                if low <= position_of[partners.values[at]] < high:
                    kept_items[kept], kept = partners.values[at], kept + 1
            marks[1 + side, node] = kept
    return kept_items[:kept], marks


@kernel
def open_items(
    min_counts: Ints,
    start: Ints,
    stop: Ints,
    items: Items,
    counts: Ints,
    level: int,
    depth: Ints,
    parents: Ragged,
) -> tuple[Ints, Items, Ints]:
    """Choose what `search/top_down.py` counts on one level of the taxonomy.

    A g-item is *open* unless one of its parents has proved infrequent with the node's head. Returns
    the open items' places in `counts`, the items, and the `Ragged` starts that group them by node.
    """
    places, open_ones = np.empty(len(counts), np.int64), np.empty(len(counts), np.int32)
    starts = np.zeros(len(min_counts) + 1, np.int64)
    failed = np.full(len(depth), -1)
    found = first = 0
    for node in range(len(min_counts)):
        shift = first - start[node]
        for at in range(start[node], stop[node]):
            failed[items[at]] = node if counts[at + shift] < min_counts[node] else -1
        for at in range(start[node], stop[node]):
            item = items[at]
            if depth[item] == level:
                is_open = True
                for edge in range(parents.starts[item], parents.starts[item + 1]):
                    is_open &= failed[parents.values[edge]] != node
                places[found], open_ones[found] = at + shift, item
                found += is_open
        starts[node + 1], first = found, stop[node] + shift
    return places[:found], open_ones[:found], starts


@kernel
def reaching(min_counts: Ints, start: Ints, stop: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The counts in each node's range that reach its minimum count, as (node, position).

    `search/rules.py` finds an antecedent's confident consequents with it.
    """
    nodes, places = np.empty(len(counts) + 1, np.int64), np.empty(len(counts) + 1, np.int64)
    found = 0
    for node in range(len(min_counts)):
        for at in range(start[node], stop[node]):
            nodes[found], places[found] = node, at
            found += counts[at] >= min_counts[node]
    return nodes[:found], places[:found]
