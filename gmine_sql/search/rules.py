"""The default search for essential or strong g-rules.

A rule is a pair of g-itemsets A ⊂ U: its antecedent, and its two sides united. The tree splits on
the antecedent first. Once A is fixed, a rule is strong when U reaches a raised threshold, so the
rest of the tree is the search for g-itemsets above A.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Sets, spread
from gmine_sql.kernels.threads import in_order
from gmine_sql.kernels.tree import reaching
from gmine_sql.model.constraints import UNLIMITED, contain_all
from gmine_sql.model.generalizations import Generalizations
from gmine_sql.model.patterns import Rules
from gmine_sql.model.sets import lengths, packed, united
from gmine_sql.model.thresholds import least_counts
from gmine_sql.search.classification import ClassificationTree, Found, Prunings, counted_root
from gmine_sql.search.job import Job
from gmine_sql.search.lengths import Limits, within_reach
from gmine_sql.search.nodes import Nodes, Settled
from gmine_sql.search.top_down import count_top_down
from gmine_sql.search.walk import walk

PRUNINGS = Prunings("rule_shortcuts", "weak_consequents", "rule_shortcuts", "implied_branches")
"""What the prunings of the search for g-itemsets are called above an antecedent."""


def find_rules(job: Job, confidence: float, form: str, add: Callable[[Rules], None]) -> None:
    """Find the essential or strong g-rules that satisfy the job's constraints."""
    job.will_count([*PRUNINGS, "infrequent_items"])  # The walk counts those, as it screens tails.
    constraints = job.constraints
    head = job.head_of(constraints.antecedent)
    required = job.head_of(constraints.antecedent | constraints.containing)
    if head is None or required is None:
        return
    # Without a taxonomy, a rule can imply another only if it has several g-items to predict.
    predicts_one = constraints.max_consequent == 1 or (
        job.taxonomy.is_flat and constraints.max_length <= 2
    )
    essential = form == "essential" and not (predicts_one and job.taxonomy.is_flat)
    tree = RuleTree(job, confidence, essential, predicts_one and not essential, in_order(add))
    root, counts = counted_root(job, head, tree.companions(required))
    first = tree.expand(root, counts, tree.antecedents(root), job.counting)
    # Simpler antecedents need all baskets, so each batch after a handover would take a pass too.
    walk(job, first, job.counting, tree.visit, hands_over=not essential)


class Antecedents(NamedTuple):
    sets: Sets
    counts: Ints
    steps: Floats
    """For each member, the count of the antecedent one step smaller, or ∞ if that is none."""
    simpler: Floats
    """The least of those steps that can be taken in any rule."""

    def take(self, rows: Ints) -> "Antecedents":
        return Antecedents._make(field.take(rows, axis=0) for field in self)


