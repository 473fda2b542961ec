"""The default search for essential or strong g-rules.

A rule is a pair of g-itemsets A ⊂ U: its antecedent, and its two sides united. The tree splits on
the antecedent first. Once A is fixed, a rule is strong when U reaches a raised threshold, so the
rest of the tree is the search of `classification.py`, with A as its root.

Take the baskets of `example.py`, a `min_count` of 2 and a confidence of 0.6. `RuleTree` finds the
rules of the antecedent {bread} in these steps:

1. It is kept, since no simpler antecedent implies all of its rules.
2. It is counted with each g-item. Of its 3 baskets, 3 hold milk, 2 skim, 2 jam and 1 whole.
3. Its threshold is 2, the least count that is 0.6 of 3.
4. The maximal g-itemsets above it at that threshold are {bread, skim} and {bread, jam, milk}.
5. Each, less the antecedent, is a consequent. That gives bread -> skim and bread -> jam milk.
6. Larger antecedents come next. Here {bread, jam} is left out: 2 of 3 baskets are enough, so all
   frequent rules of {bread} are strong, and they imply those of any larger antecedent.

>>> from gmine_sql.search.example import SHOP
>>> find_rules(SHOP.job(min_count=2), 0.6, "essential", SHOP.print_rules)
skim -> bread: 2 of 2
jam -> bread milk: 2 of 3
bread -> jam milk: 2 of 3
bread -> skim: 2 of 3
milk -> bread: 3 of 4
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Sets, spread
from gmine_sql.kernels.tree import reaching
from gmine_sql.model.constraints import UNLIMITED, contain_all
from gmine_sql.model.generalizations import Generalizations
from gmine_sql.model.patterns import Rules
from gmine_sql.model.sets import lengths, packed, united
from gmine_sql.model.thresholds import least_counts
from gmine_sql.search.classification import ClassificationTree, Found, Prunings, counted_root
from gmine_sql.search.job import Job, Pruned
from gmine_sql.search.lengths import Limits, within_reach
from gmine_sql.search.nodes import Nodes, Settled
from gmine_sql.search.top_down import count_top_down
from gmine_sql.search.walk import Outcomes, walk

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
    tree = RuleTree(job, confidence, essential, one_step=predicts_one and not essential)
    root, counts = counted_root(job, head, tree.companions(required))
    first = tree.expand(root, counts, tree.antecedents(root, job.counter), job.counter)
    # Simpler antecedents need all baskets, so each batch after a handover would take a pass too.
    found = walk(job, first, job.counter, tree.visit, hands_over=not essential)
    for rules in job.patterns_of(found):
        add(rules)


class Antecedents(NamedTuple):
    """The heads of some nodes, with the counts of their next simpler antecedents.

    An antecedent gets one step simpler when a member gives way to its parents, if it has any.
    """

    sets: Sets
    counts: Ints
    steps: Floats
    """For each member, the antecedent's count after that step, or ∞ if the step is not allowed."""
    simpler: Floats
    """The least of those steps that can be taken in any rule."""

    def take(self, rows: Ints) -> "Antecedents":
        return Antecedents._make(field.take(rows, axis=0) for field in self)


