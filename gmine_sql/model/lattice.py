"""The lattices of g-itemsets (§5.1) and of g-rules (§6.1), one pattern at a time.

Here a g-itemset is its closure as an integer, with bit i set for g-item i. A rule is the pair of
its antecedent and its two sides united.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from gmine_sql.model.taxonomy import Taxonomy

Rule = tuple[int, int]
Pattern = TypeVar("Pattern", bound=int | Rule)


class Lattice:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self._above = [
            sum(1 << each for each in taxonomy.ancestors.of(item).tolist())
            for item in range(taxonomy.size)
        ]

    def closure(self, items: Iterable[int]) -> int:
        closed = 0
        for item in items:
            closed |= 1 << item | self._above[item]
        return closed

    def most_specific(self, closed: int) -> list[int]:
        """The lowest number left is never an ancestor of what is left."""
        members = []
        while closed:
            members.append((closed & -closed).bit_length() - 1)
            closed &= ~(1 << members[-1] | self._above[members[-1]])
        return members

    def sides(self, rule: Rule) -> tuple[list[int], list[int]]:
        antecedent, whole = rule
        consequent = [item for item in self.most_specific(whole) if not antecedent >> item & 1]
        return self.most_specific(antecedent), consequent

    def openings(self, inside: int, within: int) -> Iterator[int]:
        """The g-items of `within` that `inside` lacks, although it has all their ancestors."""
        rest = within & ~inside
        while rest:
            item = rest.bit_length() - 1
            rest ^= 1 << item
            if not self._above[item] & ~inside:
                yield item

    def child_itemsets(self, closed: int) -> list[int]:
        """Each with one member replaced by its parents."""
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
