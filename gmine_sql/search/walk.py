"""Walks a tree in batches of nodes, depth-first, breadth-first or in between.

A visit takes a batch of nodes, and gives back what it found: children, prunings and patterns.
Several visits may run at once, but the walk takes their outcomes in the order in which it started
them. So a run finds its patterns in the same order every time.

This walk lists the frequent g-itemsets above {jam}, with a visit that makes every child:

>>> from gmine_sql.search.example import SHOP
>>> def visit(nodes, counter):
...     settled = nodes.settle(counter.count(nodes.batch), job.taxonomy.padded_closures)
...     children = settled.children(settled.nodes.stop)
...     yield from SHOP.named(children.heads)
...     yield children
>>> job = SHOP.job(min_count=2)
>>> root = Nodes.root(SHOP.sets("jam"), 3, job.min_count, SHOP.sets("bread milk whole")[0])
>>> list(walk(job, [root], job.counter, visit))
['bread jam', 'jam milk', 'bread jam milk']
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from gmine_sql.count.batch import COUNTS_PER_NODE, TreeCounter
from gmine_sql.kernels.arrays import Floats, Ints, offsets
from gmine_sql.kernels.threads import TASKS_PER_THREAD
from gmine_sql.search.job import AnyPatterns, Batching, Job, Pruned
from gmine_sql.search.nodes import Nodes
from gmine_sql.search.top_down import screened

Outcomes: TypeAlias = Iterable[Nodes | Pruned | AnyPatterns]
"""What a visit finds: children to visit later, prunings that applied, and patterns."""
Visitor: TypeAlias = Callable[[Nodes, TreeCounter], Outcomes[AnyPatterns]]
"""Visits a batch of nodes. It may run on any thread, so it stores nothing itself."""


def walk(
    job: Job,
    first: Outcomes[AnyPatterns],
    counter: TreeCounter,
    visit: Visitor[AnyPatterns],
    *,
    hands_over: bool = True,
    within_visit: bool = False,
) -> Iterator[Pruned | AnyPatterns]:
    """Visit some nodes and all of their descendants, and yield the prunings and patterns found.

    Args:
        job: The search that the tree belongs to.
        first: The nodes to start from, or the outcomes of visiting their parents.
        counter: Counts these nodes' subtrees.
        visit: What to do with each batch of nodes.
        hands_over: Whether subtrees may go to a faster counter that has only their baskets.
        within_visit: Whether this walk is part of a visit of another walk.
    """
    # A walk within a visit may be on a worker thread. There it starts no tasks, since the other
    # threads are busy, and leaves the pair screen and the job alone, which allow only one writer.
    is_confined = within_visit and counter.concurrent
    nodes = yield from _children_of(first)
    if not is_confined:
        nodes = yield from _children_of(screened(job, nodes, counter))
    frontier, waiting_above = Frontier(job.batching), job.waiting
    started: deque[Callable[[], Outcomes[AnyPatterns]]] = deque()

    def visit_whole(parts: list[Nodes], own_counter: TreeCounter) -> Outcomes[AnyPatterns]:
        return list(visit(Nodes.concatenate(parts), own_counter))

    def take(capacity: int) -> list[Nodes]:
        parts = frontier.take(capacity)
        if not is_confined:
            job.waiting = waiting_above + frontier.size
        return parts

    while True:
        if hands_over:
            nodes = yield from _children_of(_hand_over(job, nodes, counter, visit))
        frontier.push(nodes)
        job.counter.trim()
        while not is_confined and (
            work := _work_for_a_thread(job, counter, frontier, len(started))
        ):
            started.append(job.counter.start(partial(visit_whole, take(work))))
        if started:
            nodes = yield from _children_of(started.popleft()())
        elif frontier.levels:
            batch = Nodes.concatenate(take(_work_for_the_caller(job, counter, is_confined)))
            nodes = yield from _children_of(visit(batch, counter))
        else:
            break
    if not is_confined:
        job.waiting = waiting_above


def _children_of(
    outcomes: Outcomes[AnyPatterns],
) -> Generator[Pruned | AnyPatterns, None, list[Nodes]]:
    """Pass the prunings and patterns on, and return the nodes."""
    children = []
    for each in outcomes:
        if isinstance(each, Nodes):
            children.append(each)
        else:
            yield each
    return children


def _work_for_a_thread(job: Job, counter: TreeCounter, frontier: "Frontier", started: int) -> int:
    """How many counts the next task should have, or 0 if none should be started yet."""
    if not frontier.levels:
        return 0
    capacity, workers = counter.capacity, job.counter.workers
    least, idle = job.sizes.least_counts_per_thread, workers - started
    if not counter.concurrent or workers == 1 or started >= TASKS_PER_THREAD * workers:
        return 0
    if not started and frontier.work <= least:
        return 0
    if idle <= 0 and frontier.work < capacity:
        return 0  # The threads are busy, so wait for a full batch.
    return min(capacity, max(frontier.work // idle, least)) if idle > 1 else capacity


def _work_for_the_caller(job: Job, counter: TreeCounter, is_confined: bool) -> int:
    """How many counts a batch should have that is visited on the walk's own thread."""
    capacity = counter.capacity
    could_share = counter.concurrent and job.counter.workers > 1 and not is_confined
    return min(capacity, job.sizes.least_counts_per_thread) if could_share else capacity


def _hand_over(
    job: Job, parts: list[Nodes], counter: TreeCounter, visit: Visitor[AnyPatterns]
) -> Outcomes[AnyPatterns]:
    """Walk the subtrees that a faster counter takes, and leave the other nodes to be visited."""
    for nodes in filter(len, parts):
        is_left = np.ones(len(nodes), np.bool_)
        for rows, faster in counter.hand_over(nodes.batch):
            yield from walk(job, [nodes[rows]], faster, visit)
            is_left[rows] = False
            del faster  # Free these baskets before the next ones arrive.
        yield nodes[is_left]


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
        """By depth, groups of nodes, each with the running total of its work."""

    def push(self, parts: list[Nodes]) -> None:
        """Add nodes at the right end of their levels."""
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
        places, rest = batch_size or capacity, self.work - capacity
        while self.levels and places > 0 and self.work - rest > capacity // 4:
            depths, allowance = sorted(self.levels), (self.work - rest) / places
            draws = self._random.multinomial(places, level_weights(len(depths), sigma))
            for depth, drawn in zip(depths, draws.tolist()):
                if drawn:
                    parts.append(self._leftmost(depth, drawn, int(drawn * allowance)))
                    places -= len(parts[-1])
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
