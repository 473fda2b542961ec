"""The default search for maximal, closed or frequent g-itemsets, in a tree of heads and tails."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints, Items, Mask, Sets, spread
from gmine_sql.kernels.threads import in_order
from gmine_sql.kernels.tree import likely_ends
from gmine_sql.model.constraints import UNLIMITED
from gmine_sql.model.patterns import Itemsets
from gmine_sql.model.sets import packed, united
from gmine_sql.search.job import Job
from gmine_sql.search.lengths import Limits, within_reach
from gmine_sql.search.nodes import Nodes, Settled
from gmine_sql.search.top_down import count_top_down
from gmine_sql.search.walk import walk
from gmine_sql.search.whole_baskets import are_whole_baskets, maximal_baskets


class Found(NamedTuple):
    """G-itemsets that the tree puts forward."""

    sets: Sets
    support: Ints
    origin: Ints
    witness: Items
    """A g-item that shows it false, or 0."""

    def only(self, keep: Mask) -> "Found":
        return self if keep.all() else Found._make(field.compress(keep, axis=0) for field in self)


def find_itemsets(job: Job, form: str, add: Callable[[Itemsets], None]) -> None:
    """Find the maximal, closed or frequent g-itemsets that satisfy the job's constraints."""

    def report(found: Found) -> None:
        sets, counts, _, witness = stored(job, form, found)
        in_order(add)(Itemsets(sets, counts, witness if form == "maximal" else None))

    job.will_count(Prunings())
    if are_whole_baskets(job, form):
        maximal_baskets(job, add)
    elif (head := job.head_of(job.constraints.containing)) is not None:
        root, counts = counted_root(job, head, job.items)
        limits = Limits(job, root.heads, job.searchable, UNLIMITED)
        remember = job.min_confidence is not None and job.constraints.max_length > 2
        tree = ClassificationTree(job, form, limits, report, Prunings(), remember)
        tree.grow(root, counts, job.counting)


def stored(job: Job, form: str, found: Found) -> Found:
    """Those that a run stores. Of the maximal form it keeps the false positives too."""
    keep = job.constraints.admits(job.taxonomy, found.sets)
    return found.only(keep & (form == "maximal" or found.witness == 0))


def counted_root(job: Job, head: Sets, items: Items) -> tuple[Nodes, Ints]:
    """The node with this head and these items as its tail, and the answer to its batch."""
    root = Nodes.root(packed(head), int(job.counting.supports(head)[0]), job.min_count, items)
    return root, job.counting.count(root.batch) if head.any() else job.counting.item_counts[items]


class Prunings(NamedTuple):
    """The columns of `runs` that count each of the tree's prunings."""

    look_ahead: str = "look_aheads"
    infrequent: str = "infrequent_items"
    absorbed: str = "absorbed_items"
    covered: str = "covered_subtrees"