class RuleTree:
    """Its nodes' heads are the antecedents."""

    def __init__(
        self,
        job: Job,
        confidence: float,
        essential: bool,
        one_step: bool,
        add: Callable[[Rules], None],
    ) -> None:
        """With `one_step`, the rules are all the confident g-items of each antecedent."""
        self._one_step = one_step
        self._job, self._confidence, self._essential, self._add = job, confidence, essential, add
        constraints = job.constraints
        self._drop = Generalizations.for_all_parents(job.taxonomy, job.searched.parents)
        self._predictable = constraints.consequent & job.searchable
        self._narrowed = bool((job.searchable & ~self._predictable).any())
        # An antecedent's g-item can be dropped from any rule only if it may move to the consequent.
        self._movable = self._predictable & essential & (constraints.max_consequent == UNLIMITED)

    def companions(self, required: Sets) -> Items:
        """The g-items that are frequent together with what the constraints ask of every rule."""
        job, heads = self._job, required
        if self._narrowed:
            tops = job.taxonomy.most_general(self._predictable)
            heads = united(np.repeat(required, len(tops), axis=0), tops[:, None])
        elif not required.any():
            return job.items
        zeros = np.zeros(len(heads), np.int64)
        counts = job.counting.count(Batch(packed(heads), zeros, zeros + len(job.items), job.items))
        return job.items[(counts.reshape(len(heads), len(job.items)) >= job.min_count).any(axis=0)]

    def visit(self, nodes: Nodes, counter: TreeCounter) -> list[Nodes]:
        """Leave out antecedents whose every rule a simpler one implies."""
        nodes = within_reach(self._job, nodes)
        antecedents = self.antecedents(nodes)
        simpler = antecedents.simpler
        implied = (simpler == nodes.support) | (self._job.min_count / simpler >= self._confidence)
        self._job.fired("implied_branches", implied)
        nodes, antecedents = nodes[~implied], antecedents.take(np.flatnonzero(~implied))
        counts = count_top_down(nodes, self._job.taxonomy, counter)
        return self.expand(nodes, counts, antecedents, counter)

    def antecedents(self, nodes: Nodes) -> Antecedents:
        sets = self._job.taxonomy.most_specific(nodes.heads)
        steps = self._steps(sets)
        return Antecedents(sets, nodes.support, steps, _least(steps, self._movable[sets]))

    def _steps(self, antecedents: Sets) -> Floats:
        job, counts = self._job, np.full(antecedents.shape, np.inf)
        if self._essential:
            rows, columns, swaps, smaller = job.counting.swapped(antecedents, self._drop)
            counts[rows, columns] = smaller
            is_root = np.diff(job.searched.parents.starts) == 0
            counts[is_root[antecedents[:, 0]] & ~antecedents[:, 1:2].any(axis=1)] = np.inf
            if (required := job.constraints.antecedent).any():
                sets = self._drop.apply(antecedents, rows, columns, swaps)
                barred = ~contain_all(job.taxonomy, sets, required)
                counts[rows[barred], columns[barred]] = np.inf
        return counts

    def expand(
        self, nodes: Nodes, counts: Ints, antecedents: Antecedents, counter: TreeCounter
    ) -> list[Nodes]:
        job = self._job
        settled = nodes.settle(counts, job.taxonomy.padded_closures)
        nodes = settled.nodes
        live, valid = self._can_satisfy(nodes), job.constraints.allows(antecedents.sets)
        if self._one_step:
            self._report_confident(settled, live & valid, antecedents)
        else:
            self._find_consequents(settled, live & valid, antecedents, counter)

        # A shortcut: where even the rarest frequent superset makes a strong rule, or the pivot
        # leaves the count unchanged, the antecedent's own rules imply those of the larger ones.
        if job.taxonomy.is_flat:  # A child must leave room for a consequent.
            live &= nodes.lengths() + 2 <= job.constraints.max_length
        last = np.where(live, nodes.stop, nodes.split)
        if not self._essential:
            return [self._remembered(settled.children(last))]
        parent, pivot = spread(nodes.split, last)
        all_strong = job.min_count / nodes.support >= self._confidence
        needless = all_strong[parent] | (pivot >= settled.perfect[parent])
        needless &= valid[parent] & self._movable[nodes.items[pivot]]
        job.fired("rule_shortcuts", needless)
        return [self._remembered(settled.children(last))[~needless]]

    def _remembered(self, nodes: Nodes) -> Nodes:
        """Antecedents' counts are needed again, for their simpler steps and for the measures."""
        self._job.counting.table.remember(nodes.heads, nodes.support)
        return nodes

    def _report_confident(self, settled: Settled, wanted: Mask, antecedents: Antecedents) -> None:
        job, nodes = self._job, settled.nodes
        floor = np.where(wanted, least_counts(self._confidence, nodes.support), nodes.support + 1)
        rows, places = reaching(floor, nodes.start, nodes.stop, settled.counts)
        left, right = antecedents.sets.take(rows, axis=0), nodes.items[places, None]
        rules = Rules(left, right, settled.counts[places], nodes.support[rows])
        constraints, keep = job.constraints, self._predictable[right[:, 0]]
        if constraints.containing.any() or constraints.max_length <= left.shape[1]:
            keep &= constraints.admits(
                job.taxonomy, job.taxonomy.most_specific(united(left, right))
            )
        self._add(rules if keep.all() else Rules._make(field[keep] for field in rules))

    def _can_satisfy(self, nodes: Nodes) -> Mask:
        """Which subtrees still have within reach what `containing` and `consequent` ask for."""
        live = np.ones(len(nodes), np.bool_)
        if self._narrowed:
            live &= _has_item(nodes, self._predictable)
        for item in np.flatnonzero(self._job.constraints.containing):
            only = np.arange(self._job.taxonomy.size) == item
            reached = _has_item(nodes, self._job.taxonomy.at_or_below(only))
            live &= reached | contain_all(self._job.taxonomy, nodes.heads, only)
        return live

    def _find_consequents(
        self, settled: Settled, wanted: Mask, antecedents: Antecedents, counter: TreeCounter
    ) -> None:
        job, nodes = self._job, settled.nodes
        floor = np.maximum(least_counts(self._confidence, nodes.support), job.min_count)
        counts = (
            settled.counts * self._predictable[nodes.items] if self._narrowed else settled.counts
        )

        # Skip an antecedent if no g-item is confident alone, or if whatever is confident here is
        # confident for a simpler antecedent too.
        confident = np.zeros(len(nodes), np.bool_)
        filled = np.flatnonzero(nodes.stop > nodes.start)
        confident[filled] = np.maximum.reduceat(counts, nodes.start[filled]) >= floor[filled]
        simpler = antecedents.simpler
        implied = floor / simpler >= self._confidence
        job.fired("weak_consequents", wanted & ~confident)
        job.fired("implied_branches", wanted & confident & implied)

        roots = replace(
            nodes,
            floor=floor,
            split=nodes.start,
            depth=0 * nodes.depth,
            origin=np.arange(len(nodes)),
        )[wanted & confident & ~implied]

        def report(found: Found) -> None:
            needless = found.support / simpler[found.origin] >= self._confidence
            job.fired("implied_branches", needless & (found.witness == 0))
            found = found.only(~needless & (found.witness == 0))
            self._report(found, antecedents.take(found.origin))

        if len(roots):
            limits = Limits(job, nodes.heads, self._predictable, job.constraints.max_consequent)
            form = "maximal" if self._essential else "frequent"
            tree = ClassificationTree(job, form, limits, report, PRUNINGS)
            counts = counts[spread(roots.start, roots.stop)[1]]
            tree.grow(roots, counts, _OnThisThread(counter) if counter.concurrent else counter)

    def _report(self, found: Found, given: Antecedents) -> None:
        taxonomy, constraints = self._job.taxonomy, self._job.constraints
        whole, antecedents = found.sets, given.sets
        consequents = packed(whole * ~taxonomy.contains(antecedents, whole))
        size = lengths(consequents)
        keep = (
            (size > 0) & (size <= constraints.max_consequent) & constraints.admits(taxonomy, whole)
        )

        # A dropped g-item moves to the consequent, unless that already contains it.
        may_move = self._predictable[antecedents] & (size < constraints.max_consequent)[:, None]
        droppable = may_move | taxonomy.contains(consequents, antecedents)
        implied = found.support / _least(given.steps, droppable) >= self._confidence
        self._job.fired("implied_branches", keep & implied)
        rules = antecedents, consequents, found.support, given.counts
        self._add(Rules._make(field.compress(keep & ~implied, axis=0) for field in rules))


class _OnThisThread:
    """The same counter, for a walk that has to stay on its thread since the others are busy."""

    concurrent = False

    def __init__(self, counter: TreeCounter) -> None:
        self.capacity, self.hand_over = counter.capacity, counter.hand_over
        self.count = counter.count

    def screen(self, batch: Batch, floor: Ints) -> None:
        """Nothing is ruled out in bulk here, since only one thread may add to the known pairs."""


def _least(steps: Floats, permitted: Mask) -> Floats:
    least = np.full(len(steps), np.inf)
    for counts in np.where(permitted, steps, np.inf).T:
        np.minimum(least, counts, out=least)
    return least


def _has_item(nodes: Nodes, chosen: Mask) -> Mask:
    seen = np.append(0, np.cumsum(chosen[nodes.items]))
    return np.asarray(seen[nodes.stop] > seen[nodes.start])
