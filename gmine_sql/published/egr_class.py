"""EGR_class (Fig. 8): the essential rules, from a tree of rules for each maximal g-itemset."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from gmine_sql.published.forest import Closure, Forest, GItemset
from gmine_sql.published.found import FoundRules
from gmine_sql.published.rule_tree import (
    Ratio,
    RuleNode,
    maxconf,
    minconf,
    minconf_processing,
    root_rule_node,
    rule_children,
)
from gmine_sql.published.scans import Frequency, Scanner, Step, Visit, Walk

EXPANDED = "expanded"
MAXCONF, MINCONF, IMPLICATION = "maxconf_pruning", "minconf_pruning", "implication_pruning"


class EgrClass:
    def __init__(self, forest: Forest, scanner: Scanner, min_confidence: float) -> None:
        self._forest, self._scanner, self._min_confidence = forest, scanner, min_confidence
        self._found = FoundRules()
        self.prunings = Counter({MAXCONF: 0, MINCONF: 0, IMPLICATION: 0})
        """Subtrees pruned."""

    def rules(
        self, maximal: Iterable[GItemset], trace: Callable[[GItemset, Visit[RuleNode]], None]
    ) -> list[tuple[Closure, Closure]]:
        """The essential rules, each as its antecedent and as both sides together.

        A subtree's essential rules may be implied by those of a later one, or of another maximal
        set's tree. Those are left out at the end.
        """
        for itemset in maximal:
            above = self._forest.above(itemset)
            for visit in Walk(self._scanner, root_rule_node(above), partial(self.step, above)):
                trace(itemset, visit)
                if visit.step.outcome in self.prunings:
                    self.prunings[visit.step.outcome] += 1
                if visit.step.outcome == MINCONF:
                    self._add(minconf_processing(above, visit.node))
        return self._found.essential()

    def step(self, forest: Forest, node: RuleNode, frequency: Frequency) -> Step[RuleNode]:
        """Step 1d of Fig. 8. A frequency that is not known yet prunes nothing."""

        def value(ratio: Ratio, unknown: float) -> float:
            over, under = frequency(ratio.numerator), frequency(ratio.denominator)
            return unknown if over is None or under is None else over / under

        # Implication pruning (§6.4.3) comes first, as in the example of §6.4.4. It needs no counts.
        lower_bound = minconf(forest, node)
        largest, smallest_antecedent = map(forest.closure, lower_bound)
        if self._found.implying(smallest_antecedent, largest):
            return Step(IMPLICATION)
        if value(maxconf(forest, node), unknown=1) < self._min_confidence:
            return Step(MAXCONF)
        # Under a virtual root the smallest antecedent is empty, and that makes no rule.
        if smallest_antecedent and value(lower_bound, unknown=0) >= self._min_confidence:
            return Step(MINCONF)
        if node.left.is_leaf and node.right.is_leaf:  # Its counts will settle it.
            return Step(EXPANDED)
        return Step(EXPANDED, partial(rule_children, forest, node))

    def _add(self, rules: Iterable[tuple[Closure, Closure]]) -> None:
        for rule in rules:
            self._scanner.note_node()
            if not self._found.implying(*rule):
                self._found.add(*rule)
