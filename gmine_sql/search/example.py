"""The five baskets of this folder's worked examples, and a counter that needs no database.

    basket 1   skim   bread                 milk
    basket 2   skim   bread  jam           /    \\
    basket 3   whole  bread  jam        skim    whole
    basket 4   whole
    basket 5                 jam

Searches know g-items by number, and `SHOP` turns names into numbers and back.

>>> SHOP.sets("bread milk", "skim").tolist()
[[1, 5], [3, 0]]
>>> SHOP.named(SHOP.sets("bread milk", "skim"))
['bread milk', 'skim']
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from graphlib import TopologicalSorter

import numpy as np

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints, Mask, Ragged, Sets, spread
from gmine_sql.kernels.threads import TaskResult
from gmine_sql.model.constraints import UNLIMITED, Constraints
from gmine_sql.model.generalizations import Generalizations, GeneralizedCounts
from gmine_sql.model.patterns import Itemsets, Rules
from gmine_sql.model.sets import as_sets
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.search.job import Batching, Job
from gmine_sql.search.search_counter import SearchCounter


class PlainCounter:
    """The least that a `SearchCounter` can be: it looks at every basket for every count."""

    capacity, workers = 1000, 1
    concurrent, can_list_baskets = False, True

    def __init__(self, baskets: Sequence[set[int]], size: int) -> None:
        """Each basket holds its items' ancestors too. G-items are numbered below `size`."""
        self._baskets = baskets
        self.item_counts = self._count_each([item] for item in range(size))

    def _count_each(self, rows: Iterable[list[int]]) -> Ints:
        sets = (set(row) - {0} for row in rows)
        return np.array([sum(each <= held for held in self._baskets) for each in sets], np.int64)

    def supports(self, sets: Sets) -> Ints:
        return self._count_each(sets.tolist())

    def count(self, batch: Batch) -> Ints:
        node, position = spread(batch.start, batch.stop)
        return self.supports(np.column_stack([batch.heads[node], batch.items[position]]))

    def count_afresh(self, batch: Batch) -> Ints:
        return self.count(batch)

    def generalized(self, sets: Sets, swaps: Generalizations) -> GeneralizedCounts:
        rows, columns = np.nonzero(sets)
        members = sets[rows, columns]
        place, swap = spread(swaps.starts[members], swaps.starts[members + 1])
        made = rows[place], columns[place], swap
        return GeneralizedCounts(*made, self.supports(swaps.apply(sets, *made)))

    def baskets(self) -> Iterator[Ragged]:
        yield _ragged(self._baskets)

    def screen(self, batch: Batch, thresholds: Ints) -> None:
        """It rules nothing out in bulk."""

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        """It knows no faster counter."""
        return iter(())

    def remember(self, sets: Sets, counts: Ints) -> None:
        """It remembers nothing."""

    def trim(self) -> None:
        """It has nothing to forget."""

    def start(self, task: Callable[[SearchCounter], TaskResult]) -> Callable[[], TaskResult]:
        """It has no threads, so a task runs when its result is asked for."""
        return partial(task, self)


class Example:
    """Baskets and (child, parent) edges by name, numbered as a search needs them."""

    def __init__(self, baskets: Sequence[list[str]], edges: Sequence[tuple[str, str]]) -> None:
        names = sorted({name for group in (*baskets, *edges) for name in group})
        children = {name: [child for child, parent in edges if parent == name] for name in names}
        self.names = ["", *TopologicalSorter(children).static_order()]
        """By g-item. A descendant comes before its ancestors."""
        number = self.names.index
        parents = [{number(up) for child, up in edges if child == name} for name in self.names]
        ancestors = [set(each) for each in parents]
        for item in reversed(range(len(self.names))):
            ancestors[item].update(*(ancestors[parent] for parent in parents[item]))
        self._taxonomy = Taxonomy(_ragged(ancestors), _ragged(parents))
        numbered = [set(map(number, basket)) for basket in baskets]
        self._baskets = [held.union(*(ancestors[item] for item in held)) for held in numbered]

    def job(self, min_count: int, max_length: int = UNLIMITED) -> Job:
        """A job on a `PlainCounter`, in which every g-item is allowed."""
        every: Mask = np.arange(len(self.names)) > 0
        none = np.zeros_like(every)
        constraints = Constraints(every, none, none, every, max_length)
        counter = PlainCounter(self._baskets, len(self.names))
        return Job(self._taxonomy, constraints, counter, min_count, None, Batching(None, 0))

    def sets(self, *itemsets: str) -> Sets:
        """A row for each g-itemset, whose names are separated by spaces."""
        return as_sets([[self.names.index(name) for name in each.split()] for each in itemsets])

    def named(self, sets: Sets) -> list[str]:
        """The names of each row's g-items, in alphabetical order."""
        return [" ".join(sorted(self.names[item] for item in row if item)) for row in sets]

    def print_itemsets(self, found: Itemsets) -> None:
        """Print each g-itemset with its count."""
        witnesses = np.zeros_like(found.counts) if found.witness is None else found.witness
        for name, count, witness in zip(self.named(found.sets), found.counts, witnesses):
            remark = f", a false positive that {self.names[witness]} extends" if witness else ""
            print(f"{name}: {count}{remark}")

    def print_rules(self, found: Rules) -> None:
        """Print each rule with its count and that of its antecedent."""
        sides = self.named(found.antecedents), self.named(found.consequents)
        for left, right, count, total in zip(*sides, found.counts, found.antecedent_counts):
            print(f"{left} -> {right}: {count} of {total}")


def _ragged(rows: Sequence[Collection[int]]) -> Ragged:
    pairs = [(key, value) for key, row in enumerate(rows) for value in row]
    keys, values = np.array(pairs, np.int64).reshape(-1, 2).T
    return Ragged.from_pairs(keys, values, len(rows))


SHOP = Example(
    [
        ["skim", "bread"],
        ["skim", "bread", "jam"],
        ["whole", "bread", "jam"],
        ["whole"],
        ["jam"],
    ],
    [("skim", "milk"), ("whole", "milk")],
)
