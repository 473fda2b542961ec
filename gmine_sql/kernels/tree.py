"""The classification tree's loops."""

import numpy as np

from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets
from gmine_sql.kernels.jit import helper, kernel
from gmine_sql.kernels.set_operations import stamp

START, SPLIT, PERFECT, STOP, DOMINATED, DROPPED = range(6)
"""The rows of the `marks` that `settle` returns."""
CLOSE = 0.4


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
    floor: Ints,
    start: Ints,
    split: Ints,
    stop: Ints,
    items: Items,
    counts: Ints,
    closures: Ragged,
) -> tuple[Items, Ints, Ints]:
    """Keep each node's items that reach its floor and are not in its head, and sort its tail.

    Returns the kept items, their counts, and a column of marks for each node: where its items
    START, where the SPLIT before its tail is, where the tail's PERFECT items (those with the head's
    own support) start, where they STOP, whether a skipped item is perfect, so that the node is
    DOMINATED, and how many tail items were DROPPED as infrequent.
    """
    kept_items = np.empty(len(counts), np.int32)
    kept_counts = np.empty(len(counts), np.int64)
    marks = np.zeros((6, len(heads)), np.int64)
    stamps = np.full(len(closures.starts), -1)
    kept = read = 0
    for node in range(len(heads)):
        stamp(stamps, heads, node, closures)
        least, whole = floor[node], support[node]
        dominated = dropped = perfect = 0
        marks[START, node] = kept
        for at in range(start[node], split[node]):
            item, count = items[at], counts[read]
            keep = (count >= least) & (stamps[item] != node)
            kept_items[kept], kept_counts[kept] = item, count
            dominated |= keep & (count == whole)
            kept += keep
            read += 1
        marks[SPLIT, node] = kept
        for at in range(split[node], stop[node]):
            item, count = items[at], counts[read]
            keep = (count >= least) & (stamps[item] != node)
            kept_items[kept], kept_counts[kept] = item, count
            dropped += count < least
            perfect += keep & (count == whole)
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
    """For each pivot in `split:last`, the head with `items[stop:absorbed]` and the pivot.

    Returns these heads, and for each its node and its pivot.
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
    nodes: Ints, support: Ints, floor: Ints, split: Ints, stop: Ints, counts: Ints, dropped: Ints
) -> tuple[Ints, Ints]:
    """The ends of tails, shortest first, that are worth counting whole: as (node, first position).

    If the g-items were independent, an end would have the product of their shares of the head's
    baskets. Tried are the longest end that this makes frequent, and those that it leaves close.
    So is a whole tail that has lost nothing, since one long pattern may be behind it.
    """
    owners, firsts, found = np.empty(len(counts), np.int64), np.empty(len(counts), np.int64), 0
    for node in nodes:
        expected, before = float(support[node]), found
        for first in range(stop[node] - 1, split[node] - 1, -1):
            expected *= counts[first] / support[node]
            if expected < CLOSE * floor[node]:
                owners[found], firsts[found] = node, split[node]
                found += dropped[node] == 0
                break
            if expected >= floor[node]:
                found = before
            owners[found], firsts[found] = node, first
            found += first < stop[node] - 1
    return owners[:found], firsts[:found]


@kernel
def among(
    start: Ints, split: Ints, stop: Ints, items: Items, partners: Ragged, size: int
) -> tuple[Items, Ints]:
    """Each node's items that are among its partners, and their new start, split and stop."""
    kept_items, marks = (
        np.empty(len(partners.values), np.int32),
        np.empty((3, len(start)), np.int64),
    )
    position_of, kept, first, last = np.full(size, -1), 0, 0, 0
    for node in range(len(start)):
        if start[node] < first or stop[node] > last:  # Siblings share their items.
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
    floor: Ints,
    start: Ints,
    stop: Ints,
    items: Items,
    counts: Ints,
    level: int,
    depth: Ints,
    parents: Ragged,
) -> tuple[Ints, Items, Ints]:
    """Each node's items on one level that have no parent known to be below the node's floor.

    Returns their places in `counts`, the items, and where each node's start, with the end last.
    """
    places, opened = np.empty(len(counts), np.int64), np.empty(len(counts), np.int32)
    bounds = np.zeros(len(floor) + 1, np.int64)
    failed = np.full(len(depth), -1)
    found = first = 0
    for node in range(len(floor)):
        shift = first - start[node]
        for at in range(start[node], stop[node]):
            failed[items[at]] = node if counts[at + shift] < floor[node] else -1
        for at in range(start[node], stop[node]):
            item = items[at]
            if depth[item] == level:
                is_open = True
                for edge in range(parents.starts[item], parents.starts[item + 1]):
                    is_open &= failed[parents.values[edge]] != node
                places[found], opened[found] = at + shift, item
                found += is_open
        bounds[node + 1], first = found, stop[node] + shift
    return places[:found], opened[:found], bounds


@kernel
def reaching(floor: Ints, start: Ints, stop: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """The counts in each node's range that reach its floor, as (node, position)."""
    nodes, places = np.empty(len(counts) + 1, np.int64), np.empty(len(counts) + 1, np.int64)
    found = 0
    for node in range(len(floor)):
        for at in range(start[node], stop[node]):
            nodes[found], places[found] = node, at
            found += counts[at] >= floor[node]
    return nodes[:found], places[:found]
