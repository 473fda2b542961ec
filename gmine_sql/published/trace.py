"""The record of a small run: each node, its counts and what became of it."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from gmine_sql.errors import LimitError
from gmine_sql.messages import Message
from gmine_sql.published.forest import VIRTUAL_ROOT, GItemset

MAX_TRACED_NODES = 100_000
VIRTUAL_ROOT_NAME = "*"


class Traced(NamedTuple):
    """One node of a tree, with its counts and what became of it."""

    tree: GItemset | None
    """The maximal g-itemset whose tree of rules it is in, or None in the tree of g-itemsets."""
    path: tuple[int, ...]
    written: Callable[[Mapping[int, str]], str]
    """Writes the node as the paper does, given the g-items' names."""
    counts: dict[GItemset, int]
    outcome: str


class Trace:
    """Takes nodes in the order in which PHDB settles them, and gives them back in tree order."""

    def __init__(self) -> None:
        self._trees: dict[GItemset | None, list[Traced]] = {}
        self._size = 0

    def add(self, node: Traced) -> None:
        """Keep a node, or raise a `LimitError` if there are too many to store them all."""
        self._size += 1
        if self._size > MAX_TRACED_NODES:
            raise LimitError(
                Message(
                    "{trace=True} is for small runs. This one has over {most:,} nodes, and "
                    "was not stored. Raise the threshold, or mine without a trace.",
                    most=MAX_TRACED_NODES,
                )
            )
        self._trees.setdefault(node.tree, []).append(node)

    def rows(self, names: Mapping[int, str]) -> Iterator[dict[str, object]]:
        """The rows of `trace_rows`, given the g-items' names."""
        names = {**names, VIRTUAL_ROOT: VIRTUAL_ROOT_NAME}

        def named(itemset: GItemset) -> list[str]:
            return sorted(names[item] for item in itemset)

        trees = (sorted(tree, key=lambda node: node.path) for tree in self._trees.values())
        for node_id, node in enumerate((node for tree in trees for node in tree), 1):
            yield {
                "node_id": node_id,
                "tree": None if node.tree is None else named(node.tree),
                "depth": len(node.path),
                "node": node.written(names),
                "itemsets": list(map(named, node.counts)),
                "counts": list(node.counts.values()),
                "outcome": node.outcome,
            }
