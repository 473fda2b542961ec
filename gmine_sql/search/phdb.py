"""PHDB (§5.5): parameterized hybrid depth-first, breadth-first expansion of a tree."""

from collections import deque
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from gmine_sql.count.batch import TreeCounter, pieces
from gmine_sql.kernels.arrays import Floats, offsets
from gmine_sql.kernels.threads import Calls, catch_up
from gmine_sql.search.job import Job, Phdb
from gmine_sql.search.nodes import Nodes

Visit = Callable[[Nodes, TreeCounter], list[Nodes]]
"""Counts a batch of nodes, and returns their children."""


SECONDS_PER_COUNT = 1e-8
COUNTS_PER_NODE = 16
"""A node takes about as long as this many of its counts."""


def walk(job: Job, nodes: list[Nodes], counter: TreeCounter, visit: Visit) -> None:
    """Visit the nodes and all of their descendants, a batch at a time."""
    frontier, backlog, waiting_above = Frontier(job.phdb), Calls(), job.waiting
    while True:
        frontier.push([_hand_over(job, each, counter, visit) for each in nodes if len(each)])
        if not frontier.levels:
            job.waiting = waiting_above
            return catch_up(backlog)
        batch = frontier.take(counter.capacity)
        job.counting.table.trim()
        job.waiting = waiting_above + frontier.size
        nodes = _visit_in_parts(job, batch, counter, visit, backlog)


def _hand_over(job: Job, nodes: Nodes, counter: TreeCounter, visit: Visit) -> Nodes:
    """Walk the subtrees that a faster counter takes, and return the other nodes."""
    left = np.ones(len(nodes), np.bool_)
    for rows, faster in counter.hand_over(nodes.batch):
        walk(job, [nodes[rows]], faster, visit)
        left[rows] = False
        del faster  # Free these baskets before the next ones arrive.
    return nodes[left]


def _visit_in_parts(
    job: Job, nodes: Nodes, counter: TreeCounter, visit: Visit, backlog: Calls
) -> list[Nodes]:
    """Threads visit this batch while the caller stores what they found in the one before."""
    work = offsets(nodes.batch.sizes + COUNTS_PER_NODE)
    seconds = SECONDS_PER_COUNT if counter.concurrent else 0
    parts = job.counting.threads.share(
        lambda rows: visit(nodes[rows], counter), work, seconds, backlog=backlog
    )
    return [children for part in parts for children in part]


def level_weights(levels: int, sigma: float) -> Floats:
    """The probability of choosing each live level, from the shallowest to the deepest."""
    weights = (1 - abs(sigma)) ** np.arange(levels, dtype=np.float64)
    return np.asarray((weights if sigma >= 0 else weights[::-1]) / weights.sum())


class Frontier:
    """The live nodes, level by level and from left to right."""

    def __init__(self, phdb: Phdb) -> None:
        self._phdb, self.size = phdb, 0
        self._random = np.random.default_rng(0)
        self.levels: dict[int, deque[Nodes]] = {}

    def push(self, parts: list[Nodes]) -> None:
        for nodes in filter(len, parts):
            self.size += len(nodes)
            cuts = np.flatnonzero(nodes.depth[1:] != nodes.depth[:-1]) + 1
            for first, last in pairwise([0, *cuts.tolist(), len(nodes)]):
                self.levels.setdefault(int(nodes.depth[first]), deque()).append(nodes[first:last])

    def take(self, capacity: int) -> Nodes:
        """The next batch: up to `batch_size` nodes that ask for about `capacity` counts."""
        batch_size, sigma = self._phdb
        parts: list[Nodes] = []
        room, counts = batch_size or capacity, capacity
        while self.levels and room > 0 and counts > capacity // 4:
            depths = sorted(self.levels)
            draws = self._random.multinomial(room, level_weights(len(depths), sigma))
            allowance = counts / room
            for depth, drawn in zip(depths, draws.tolist()):
                if drawn:
                    parts.append(self._leftmost(depth, drawn, int(drawn * allowance)))
                    room -= len(parts[-1])
                    counts -= int(parts[-1].batch.sizes.sum())
        self.size -= sum(map(len, parts))
        return Nodes.concatenate(parts)

    def _leftmost(self, depth: int, most: int, capacity: int) -> Nodes:
        level = self.levels[depth]
        nodes = level.popleft()
        taken = next(pieces(nodes[: min(most, capacity // 4 + 1)].batch.sizes, capacity)).stop
        if taken < len(nodes):
            level.appendleft(nodes[taken:])
        elif not level:
            del self.levels[depth]
        return nodes[:taken]