@dataclass
class ClassificationTree:
    """The search below some roots. The rule search uses it too, with antecedents as the roots."""

    job: Job
    form: str
    limits: Limits
    report: Callable[[Found], None]
    prunings: Prunings
    remember: bool = False
    """Whether to keep the nodes' counts, for rules to come."""

    def grow(self, roots: Nodes, counts: Ints, counter: TreeCounter) -> None:
        if self.form == "frequent":
            self._report_all(roots)
        walk(self.job, self.expand(roots, counts, counter), counter, self.visit)

    def visit(self, nodes: Nodes, counter: TreeCounter) -> list[Nodes]:
        """Count a batch of nodes, and return their children."""
        nodes = self.limits.narrow(within_reach(self.job, nodes))
        if self.job.min_count > nodes.floor.min(initial=self.job.min_count):  # top_k raises it.
            nodes = replace(nodes, floor=np.maximum(nodes.floor, self.job.min_count))
            nodes = nodes[nodes.support >= nodes.floor]
        return self.expand(nodes, count_top_down(nodes, self.job.taxonomy, counter), counter)

    def expand(self, nodes: Nodes, counts: Ints, counter: TreeCounter) -> list[Nodes]:
        """The same for nodes whose batch has been answered."""
        # A g-item that is infrequent under the head leaves the tail.
        settled = nodes.settle(counts, self.job.taxonomy.padded_closures)
        self.job.fired(self.prunings.infrequent, settled.dropped)
        if self.form == "frequent":
            return [self._expand_frequent(settled)]

        # A skipped g-item with the head's own support extends every g-itemset of the subtree.
        room = self.limits.room(settled.nodes)
        live = ~(settled.dominated & (room > 0))
        self.job.fired(self.prunings.covered, ~live)

        # The g-items with the head's own support join it without a branch.
        fitting = live & (room >= 0)
        settled = settled.absorbing(fitting)
        self.job.fired(self.prunings.absorbed, settled.absorbed - settled.nodes.stop)
        self._put_forward(settled, live)

        nodes, ends = settled.nodes, []
        fertile = live & (nodes.depth < self.limits.max_depth)
        last = np.where(fertile, nodes.stop, nodes.split)
        if self.form == "maximal":
            rows, end = self._look_ahead(settled, np.flatnonzero(fertile & fitting), counter)
            last[rows] = end.stop
            ends.append(end)
        children = self._children(settled, last)
        if (is_final := self.limits.is_final(children)).any():
            self._report_all(children[is_final])
            children = children[~is_final]
        return [*ends, children]

    def _expand_frequent(self, settled: Settled) -> Nodes:
        """Every child is a result, and nothing needs its skipped g-items."""
        nodes, limit = settled.nodes, self.limits.max_depth
        children = self._children(settled, np.where(nodes.depth < limit, nodes.stop, nodes.split))
        self._report_all(children)
        fertile = (children.tail_size > 0) & (children.depth < limit)
        return replace(children, start=children.split)[fertile]

    def _children(self, settled: Settled, last: Ints) -> Nodes:
        children = settled.children(last)
        if self.remember:
            self.job.counting.table.remember(children.heads, children.support)
        return children

    def _look_ahead(self, settled: Settled, rows: Ints, counter: TreeCounter) -> tuple[Ints, Nodes]:
        """If a head is frequent with the whole end of its tail, that is the only candidate
        of the children from there on.

        Returns the rows where some end is, and for each the one node that replaces those children.
        """
        nodes = settled.nodes
        rows, first = likely_ends(
            rows,
            nodes.support,
            nodes.floor,
            nodes.split,
            nodes.stop,
            settled.counts,
            settled.dropped,
        )
        whole = nodes.heads_with(rows, first, settled.absorbed[rows])
        support = counter.count(Batch.of_packed(whole)) if len(rows) else rows
        frequent = np.flatnonzero(support >= nodes.floor[rows])
        longest = frequent[np.diff(rows[frequent], append=-1) != 0]
        self.job.fired(self.prunings.look_ahead, len(longest))
        rows, first = rows[longest], first[longest]
        heads = self.job.taxonomy.most_specific(whole.take(longest, axis=0))
        return rows, nodes.below(rows, heads, support[longest], first, first)

    def _put_forward(self, settled: Settled, live: Mask) -> None:
        """Report heads that no tail g-item extends. One that a skipped g-item extends is a false
        positive: it has a superset in another subtree."""
        nodes = settled.nodes
        if self.form == "maximal" and not self.limits.bind:
            rows = np.flatnonzero(live & (nodes.stop == nodes.split))
            first = nodes.start[rows]
            witness = np.append(nodes.items, np.int32(0))[first] * (first < nodes.split[rows])
        else:
            rows, witness = self._extended_within_form(settled, live)
        heads = self.job.taxonomy.most_specific(settled.full_heads(rows))
        self.report(Found(heads, nodes.support[rows], nodes.origin[rows], witness))

    def _extended_within_form(self, settled: Settled, live: Mask) -> tuple[Ints, Items]:
        """The same where an extension must keep the count, for closed sets, or the limits."""
        nodes = settled.nodes
        if self.form == "maximal":  # Where a tail g-item surely fits, no need to try them all.
            free = self.limits.room(nodes) + nodes.tail_size - (settled.absorbed - nodes.stop)
            live = live & ((free < 1) | (nodes.tail_size == 0))
        node, position = spread(nodes.start, np.where(live, nodes.stop, nodes.start))
        if self.form == "closed":
            same = settled.counts[position] == nodes.support[node]
            node, position = node[same], position[same]
        if self.limits.bind:
            larger = united(settled.full_heads(node), nodes.items[position, None])
            fit = self.limits.fit(larger, nodes.origin[node])
            node, position = node[fit], position[fit]
        witness, ripe = np.zeros(len(nodes), np.int32), live.copy()
        witness[node] = nodes.items[position]
        ripe[node[position >= nodes.split[node]]] = False
        return np.flatnonzero(ripe), witness[ripe]

    def _report_all(self, nodes: Nodes) -> None:
        heads = self.job.taxonomy.most_specific(nodes.heads)
        self.report(Found(heads, nodes.support, nodes.origin, np.zeros(len(nodes), np.int32)))
