"""The default search for maximal, closed or frequent g-itemsets, in a tree of heads and tails.

A node has a *head*, a *tail* of g-items that may still join it, and the g-items that were *skipped*
on the way. Each child takes one g-item of the tail, and skips those before it. With the baskets of
`example.py` and a `min_count` of 2, the tree is:

    {}, tail: skim 2, whole 2, bread 3, jam 3, milk 4
    ├─ {skim}              Both of its baskets hold bread, which is absorbed without a branch.
    ├─ {whole}             No g-item is frequent with it, so its tail is empty.
    └─ {bread, jam, milk}  A look-ahead found this end of the tail frequent, so one node replaces
                           the children {bread}, {jam} and {milk}.

A head with an empty tail is a candidate. It is maximal unless a skipped g-item is frequent with it,
which makes it a *false positive*. Here all three are maximal:

>>> from gmine_sql.search.example import SHOP
>>> find_itemsets(SHOP.job(min_count=2), "maximal", SHOP.print_itemsets)
bread jam milk: 2
bread skim: 2
whole: 2

`ClassificationTree.visit` and `expand` take a batch of nodes through the seven steps.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints, Items, Mask, Sets, spread
from gmine_sql.kernels.tree import likely_ends
from gmine_sql.model.constraints import UNLIMITED
from gmine_sql.model.patterns import Itemsets
from gmine_sql.model.sets import packed, united
from gmine_sql.search.job import Job, Pruned
from gmine_sql.search.lengths import Limits, within_reach
from gmine_sql.search.nodes import Nodes, Settled
from gmine_sql.search.top_down import count_top_down
from gmine_sql.search.walk import Outcomes, walk
from gmine_sql.search.whole_baskets import are_whole_baskets, maximal_baskets


class Found(NamedTuple):
    """G-itemsets that the tree finds, false positives included."""

    sets: Sets
    support: Ints
    origin: Ints
    """Which root it was found under."""
    witness: Items
    """For a false positive, a skipped g-item that extends it. Otherwise 0."""

    def only(self, keep: Mask) -> "Found":
        return self if keep.all() else Found._make(field.compress(keep, axis=0) for field in self)


def find_itemsets(job: Job, form: str, add: Callable[[Itemsets], None]) -> None:
    """Find the maximal, closed or frequent g-itemsets that satisfy the job's constraints."""
    job.will_count(Prunings())
    if are_whole_baskets(job, form):
        maximal_baskets(job, add)
    elif (head := job.head_of(job.constraints.containing)) is not None:
        root, counts = counted_root(job, head, job.items)
        limits = Limits(job, root.heads, job.searchable, UNLIMITED)
        remember = job.min_confidence is not None and job.constraints.max_length > 2
        tree = ClassificationTree(job, form, limits, Prunings(), remember)
        for found in job.patterns_of(tree.search(root, counts, job.counter)):
            sets, supports, _, witness = stored(job, form, found)
            add(Itemsets(sets, supports, witness if form == "maximal" else None))


def stored(job: Job, form: str, found: Found) -> Found:
    """Those that a run stores. Of the maximal form it keeps the false positives too."""
    keep = job.constraints.admits(job.taxonomy, found.sets)
    return found.only(keep & (form == "maximal" or found.witness == 0))


