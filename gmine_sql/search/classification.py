"""MFGI_class (§5): the classification tree of g-itemsets, for maximal, closed or frequent ones."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints, Items, Mask, Sets, spread
from gmine_sql.kernels.threads import in_order
from gmine_sql.model.constraints import UNLIMITED
from gmine_sql.model.patterns import Itemsets
from gmine_sql.model.sets import packed
from gmine_sql.search.job import Job
from gmine_sql.search.lengths import Limits, within_reach
from gmine_sql.search.nodes import Nodes, Settled
from gmine_sql.search.phdb import walk
from gmine_sql.search.top_down import count_top_down

Report = Callable[[Nodes, Items], None]
"""Takes nodes whose head is put forward, and for each a g-item that shows it false, or 0."""


def mfgi_class(job: Job, form: str, add: Callable[[Itemsets], None]) -> None:
    """Find the maximal, closed or frequent g-itemsets that satisfy the job's constraints."""

    def report(nodes: Nodes, witness: Items) -> None:
        sets = packed(job.taxonomy.most_specific(nodes.heads))
        keep = job.constraints.admits(job.taxonomy, sets) & (form == "maximal" or witness == 0)
        rows = slice(None) if keep.all() else keep
        in_order(add)(
            Itemsets(sets[rows], nodes.support[rows], witness[rows] if form == "maximal" else None)
        )

    head = job.head_of(job.constraints.containing)
    if head is not None:
        root, counts = counted_root(job, head, job.items)
        limits = Limits(job, root.heads, job.searchable, UNLIMITED)
        ClassificationTree(job, form, limits, report).grow(root, counts, job.counting)


def counted_root(job: Job, head: Sets, items: Items) -> tuple[Nodes, Ints]:
    """The node with this head and these items as its tail, and the answer to its batch."""
    root = Nodes.root(packed(head), int(job.counting.supports(head)[0]), job.min_count, items)
    return root, job.counting.count(root.batch) if head.any() else job.counting.item_counts[items]


class ClassificationTree:
    """The search below some roots. EGR_class uses it too, with antecedents as the roots."""

    PRUNINGS = ("technique_1", "technique_2", "technique_3", "covered_subtrees")

    def __init__(
        self, job: Job, form: str, limits: Limits, report: Report, names: tuple[str, ...] = PRUNINGS
    ) -> None:
        self._job, self._form, self._limits, self._report = job, form, limits, report
        self._technique_1, self._technique_2, self._technique_3, self._covered = names

    def grow(self, roots: Nodes, counts: Ints, counter: TreeCounter) -> None:
        if self._form == "frequent":
            self._report(roots, np.zeros(len(roots), np.int32))
        walk(self._job, self._expand(roots, counts, counter), counter, self._visit)

    def _visit(self, nodes: Nodes, counter: TreeCounter) -> list[Nodes]:
        nodes = self._limits.narrow(within_reach(self._job, nodes))
        if self._job.min_count > nodes.floor.min(initial=self._job.min_count):  # top_k raises it.
            nodes = replace(nodes, floor=np.maximum(nodes.floor, self._job.min_count))
        return self._expand(nodes, count_top_down(nodes, self._job.taxonomy, counter), counter)

    def _expand(self, nodes: Nodes, counts: Ints, counter: TreeCounter) -> list[Nodes]:
        # Pruning Technique 2: a g-item that is infrequent under the head leaves the tail.
        settled = nodes.settle(counts, self._job.taxonomy)
        self._job.fired(self._technique_2, settled.dropped)
        if self._form == "frequent":
            return [self._expand_frequent(settled)]

        # A skipped g-item with the head's own support extends every g-itemset of the subtree.
        room = self._limits.room(settled.nodes)
        live = ~(settled.dominated & (room > 0))
        self._job.fired(self._covered, ~live)
        nodes = self._absorb(settled, live & (room >= 0))
        self._put_forward(nodes, settled.counts, live)

        fertile = live & (nodes.depth < self._limits.max_depth)
        children = []
        if self._form == "maximal":
            # A long tail that has just lost g-items is rarely frequent as a whole.
            hopeful = (settled.dropped == 0) | (nodes.tail_size < 5)
            likely = fertile & hopeful & (room >= 0) & (nodes.tail_size > 1)
            rows, whole = self._look_ahead(nodes, np.flatnonzero(likely), counter)
            fertile[rows] = False
            children.append(whole)
        return [*children, self._children(nodes, settled.counts, fertile)]

    def _expand_frequent(self, settled: Settled) -> Nodes:
        """Every child is a result, and nothing needs its skipped g-items."""
        limit = self._limits.max_depth
        children = self._children(settled.nodes, settled.counts, settled.nodes.depth < limit)
        self._report(children, np.zeros(len(children), np.int32))
        return replace(children, start=children.split)[
            (children.tail_size > 0) & (children.depth < limit)
        ]

    def _children(self, nodes: Nodes, counts: Ints, fertile: Mask) -> Nodes:
        children = nodes.all_children(counts, fertile)
        if self._job.min_confidence is not None and self._technique_1 == self.PRUNINGS[0]:
            self._job.counting.table.remember(children.heads, children.support)
        return children

    def _absorb(self, settled: Settled, allowed: Mask) -> Nodes:
        """Pruning Technique 3: as in MaxMiner, tails are sorted by support and the best go free.

        A tail g-item with the head's own support is in every result of the subtree, so it joins the
        head without a branch.
        """
        nodes = settled.nodes
        stop = np.where(allowed, settled.perfect, nodes.stop)
        self._job.fired(self._technique_3, nodes.stop - stop)
        if (stop == nodes.stop).all():
            return nodes
        return replace(
            nodes, heads=nodes.heads_with(np.arange(len(nodes)), stop, nodes.stop), stop=stop
        )

    def _look_ahead(self, nodes: Nodes, rows: Ints, counter: TreeCounter) -> tuple[Ints, Nodes]:
        """Pruning Technique 1: if head and tail together are frequent, they are the only candidate.

        Returns the rows where that holds, and for each the one node that replaces its subtree.
        """
        tried = nodes[rows]
        whole = tried.heads_with(np.arange(len(rows)), tried.split, tried.stop)
        support = counter.count(Batch.of_sets(whole)) if len(rows) else rows
        frequent = support >= tried.floor
        self._job.fired(self._technique_1, frequent)
        taken = replace(tried, heads=whole, support=support, stop=tried.split)[frequent]
        heads = packed(self._job.taxonomy.most_specific(taken.heads))
        return rows[frequent], replace(taken, heads=heads, depth=taken.depth + 1)

    def _put_forward(self, nodes: Nodes, counts: Ints, live: Mask) -> None:
        """Report heads that no tail g-item extends. Online false-positive elimination (§5.4): one
        that a skipped g-item extends has a superset in another subtree."""
        if self._form == "maximal" and not self._limits.bind:
            found = nodes[live & (nodes.tail_size == 0)]
            witness, false = np.zeros(len(found), np.int32), found.split > found.start
            witness[false] = found.items[found.start[false]]
            self._report(found, witness)
            return
        node, position = spread(nodes.start, nodes.stop)
        if self._form == "closed":
            same = counts[position] == nodes.support[node]
            node, position = node[same], position[same]
        if self._limits.bind:
            fit = self._limits.fit(
                nodes.heads_with(node, position, position + 1), nodes.origin[node]
            )
            node, position = node[fit], position[fit]
        witness, ripe = np.zeros(len(nodes), np.int32), live.copy()
        witness[node] = nodes.items[position]
        ripe[node[position >= nodes.split[node]]] = False
        self._report(nodes[ripe], witness[ripe])
