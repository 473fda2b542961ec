"""The conceptual classification tree of g-rules (§6.3), and what can be told of a subtree."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gmine_sql.published.forest import Closure, Forest, GItemset
from gmine_sql.published.itemset_tree import Node, children, corresponding, root_node


class RuleNode(NamedTuple):
    """left → right, which stands for every rule with an antecedent of one and a consequent of the
    other."""

    left: Node
    right: Node

    def written(self, names: Mapping[int, str]) -> str:
        return f"{self.left.written(names)} → {self.right.written(names)}"


class Ratio(NamedTuple):
    """The support of one g-itemset over that of another."""

    numerator: GItemset
    denominator: GItemset


def root_rule_node(forest: Forest) -> RuleNode:
    return RuleNode(root_node(forest), root_node(forest))


def rule_children(forest: Forest, node: RuleNode) -> Iterator[RuleNode]:
    """Join the children of both sides. A side that is a leaf stands for itself.

    The left side is read from the right, so that a rule comes after those that imply it.
    """
    for left in [node.left] if node.left.is_leaf else children(forest, node.left, True):
        required = forest.closure(left.s1 + left.s2)
        for right in [node.right] if node.right.is_leaf else children(forest, node.right):
            if not any(required >> item & 1 for item in right.s1):
                yield _simplified(forest, left, right)


def _simplified(forest: Forest, left: Node, right: Node) -> RuleNode:
    """Take from each S3 the g-items that could only make a rule invalid."""
    predicted = sum(1 << item for item in right.s1)
    left_s3 = tuple(item for item in left.s3 if not forest.closure([item]) & predicted)
    right_s3 = tuple(item for item in right.s3 if not (item in left.s1 and forest.is_leaf(item)))
    return RuleNode(left._replace(s3=left_s3), right._replace(s3=right_s3))


def minconf(forest: Forest, node: RuleNode) -> Ratio:
    """Definition 7: a lower bound on the confidence of every rule in the subtree."""
    left, right = node
    return Ratio(corresponding(forest, left) + corresponding(forest, right), left.s1 + left.s2)


def maxconf(forest: Forest, node: RuleNode) -> Ratio:
    """Definition 7: an upper bound on it."""
    left, right = node
    return Ratio(left.s1 + left.s2 + right.s1 + right.s2, corresponding(forest, left))


def minconf_processing(forest: Forest, node: RuleNode) -> Iterator[tuple[Closure, Closure]]:
    """§6.4.2: the essential rules of a subtree where all are strong, as (antecedent, whole).

    Each has the largest consequent. Their antecedents are the smallest one, with any g-itemset
    added whose members that consequent does not contain.
    """
    left, right = node
    ante_0, cons_0 = forest.closure(left.s1 + left.s2), forest.closure(corresponding(forest, right))
    remaining = [item for item in forest.tax(left.s2 + left.s3) if not cons_0 >> item & 1]

    def extended(antecedent: Closure, first: int) -> Iterator[Closure]:
        """Ancestors come first in `remaining`, so each closure is reached in one way only."""
        yield antecedent
        for place in range(first, len(remaining)):
            item = remaining[place]
            larger = antecedent | forest.closure([item])
            if larger & ~(antecedent | cons_0) == 1 << item:
                yield from extended(larger, place + 1)

    for antecedent in extended(ante_0, 0):
        if cons_0 & ~antecedent:
            yield antecedent, antecedent | cons_0
