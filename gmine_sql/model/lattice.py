"""The lattices of g-itemsets (§5.1) and of g-rules (§6.1), one pattern at a time.

Here a g-itemset is its closure as an integer, with bit i set for g-item i. A rule is the pair of
its antecedent and its two sides united.

With 1 for tea, 2 for jam and 3 for drinks, {tea, jam} has two children, {jam, drinks} and {tea}:

>>> from gmine_sql.kernels.arrays import Ragged
>>> parents = Ragged.from_lists([[], [3], [], []])
>>> lattice = Lattice(Taxonomy(ancestors=parents, parents=parents))
>>> [lattice.most_specific(child) for child in lattice.child_itemsets(lattice.closure([1, 2]))]
[[2, 3], [1]]
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from gmine_sql.model.taxonomy import Taxonomy

Rule = tuple[int, int]
Pattern = TypeVar("Pattern", bound=int | Rule)


class Lattice:
    """The steps down both lattices, for `search/lattice_search.py`."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._ancestors = [
            sum(1 << each for each in taxonomy.ancestors.of(item).tolist())
            for item in range(taxonomy.size)
        ]

    def closure(self, items: Iterable[int]) -> int:
        """These g-items and all of their ancestors, as bits."""
        closed = 0
        for item in items:
            closed |= 1 << item | self._ancestors[item]
        return closed

    def most_specific(self, closed: int) -> list[int]:
        """The members of a closure that are no other member's ancestor.

        G-items are numbered before their ancestors, so the lowest bit that is left is always one.
        """
        members = []
        while closed:
            members.append((closed & -closed).bit_length() - 1)
            closed &= ~(1 << members[-1] | self._ancestors[members[-1]])
        return members

    def sides(self, rule: Rule) -> tuple[list[int], list[int]]:
        """The most specific members of a rule's antecedent and of its consequent."""
        antecedent, whole = rule
        consequent = [item for item in self.most_specific(whole) if not antecedent >> item & 1]
        return self.most_specific(antecedent), consequent

    def openings(self, inside: int, within: int) -> Iterator[int]:
        """The g-items of `within` that `inside` lacks, although it has all their ancestors."""
        rest = within & ~inside
        while rest:
            item = rest.bit_length() - 1
            rest ^= 1 << item
            if not self._ancestors[item] & ~inside:
                yield item

    def child_itemsets(self, closed: int) -> list[int]:
        """A g-itemset's children: for each member, the set with its parents in its place."""
        if closed.bit_count() == 1:
            return []
        return [closed ^ 1 << item for item in self.most_specific(closed)]

    def gen_child_g_rules(self, rule: Rule) -> list[Rule]:
        """GenChildGRules: generalise a g-item of the consequent, or specialise the antecedent."""
        antecedent, whole = rule
        if rule_rank(rule) == 1:
            return []
        weaker = [(antecedent, whole ^ 1 << item) for item in self.sides(rule)[1]]
        return weaker + [(antecedent | 1 << item, whole) for item in self.openings(*rule)]


def rule_rank(rule: Rule) -> int:
    """Falls by one with each step down the lattice, as `int.bit_count` does for a g-itemset."""
    return (rule[1] & ~rule[0]).bit_count()


def descend(
    tops: Iterable[Pattern],
    children: Callable[[Pattern], list[Pattern]],
    rank: Callable[[Pattern], int],
) -> Iterator[list[Pattern]]:
    """The tops and all their descendants, each once, a level at a time from the top down."""
    levels: dict[int, set[Pattern]] = defaultdict(set)
    for top in tops:
        levels[rank(top)].add(top)
    for height in range(max(levels, default=0), 0, -1):
        level = list(levels.pop(height, ()))
        yield level
        for pattern in level:
            levels[height - 1].update(children(pattern))
