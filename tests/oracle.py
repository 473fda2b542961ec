"""Definitions 1 to 5 of the paper by brute force, and random inputs to try them on."""

import random
from functools import cache, cached_property
from itertools import combinations

KINDS = ("tree", "forest", "dag", "flat")


def random_case(seed, size=8):
    """Baskets and (child, parent) edges. Baskets may be empty, repeated, or hold inner nodes."""
    rng = random.Random(seed)
    kind = KINDS[seed % len(KINDS)] if seed % 8 != 7 else "dag"
    items = [f"g{i}" for i in range(rng.randint(size // 2, size))]
    rng.shuffle(items)
    edges = []
    for i, item in enumerate(items[1:], 1):
        parents = {
            "tree": 1,
            "forest": rng.random() < 0.7,
            "dag": rng.choice([0, 1, 2, 2]),
            "flat": 0,
        }
        edges += [(item, parent) for parent in rng.sample(items[:i], min(i, parents[kind]))]
    density = rng.uniform(0.15, 0.6)
    baskets = [[x for x in items if rng.random() < density] for _ in range(rng.randint(3, 14))]
    baskets += [rng.choice(baskets) for _ in range(rng.randint(0, 4))]
    return [*baskets, [edges[0][0] if edges else items[0]]], edges


class Oracle:
    def __init__(self, baskets, edges, min_count, min_confidence=1.0, **constraints):
        self.baskets, self.edges = [frozenset(basket) for basket in baskets], edges
        self.min_count, self.min_confidence, self.constraints = (
            min_count,
            min_confidence,
            constraints,
        )
        self.items = sorted({x for group in [*baskets, *edges] for x in group})
        self.closure, self.count = cache(self._closure), cache(self._count)

    def parents(self, item):
        return [parent for child, parent in self.edges if child == item]

    def level(self, item):
        return max((self.level(parent) + 1 for parent in self.parents(item)), default=0)

    def _closure(self, items):
        """Everything that belongs to a set with respect to the taxonomy."""
        return items.union(*(self.closure(frozenset(self.parents(x))) for x in items))

    def ancestors(self, item):
        return self.closure(frozenset(self.parents(item)))

    def compact(self, items):
        return frozenset(x for x in items if not any(x in self.ancestors(y) for y in items))

    def within(self, smaller, larger):
        return smaller <= self.closure(larger)

    def _count(self, items):
        return sum(self.within(items, basket) for basket in self.baskets)

    @cached_property
    def itemsets(self):
        sizes = range(1, len(self.items) + 1)
        subsets = (frozenset(each) for size in sizes for each in combinations(self.items, size))
        return [each for each in subsets if self.compact(each) == each]

    def allowed(self, item):
        excluded = self.closure(frozenset([item])) & set(self.constraints.get("exclude", ()))
        return not excluded and self.level(item) in self.constraints.get(
            "levels", [self.level(item)]
        )

    def satisfies(self, itemset):
        return (
            all(map(self.allowed, itemset))
            and len(itemset) <= self.constraints.get("max_length", len(itemset))
            and self.within(frozenset(self.constraints.get("containing", ())), itemset)
        )

    def rule_satisfies(self, antecedent, consequent):
        under = set(self.constraints.get("consequent", self.items))
        return (
            all(map(self.allowed, antecedent))
            and self.satisfies(self.compact(antecedent | consequent))
            and self.within(frozenset(self.constraints.get("antecedent", ())), antecedent)
            and all(self.closure(frozenset([x])) & under for x in consequent)
            and len(consequent) <= self.constraints.get("max_consequent", len(consequent))
        )

    @cached_property
    def frequent(self):
        counts = {each: self.count(each) for each in self.itemsets if self.satisfies(each)}
        return {each: count for each, count in counts.items() if count >= self.min_count}

    def _supersets(self, itemset):
        return [
            other for other in self.frequent if other != itemset and self.within(itemset, other)
        ]

    @cached_property
    def maximal(self):
        return {each: count for each, count in self.frequent.items() if not self._supersets(each)}

    @cached_property
    def closed(self):
        return {
            each: count
            for each, count in self.frequent.items()
            if all(self.frequent[other] < count for other in self._supersets(each))
        }

    @cached_property
    def rules(self):
        pairs = ((a, c) for a in self.itemsets for c in self.itemsets)
        return [(a, c) for a, c in pairs if not c & self.closure(a)]

    @cached_property
    def strong(self):
        return {
            (a, c): (self.count(a | c), self.count(a))
            for a, c in self.rules
            if self.count(a | c) >= self.min_count
            and self.count(a | c) / self.count(a) >= self.min_confidence
            and self.rule_satisfies(a, c)
        }

    def implies(self, one, other):
        """Theorem 1."""
        wider = self.within(other[0] | other[1], one[0] | one[1])
        return one != other and self.within(one[0], other[0]) and wider

    @cached_property
    def essential(self):
        return {
            rule: counts
            for rule, counts in self.strong.items()
            if not any(self.implies(other, rule) for other in self.strong)
        }

    def confidence(self, antecedent, consequent):
        return self.count(antecedent | consequent) / self.count(antecedent)

    def adjusted_lift(self, antecedent, consequent):
        shared = self.closure(antecedent) & self.closure(consequent)
        return self.confidence(antecedent, consequent) / self.confidence(shared, consequent)

    def improvement(self, antecedent, consequent):
        simpler = [
            each for each in self.itemsets if each != antecedent and self.within(each, antecedent)
        ]
        best = max(self.confidence(each, consequent) for each in [frozenset(), *simpler])
        return self.confidence(antecedent, consequent) - best

    def interest(self, antecedent, consequent):
        predictions = [
            self.confidence(antecedent - {x} | {parent}, consequent)
            for x in antecedent
            for parent in self.parents(x)
        ] + [
            self.confidence(antecedent, consequent - {x} | {parent})
            * self.confidence(frozenset([parent]), frozenset([x]))
            for x in consequent
            for parent in self.parents(x)
        ]
        return self.confidence(antecedent, consequent) / max(predictions) if predictions else None
