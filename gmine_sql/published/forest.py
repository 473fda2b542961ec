"""The taxonomy as the paper sees it: one tree, in which each g-item has one parent."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Self, TypeAlias

from gmine_sql.model.taxonomy import Taxonomy

GItemset: TypeAlias = tuple[int, ...]

Closure: TypeAlias = int
"""A g-itemset with all its ancestors, as a bit for each g-item. ∪T is `|` on closures."""

VIRTUAL_ROOT = 0
"""Stands above the roots of a forest. Every basket holds it, and no result names it."""


class Forest:
    """G-items by number, with their children in the order in which they were given.

    >>> forest = Forest({1: 3, 2: 3, 3: None})
    >>> forest.root, forest.children[3], forest.leaves([3])
    (3, (1, 2), (1, 2))
    """

    def __init__(self, parents: Mapping[int, int | None]) -> None:
        self._parents = parents
        self.children: dict[int, GItemset] = dict.fromkeys([VIRTUAL_ROOT, *parents], ())
        for item, parent in parents.items():
            self.children[parent or VIRTUAL_ROOT] += (item,)
        roots = self.children[VIRTUAL_ROOT]
        self.root = roots[0] if len(roots) == 1 else VIRTUAL_ROOT
        self._closures = {VIRTUAL_ROOT: 0}
        self._leaves: dict[int, GItemset] = {}
        below_root = list(self.tax(roots))
        for item in below_root:
            self._closures[item] = 1 << item | self._closures[parents[item] or VIRTUAL_ROOT]
        for item in [*reversed(below_root), VIRTUAL_ROOT]:
            self._leaves[item] = self.leaves(self.children[item]) or (item,)

    @classmethod
    def of(cls, taxonomy: Taxonomy, items: Iterable[int]) -> Self:
        """The part of a taxonomy that has these g-items, each with at most one parent.

        The paper leaves the order of siblings open. As in its figures, categories come first.
        """
        parents = {item: next(iter(taxonomy.parents.of(item).tolist()), None) for item in items}
        categories = set(parents.values())
        return cls(dict(sorted(parents.items(), key=lambda edge: edge[0] not in categories)))

    def above(self, itemset: GItemset) -> "Forest":
        """The sub-taxonomy that has these g-items as its leaves (Fig. 8, step 1a)."""
        kept = self.closure(itemset)
        return Forest({item: parent for item, parent in self._parents.items() if kept >> item & 1})

    def is_leaf(self, item: int) -> bool:
        return not self.children[item]

    def tax(self, items: Iterable[int]) -> Iterator[int]:
        """The paper's tax(i): these g-items and all under them, each before its descendants."""
        for item in items:
            yield item
            yield from self.tax(self.children[item])

    def leaves(self, items: Iterable[int]) -> GItemset:
        """The paper's leaf(S): the leaves of the sub-taxonomies that these g-items root."""
        return tuple(leaf for item in items for leaf in self._leaves[item])

    def closure(self, items: Iterable[int]) -> Closure:
        closure = 0
        for item in items:
            closure |= self._closures[item]
        return closure

    def most_specific(self, closure: Closure) -> GItemset:
        items = members(closure)
        parents = {self._parents[item] for item in items}
        return tuple(item for item in items if item not in parents)


def members(closure: Closure) -> list[int]:
    """The g-items of a closure, in rising order."""
    items = []
    while closure:
        items.append((closure & -closure).bit_length() - 1)
        closure &= closure - 1
    return items
