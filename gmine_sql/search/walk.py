"""Walks a tree in batches of nodes, depth-first, breadth-first or in between."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from gmine_sql.count.batch import COUNTS_PER_NODE, TreeCounter
from gmine_sql.kernels.arrays import Floats, Ints, offsets
from gmine_sql.kernels.threads import Pipeline
from gmine_sql.search.job import Batching, Job
from gmine_sql.search.nodes import Nodes
from gmine_sql.search.top_down import screened

Visit = Callable[[Nodes, TreeCounter], list[Nodes]]
"""Counts a batch of nodes, and returns their children."""


def walk(
    job: Job, nodes: list[Nodes], counter: TreeCounter, visit: Visit, hands_over: bool = True
) -> None:
    """Visit the nodes and all of their descendants, a batch at a time on each thread."""
    threads, waiting_above = job.counting.threads, job.waiting
    least_work = job.counting.plan.sizes.least_counts_per_thread
    frontier, visits = Frontier(job.batching), Pipeline[list[Nodes]](threads)
    nodes = [screened(job, each, counter) for each in nodes]

    def visit_all(parts: list[Nodes]) -> list[Nodes]:
        return visit(Nodes.concatenate(parts), counter)

    while True:
        if hands_over:
            nodes = [_hand_over(job, each, counter, visit) for each in nodes if len(each)]
        frontier.push(nodes)
        job.counting.table.trim()
        while frontier.levels and not visits.full:
            capacity, aside = counter.capacity, counter.concurrent
            if aside and visits and frontier.work < capacity and len(visits) >= threads.count:
                break  # The threads are busy, so wait for a full batch.
            if aside and (idle := threads.count - len(visits)) > 1:
                capacity = min(capacity, max(frontier.work // idle, least_work))
                aside = bool(visits) or frontier.work > least_work
            batch = frontier.take(capacity)
            job.waiting = waiting_above + frontier.size
            visits.start(partial(visit_all, batch), aside)
        if not visits:
            job.waiting = waiting_above
            return
        nodes = visits.finish()


def _hand_over(job: Job, nodes: Nodes, counter: TreeCounter, visit: Visit) -> Nodes:
    """Walk the subtrees that a faster counter takes, and return the other nodes."""
    left = np.ones(len(nodes), np.bool_)
    for rows, faster in counter.hand_over(nodes.batch):
        walk(job, [nodes[rows]], faster, visit)
        left[rows] = False
        del faster  # Free these baskets before the next ones arrive.
    return nodes[left]


def level_weights(levels: int, sigma: float) -> Floats:
    """The probability of choosing each live level, from the shallowest to the deepest.

    This is the level choice of the paper's PHDB (§5.5), which `published/scans.py` uses too.
    """
    weights = (1 - abs(sigma)) ** np.arange(levels, dtype=np.float64)
    return np.asarray((weights if sigma >= 0 else weights[::-1]) / weights.sum())


class Frontier:
    """The live nodes, level by level and from left to right. Work is measured in counts."""

    def __init__(self, batching: Batching) -> None:
        self._batching, self.size, self.work = batching, 0, 0
        self._random = np.random.default_rng(0)
        self.levels: dict[int, deque[tuple[Nodes, Ints]]] = {}
        """Lots of nodes, each with the running total of its work."""

    def push(self, parts: list[Nodes]) -> None:
        for nodes in filter(len, parts):
            work = offsets(nodes.batch.sizes + COUNTS_PER_NODE)
            self.size, self.work = self.size + len(nodes), self.work + int(work[-1])
            cuts = np.flatnonzero(nodes.depth[1:] != nodes.depth[:-1]) + 1
            for first, last in pairwise([0, *cuts.tolist(), len(nodes)]):
                level = self.levels.setdefault(int(nodes.depth[first]), deque())
                level.append((nodes[first:last], work[first : last + 1]))

    def take(self, capacity: int) -> list[Nodes]:
        """The parts of the next batch: up to `batch_size` nodes, with about `capacity` work."""
        batch_size, sigma = self._batching
        parts: list[Nodes] = []
        room, rest = batch_size or capacity, self.work - capacity
        while self.levels and room > 0 and self.work - rest > capacity // 4:
            depths, allowance = sorted(self.levels), (self.work - rest) / room
            draws = self._random.multinomial(room, level_weights(len(depths), sigma))
            for depth, drawn in zip(depths, draws.tolist()):
                if drawn:
                    parts.append(self._leftmost(depth, drawn, int(drawn * allowance)))
                    room -= len(parts[-1])
        return parts

    def _leftmost(self, depth: int, most: int, capacity: int) -> Nodes:
        level = self.levels[depth]
        nodes, work = level.popleft()
        taken = max(min(int(work.searchsorted(work[0] + capacity, "right")) - 1, most), 1)
        self.size, self.work = self.size - taken, self.work - int(work[taken] - work[0])
        if taken < len(nodes):
            level.appendleft((nodes[taken:], work[taken:]))
        elif not level:
            del self.levels[depth]
        return nodes[:taken]
