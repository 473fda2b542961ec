"""The conceptual classification tree of g-itemsets (§5.2).

With Y over X and C, and X over A, the root ()(Y)() has the children ()(X)(C), (C)()() and (Y)()():
the g-itemsets with something of X, those with C and nothing of X, and Y itself.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gmine_sql.published.forest import VIRTUAL_ROOT, Forest, GItemset


class Node(NamedTuple):
    """(S1)(S2)(S3), which stands for all g-itemsets of its subtree."""

    s1: GItemset
    """MUST-LITERALLY-HAVE-ALL-OF."""
    s2: GItemset
    """MUST-HAVE-PART-OR-ALL-OF: no g-item, or one that is not a leaf."""
    s3: GItemset
    """MAY-HAVE-PART-OR-ALL-OF."""

    @property
    def is_leaf(self) -> bool:
        return not self.s2 and not self.s3

    def written(self, names: Mapping[int, str]) -> str:
        """As in the paper, such as (A)(Z)(C, D)."""
        return "".join(f"({', '.join(names[item] for item in part)})" for part in self)


def node_of(forest: Forest, s1: GItemset, item: int, s3: GItemset) -> Node:
    """(S1)(X)(S3), or the equivalent (S1 X)()(S3) if X is a leaf."""
    return Node((*s1, item), (), s3) if forest.is_leaf(item) else Node(s1, (item,), s3)


def root_node(forest: Forest) -> Node:
    return node_of(forest, (), forest.root, ())


def corresponding(forest: Forest, node: Node) -> GItemset:
    """Definition 6: the smallest superset of all g-itemsets in the node's subtree."""
    return node.s1 + forest.leaves(node.s2 + node.s3)


def children_by_s2(forest: Forest, node: Node, below: GItemset) -> list[Node]:
    """§5.2.2: the children of (S1)(X)(S3), where `below` is X1 to Xk, the children of X."""
    s1, (x,), s3 = node
    children = [node_of(forest, s1, item, below[i + 1 :] + s3) for i, item in enumerate(below)]
    return children if x == VIRTUAL_ROOT else [*children, Node((*s1, x), (), s3)]


def children_by_s3(forest: Forest, node: Node) -> list[Node] | None:
    """§5.2.3, third case: with and without the first g-item of S3 that is no leaf, if any."""
    s1, _, s3 = node
    for i, x in enumerate(s3):
        if not forest.is_leaf(x):
            rest = s3[:i] + s3[i + 1 :]
            return [Node(s1, (x,), rest), Node(s1, (), rest)]
    return None


def children(forest: Forest, node: Node, from_the_right: bool = False) -> Iterator[Node]:
    """The children of a node in the complete tree, in which nothing is pruned."""
    listed: Sequence[Node] | None
    if node.s2:
        listed = children_by_s2(forest, node, forest.children[node.s2[0]])
    else:
        listed = children_by_s3(forest, node) if node.s3 else ()
    if listed is not None:
        yield from reversed(listed) if from_the_right else listed
        return
    subsets = range(1 << len(node.s3))  # §5.2.3, second case. There may be too many to list.
    for bits in subsets if from_the_right else subsets[::-1]:
        added = [item for i, item in enumerate(reversed(node.s3)) if bits >> i & 1]
        yield Node((*node.s1, *reversed(added)), (), ())