class RuleTree:
    """The tree whose nodes' heads are the antecedents."""

    def __init__(self, job: Job, confidence: float, essential: bool, one_step: bool) -> None:
        """With `one_step`, each confident g-item is a rule, and no consequents are searched."""
        self._job, self._confidence = job, confidence
        self._essential, self._one_step = essential, one_step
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
        counts = job.counter.count(Batch(packed(heads), zeros, zeros + len(job.items), job.items))
        return job.items[(counts.reshape(len(heads), len(job.items)) >= job.min_count).any(axis=0)]

    def visit(self, nodes: Nodes, counter: TreeCounter) -> Outcomes[Rules]:
        """Take a batch of antecedents through all steps."""
        nodes = within_reach(self._job, nodes)

        # Step 1, drop implied antecedents. If a simpler antecedent has the same baskets, or makes
        # every frequent rule strong, then its rules imply all those of this subtree.
        antecedents = self.antecedents(nodes, counter)
        simpler = antecedents.simpler
        implied = (simpler == nodes.support) | (self._job.min_count / simpler >= self._confidence)
        yield Pruned.of("implied_branches", implied)
        nodes, antecedents = nodes[~implied], antecedents.take(np.flatnonzero(~implied))

        # Step 2, count each antecedent with each of its node's g-items.
        counts = count_top_down(nodes, self._job.taxonomy, counter)
        yield from self.expand(nodes, counts, antecedents, counter)

    def antecedents(self, nodes: Nodes, counter: TreeCounter) -> Antecedents:
        """The nodes' heads as antecedents."""
        sets = self._job.taxonomy.most_specific(nodes.heads)
        steps = self._steps(sets, counter)
        return Antecedents(sets, nodes.support, steps, _least(steps, self._movable[sets]))

    def _steps(self, antecedents: Sets, counter: TreeCounter) -> Floats:
        job, counts = self._job, np.full(antecedents.shape, np.inf)
        if self._essential:
            rows, columns, swaps, smaller = counter.generalized(antecedents, self._drop)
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
    ) -> Outcomes[Rules]:
        """The steps after the second, for nodes whose batch has been answered."""
        job = self._job
        settled = nodes.settle(counts, job.taxonomy.padded_closures)
        nodes = settled.nodes
        live, valid = self._can_satisfy(nodes), job.constraints.allows(antecedents.sets)
        if self._one_step:
            yield self._confident_items(settled, live & valid, antecedents)
        else:
            yield from self._find_consequents(settled, live & valid, antecedents, counter)

        # Step 6, branch to the larger antecedents (`kernels.tree.branch`).
        if job.taxonomy.is_flat:  # A child must be short enough to have a consequent.
            live &= nodes.lengths() + 2 <= job.constraints.max_length
        last = np.where(live, nodes.stop, nodes.split)
        if not self._essential:
            yield self._remembered(settled.children(last))
            return

        # A shortcut: where even the rarest frequent superset makes a strong rule, or the pivot
        # leaves the count unchanged, the antecedent's own rules imply those of the larger ones.
        parent, pivot = spread(nodes.split, last)
        all_strong = job.min_count / nodes.support >= self._confidence
        needless = all_strong[parent] | (pivot >= settled.perfect[parent])
        needless &= valid[parent] & self._movable[nodes.items[pivot]]
        yield Pruned.of("rule_shortcuts", needless)
        yield self._remembered(settled.children(last))[~needless]

    def _remembered(self, nodes: Nodes) -> Nodes:
        """Antecedents' counts are needed again, for their simpler steps and for the measures."""
        self._job.counter.remember(nodes.heads, nodes.support)
        return nodes

    def _confident_items(self, settled: Settled, wanted: Mask, antecedents: Antecedents) -> Rules:
        """In place of steps 3 to 5, read the rules from the counts (`kernels.tree.reaching`)."""
        job, nodes = self._job, settled.nodes
        threshold = np.where(
            wanted, least_counts(self._confidence, nodes.support), nodes.support + 1
        )
        rows, places = reaching(threshold, nodes.start, nodes.stop, settled.counts)
        left, right = antecedents.sets.take(rows, axis=0), nodes.items[places, None]
        rules = Rules(left, right, settled.counts[places], nodes.support[rows])
        constraints, keep = job.constraints, self._predictable[right[:, 0]]
        if constraints.containing.any() or constraints.max_length <= left.shape[1]:
            keep &= constraints.admits(
                job.taxonomy, job.taxonomy.most_specific(united(left, right))
            )
        return rules if keep.all() else Rules._make(field[keep] for field in rules)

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
    ) -> Outcomes[Rules]:
        """The rules of the wanted antecedents."""
        job, nodes = self._job, settled.nodes

        # Step 3, raise the threshold to the count at which a rule of this antecedent is strong.
        threshold = np.maximum(least_counts(self._confidence, nodes.support), job.min_count)
        counts = (
            settled.counts * self._predictable[nodes.items] if self._narrowed else settled.counts
        )

        # Skip an antecedent if no g-item is confident alone, or if whatever is confident here is
        # confident for a simpler antecedent too.
        confident = np.zeros(len(nodes), np.bool_)
        filled = np.flatnonzero(nodes.stop > nodes.start)
        confident[filled] = np.maximum.reduceat(counts, nodes.start[filled]) >= threshold[filled]
        simpler = antecedents.simpler
        implied = threshold / simpler >= self._confidence
        yield Pruned.of("weak_consequents", wanted & ~confident)
        yield Pruned.of("implied_branches", wanted & confident & implied)

        # Any g-item may be predicted, so the skipped ones return to the tail.
        roots = replace(
            nodes,
            threshold=threshold,
            split=nodes.start,
            depth=0 * nodes.depth,
            origin=np.arange(len(nodes)),
        )[wanted & confident & ~implied]

        if not len(roots):
            return

        # Step 4, search the consequents: the g-itemsets above each antecedent at its threshold.
        limits = Limits(job, nodes.heads, self._predictable, job.constraints.max_consequent)
        tree = ClassificationTree(
            job, "maximal" if self._essential else "frequent", limits, PRUNINGS
        )
        counts = counts[spread(roots.start, roots.stop)[1]]
        for found in tree.search(roots, counts, counter, within_visit=True):
            if isinstance(found, Pruned):
                yield found
            else:
                yield from self._rules_of(found, antecedents)

    def _rules_of(self, found: Found, of_roots: Antecedents) -> Outcomes[Rules]:
        """Step 5: split each g-itemset into its antecedent and the rest, and keep the rule unless
        it would be strong with a simpler antecedent too."""
        needless = found.support / of_roots.simpler[found.origin] >= self._confidence
        yield Pruned.of("implied_branches", needless & (found.witness == 0))
        found = found.only(~needless & (found.witness == 0))
        given = of_roots.take(found.origin)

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
        yield Pruned.of("implied_branches", keep & implied)
        rules = antecedents, consequents, found.support, given.counts
        yield Rules._make(field.compress(keep & ~implied, axis=0) for field in rules)


def _least(steps: Floats, permitted: Mask) -> Floats:
    """The least permitted count of each row, or ∞. Column by column is faster for short rows."""
    least = np.full(len(steps), np.inf)
    for counts in np.where(permitted, steps, np.inf).T:
        np.minimum(least, counts, out=least)
    return least


def _has_item(nodes: Nodes, chosen: Mask) -> Mask:
    """Which nodes have a chosen g-item, skipped or in the tail."""
    seen = np.append(0, np.cumsum(chosen[nodes.items]))
    return np.asarray(seen[nodes.stop] > seen[nodes.start])
