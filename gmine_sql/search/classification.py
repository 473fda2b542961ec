"""MFGI_class (§5): the classification tree of g-itemsets, for maximal, closed or frequent ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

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
        remember = job.min_confidence is not None
        tree = ClassificationTree(job, form, limits, report, Prunings(), remember)
        tree.grow(root, counts, job.counting)


def counted_root(job: Job, head: Sets, items: Items) -> tuple[Nodes, Ints]:
    """The node with this head and these items as its tail, and the answer to its batch."""
    root = Nodes.root(packed(head), int(job.counting.supports(head)[0]), job.min_count, items)
    return root, job.counting.count(root.batch) if head.any() else job.counting.item_counts[items]


class Prunings(NamedTuple):
    """The columns of `runs` that count each of the tree's prunings."""

    technique_1: str = "technique_1"
    technique_2: str = "technique_2"
    technique_3: str = "technique_3"
    covered: str = "covered_subtrees"


@dataclass
class ClassificationTree:
    """The search below some roots. EGR_class uses it too, with antecedents as the roots."""

    job: Job
    form: str
    limits: Limits
    report: Report
    prunings: Prunings
    remember: bool = False
    """Whether to keep the nodes' counts, for rules to come."""

    def grow(self, roots: Nodes, counts: Ints, counter: TreeCounter) -> None:
        if self.form == "frequent":
            self.report(roots, np.zeros(len(roots), np.int32))
        walk(self.job, self._expand(roots, counts, counter), counter, self._visit)

    def _visit(self, nodes: Nodes, counter: TreeCounter) -> list[Nodes]:
        nodes = self.limits.narrow(within_reach(self.job, nodes))
        if self.job.min_count > nodes.floor.min(initial=self.job.min_count):  # top_k raises it.
            nodes = replace(nodes, floor=np.maximum(nodes.floor, self.job.min_count))
        return self._expand(nodes, count_top_down(nodes, self.job.taxonomy, counter), counter)

    def _expand(self, nodes: Nodes, counts: Ints, counter: TreeCounter) -> list[Nodes]:
        # Pruning Technique 2: a g-item that is infrequent under the head leaves the tail.
        settled = nodes.settle(counts, self.job.taxonomy)
        self.job.fired(self.prunings.technique_2, settled.dropped)
        if self.form == "frequent":
            return [self._expand_frequent(settled)]

        # A skipped g-item with the head's own support extends every g-itemset of the subtree.
        room = self.limits.room(settled.nodes)
        live = ~(settled.dominated & (room > 0))
        self.job.fired(self.prunings.covered, ~live)
        nodes = self._absorb(settled, live & (room >= 0))
        self._put_forward(nodes, settled.counts, live)

        fertile = live & (nodes.depth < self.limits.max_depth)
        children = []
        if self.form == "maximal":
            # A long tail that has just lost g-items is rarely frequent as a whole.
            hopeful = (settled.dropped == 0) | (nodes.tail_size < 5)
            likely = fertile & hopeful & (room >= 0) & (nodes.tail_size > 1)
            rows, whole = self._look_ahead(nodes, np.flatnonzero(likely), counter)
            fertile[rows] = False
            children.append(whole)
        return [*children, self._children(nodes, settled.counts, fertile)]

    def _expand_frequent(self, settled: Settled) -> Nodes:
        """Every child is a result, and nothing needs its skipped g-items."""
        limit = self.limits.max_depth
        children = self._children(settled.nodes, settled.counts, settled.nodes.depth < limit)
        self.report(children, np.zeros(len(children), np.int32))
        fertile = (children.tail_size > 0) & (children.depth < limit)
        return replace(children, start=children.split)[fertile]

    def _children(self, nodes: Nodes, counts: Ints, fertile: Mask) -> Nodes:
        children = nodes.all_children(counts, fertile)
        if self.remember:
            self.job.counting.table.remember(children.heads, children.support)
        return children

    def _absorb(self, settled: Settled, allowed: Mask) -> Nodes:
        """Pruning Technique 3: as in MaxMiner, tails are sorted by support and the best go free.

        A tail g-item with the head's own support is in every result of the subtree, so it joins the
        head without a branch.
        """
        nodes = settled.nodes
        stop = np.where(allowed, settled.perfect, nodes.stop)
        self.job.fired(self.prunings.technique_3, nodes.stop - stop)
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
        self.job.fired(self.prunings.technique_1, frequent)
        taken = replace(tried, heads=whole, support=support, stop=tried.split)[frequent]
        heads = packed(self.job.taxonomy.most_specific(taken.heads))
        return rows[frequent], replace(taken, heads=heads, depth=taken.depth + 1)

    def _put_forward(self, nodes: Nodes, counts: Ints, live: Mask) -> None:
        """Report heads that no tail g-item extends. Online false-positive elimination (§5.4): one
        that a skipped g-item extends has a superset in another subtree."""
        if self.form == "maximal" and not self.limits.bind:
            found = nodes[live & (nodes.tail_size == 0)]
            witness, false = np.zeros(len(found), np.int32), found.split > found.start
            witness[false] = found.items[found.start[false]]
            self.report(found, witness)
            return
        node, position = spread(nodes.start, nodes.stop)
        if self.form == "closed":
            same = counts[position] == nodes.support[node]
            node, position = node[same], position[same]
        if self.limits.bind:
            fit = self.limits.fit(
                nodes.heads_with(node, position, position + 1), nodes.origin[node]
            )
            node, position = node[fit], position[fit]
        witness, ripe = np.zeros(len(nodes), np.int32), live.copy()
        witness[node] = nodes.items[position]
        ripe[node[position >= nodes.split[node]]] = False
        self.report(nodes[ripe], witness[ripe])
