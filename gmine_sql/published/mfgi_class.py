"""MFGI_class (Fig. 4), with online elimination of false positives (§5.4)."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from gmine_sql.published.forest import Forest, GItemset, members
from gmine_sql.published.found import FoundSets
from gmine_sql.published.itemset_tree import (
    Node,
    children_by_s2,
    children_by_s3,
    corresponding,
    root_node,
)
from gmine_sql.published.scans import Frequency, Scanner, Step, Visit, Walk

FREQUENT, EXPANDED, INFREQUENT = "frequent", "expanded", "infrequent"
TECHNIQUE_1, TECHNIQUE_2, TECHNIQUE_3 = "technique_1", "technique_2", "technique_3"


class Place(NamedTuple):
    """A node, and the node above it at which MaxMiner was plugged in, if it was."""

    node: Node
    maxminer: Node | None = None

    def written(self, names: Mapping[int, str]) -> str:
        return self.node.written(names)


class Candidate(NamedTuple):
    itemset: GItemset
    support: int
    witness: int
    """A g-item that shows it to be a false positive, or 0."""


class MfgiClass:
    def __init__(self, forest: Forest, scanner: Scanner, min_count: int) -> None:
        self._forest, self._scanner, self._min_count = forest, scanner, min_count
        self.prunings = Counter({TECHNIQUE_1: 0, TECHNIQUE_2: 0, TECHNIQUE_3: 0})
        """Subtrees pruned, g-items pruned, and calls of MaxMiner."""

    def candidates(self, trace: Callable[[Visit[Place]], None]) -> Iterator[Candidate]:
        """Each is compared with the maximal sets before it, since supersets come first."""
        maximal, of_maxminer, call = FoundSets(), FoundSets(), None
        for visit in self._frequent_in_tree_order(trace):
            itemset = corresponding(self._forest, visit.node.node)
            closure = self._forest.closure(itemset)
            if visit.node.maxminer:  # It gives only what is maximal within its own subtree.
                if visit.node.maxminer != call:
                    of_maxminer, call = FoundSets(), visit.node.maxminer
                if of_maxminer.supersets(closure):
                    continue
                of_maxminer.add(closure)
            witness = 0
            if supersets := maximal.supersets(closure):
                witness = members(maximal.closures[supersets.bit_length() - 1] & ~closure)[0]
            else:
                maximal.add(closure)
            yield Candidate(itemset, self._scanner.known[closure], witness)

    def step(self, place: Place, frequency: Frequency) -> Step[Place]:
        """Steps 2 to 4 of Fig. 4. A frequency that is not known yet prunes nothing."""
        forest, (node, maxminer) = self._forest, place

        def may_be_frequent(itemset: GItemset) -> bool:
            count = frequency(itemset)
            return count is None or count >= self._min_count

        # Step 2, Pruning Technique 1.
        if (frequency(corresponding(forest, node)) or 0) >= self._min_count:
            return Step(FREQUENT if node.is_leaf or maxminer else TECHNIQUE_1)

        # Step 3, Pruning Technique 2.
        if node.s2:
            every = forest.children[node.s2[0]]
            below = tuple(item for item in every if may_be_frequent((*node.s1, *node.s2, item)))
            outcome = EXPANDED if below == every else TECHNIQUE_2
            return Step(outcome, lambda: map(Place, children_by_s2(forest, node, below)))

        # Step 4a.
        if not node.s3:
            return Step(INFREQUENT)

        # Step 4c. Technique 2 applies here too: in print, an infrequent S1 X is expanded in full.
        if both := children_by_s3(forest, node):
            if may_be_frequent(node.s1 + both[0].s2):
                return Step(EXPANDED, lambda: map(Place, both))
            return Step(TECHNIQUE_2, lambda: [Place(both[1])])

        # Step 4b, Pruning Technique 3.
        tail = [item for item in node.s3 if may_be_frequent((*node.s1, item))]
        tail.sort(key=lambda item: frequency((*node.s1, item)) or 0)
        children = partial(_maxminer_children, node.s1, tuple(tail), maxminer or node)
        return Step(EXPANDED if maxminer else TECHNIQUE_3, children)

    def _frequent_in_tree_order(
        self, trace: Callable[[Visit[Place]], None]
    ) -> Iterator[Visit[Place]]:
        """PHDB settles nodes out of order, so each waits for those to its left."""
        walk = Walk(self._scanner, Place(root_node(self._forest)), self.step)
        waiting: list[Visit[Place]] = []
        for visit in walk:
            trace(visit)
            self._count_pruning(visit)
            if visit.step.outcome in (FREQUENT, TECHNIQUE_1):
                heapq.heappush(waiting, visit)
                while waiting and walk.is_settled_before(waiting[0].path):
                    yield heapq.heappop(waiting)
        yield from sorted(waiting)

    def _count_pruning(self, visit: Visit[Place]) -> None:
        if visit.step.outcome == TECHNIQUE_2:
            _, *counts = visit.counts.values()  # The first is that of the corresponding set.
            self.prunings[TECHNIQUE_2] += sum((each or 0) < self._min_count for each in counts)
        elif visit.step.outcome in self.prunings:
            self.prunings[visit.step.outcome] += 1


def _maxminer_children(head: GItemset, tail: GItemset, call: Node) -> Iterator[Place]:
    """MaxMiner's candidate groups: each frequent item of the tail, rarest first, with those after
    it. Its look-ahead, on head and tail together, is step 2."""
    for place, item in enumerate(tail):
        yield Place(Node((*head, item), (), tail[place + 1 :]), call)
    if not tail:
        yield Place(Node(head, (), ()), call)