def counted_root(job: Job, head: Sets, items: Items) -> tuple[Nodes, Ints]:
    """The node with this head and these items as its tail, and the answer to its batch."""
    root = Nodes.root(packed(head), int(job.counter.supports(head)[0]), job.min_count, items)
    return root, job.counter.count(root.batch) if head.any() else job.counter.item_counts[items]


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
    prunings: Prunings
    remember: bool = False
    """Whether to keep the nodes' counts, for rules to come."""

    def search(
        self, roots: Nodes, counts: Ints, counter: TreeCounter, within_visit: bool = False
    ) -> Iterator[Found | Pruned]:
        """All that is found below some roots, given the answer to their batch."""
        if self.form == "frequent":
            yield self._heads_of(roots)
        first = self.expand(roots, counts, counter)
        yield from walk(self.job, first, counter, self.visit, within_visit=within_visit)

    def visit(self, nodes: Nodes, counter: TreeCounter) -> Outcomes[Found]:
        """Take a batch of nodes through all steps."""
        nodes = self.limits.narrow(within_reach(self.job, nodes))
        min_count = self.job.min_count
        if min_count > nodes.threshold.min(initial=min_count):  # The search for top_k raised it.
            nodes = replace(nodes, threshold=np.maximum(nodes.threshold, min_count))
            nodes = nodes[nodes.support >= nodes.threshold]

        # Step 1, count: each head with each of its node's g-items.
        counts = count_top_down(nodes, self.job.taxonomy, counter)
        return self.expand(nodes, counts, counter)

    def expand(self, nodes: Nodes, counts: Ints, counter: TreeCounter) -> Outcomes[Found]:
        """The steps after the first, for nodes whose batch has been answered."""
        # Step 2, trim: g-items that are infrequent with the head leave (`kernels.tree.settle`).
        settled = nodes.settle(counts, self.job.taxonomy.padded_closures)
        yield Pruned.of(self.prunings.infrequent, settled.dropped)
        if self.form == "frequent":
            yield from self._expand_frequent(settled)
            return

        # Step 3, drop covered subtrees. A skipped g-item that all of the head's baskets hold
        # extends every g-itemset of the subtree, so none of them is maximal or closed.
        spare_length = self.limits.spare_length(settled.nodes)
        live = ~(settled.dominated & (spare_length > 0))
        yield Pruned.of(self.prunings.covered, ~live)

        # Step 4, absorb: tail g-items that all of the head's baskets hold join it without a branch.
        fitting = live & (spare_length >= 0)
        settled = settled.absorbing(fitting)
        yield Pruned.of(self.prunings.absorbed, settled.absorbed - settled.nodes.stop)

        # Step 5, report the heads that their tails do not extend.
        yield self._candidates(settled, live)

        # Step 6, look ahead (`kernels.tree.likely_ends`).
        nodes = settled.nodes
        can_branch = live & (nodes.depth < self.limits.max_depth)
        last = np.where(can_branch, nodes.stop, nodes.split)
        if self.form == "maximal":
            rows, ends = self._look_ahead(settled, np.flatnonzero(can_branch & fitting), counter)
            last[rows] = ends.stop
            yield Pruned(self.prunings.look_ahead, len(rows))
            yield ends

        # Step 7, branch: a child for each g-item that is left in a tail (`kernels.tree.branch`).
        children = self._children(settled, last)
        if (is_final := self.limits.is_final(children)).any():
            yield self._heads_of(children[is_final])
            children = children[~is_final]
        yield children

    def _expand_frequent(self, settled: Settled) -> Outcomes[Found]:
        """Every child's head is a result. It needs no check, so the skipped g-items are let go."""
        nodes, limit = settled.nodes, self.limits.max_depth
        children = self._children(settled, np.where(nodes.depth < limit, nodes.stop, nodes.split))
        yield self._heads_of(children)
        can_branch = (children.tail_size > 0) & (children.depth < limit)
        yield replace(children, start=children.split)[can_branch]

    def _children(self, settled: Settled, last: Ints) -> Nodes:
        children = settled.children(last)
        if self.remember:
            self.job.counter.remember(children.heads, children.support)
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
            nodes.threshold,
            nodes.split,
            nodes.stop,
            settled.counts,
            settled.dropped,
        )
        whole = nodes.heads_with(rows, first, settled.absorbed[rows])
        support = counter.count(Batch.of_packed(whole)) if len(rows) else rows
        frequent = np.flatnonzero(support >= nodes.threshold[rows])
        longest = frequent[np.diff(rows[frequent], append=-1) != 0]
        rows, first = rows[longest], first[longest]
        heads = self.job.taxonomy.most_specific(whole.take(longest, axis=0))
        return rows, nodes.below(rows, heads, support[longest], first, first)

    def _candidates(self, settled: Settled, live: Mask) -> Found:
        """The heads that no tail g-item extends. One that a skipped g-item extends is a false
        positive: it has a superset in another subtree."""
        nodes = settled.nodes
        if self.form == "maximal" and not self.limits.bind:
            rows = np.flatnonzero(live & (nodes.stop == nodes.split))
            first = nodes.start[rows]
            witness = np.append(nodes.items, np.int32(0))[first] * (first < nodes.split[rows])
        else:
            rows, witness = self._extended_within_form(settled, live)
        heads = self.job.taxonomy.most_specific(settled.full_heads(rows))
        return Found(heads, nodes.support[rows], nodes.origin[rows], witness)

    def _extended_within_form(self, settled: Settled, live: Mask) -> tuple[Ints, Items]:
        """The rows of the candidates, and their witnesses, where not every frequent g-item counts.

        A g-item extends a closed g-itemset only if it leaves the count as it is, and extends any
        g-itemset only if the result is within the limits on length.
        """
        nodes = settled.nodes
        if self.form == "maximal":  # Where a tail g-item surely fits, no need to try them all.
            free = (
                self.limits.spare_length(nodes) + nodes.tail_size - (settled.absorbed - nodes.stop)
            )
            live = live & ((free < 1) | (nodes.tail_size == 0))
        node, position = spread(nodes.start, np.where(live, nodes.stop, nodes.start))
        if self.form == "closed":
            same = settled.counts[position] == nodes.support[node]
            node, position = node[same], position[same]
        if self.limits.bind:
            larger = united(settled.full_heads(node), nodes.items[position, None])
            fit = self.limits.fit(larger, nodes.origin[node])
            node, position = node[fit], position[fit]
        witness, is_candidate = np.zeros(len(nodes), np.int32), live.copy()
        witness[node] = nodes.items[position]
        is_candidate[node[position >= nodes.split[node]]] = False
        return np.flatnonzero(is_candidate), witness[is_candidate]

    def _heads_of(self, nodes: Nodes) -> Found:
        heads = self.job.taxonomy.most_specific(nodes.heads)
        return Found(heads, nodes.support, nodes.origin, np.zeros(len(nodes), np.int32))
