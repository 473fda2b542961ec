"""PHDB (§5.5): expands a tree ahead of its counts, to ask for `num` frequencies in each scan.

A node whose frequencies are not known yet is expanded for the time being, as if nothing were
pruned. Its children's frequencies join the scan. They are wasted if it is pruned after all, and
that is why the choice between depth and breadth matters.
"""

import heapq
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.errors import LimitError
from gmine_sql.kernels.arrays import Ints, offsets
from gmine_sql.messages import Message
from gmine_sql.model.sets import as_sets
from gmine_sql.published.forest import VIRTUAL_ROOT, Closure, Forest, GItemset
from gmine_sql.search.walk import level_weights

AnyNode = TypeVar("AnyNode")
Path: TypeAlias = tuple[int, ...]
"""Which child leads to a node, on each level. Paths sort in depth-first order."""

MAX_NODES = 5_000_000
"""About three minutes of plain Python."""


class Frequency(Protocol):
    def __call__(self, itemset: GItemset, /) -> int | None:
        """The count of a g-itemset, or None if it waits for a scan. All members but the last are
        the filter of §5.6: only baskets that hold them are looked at."""


class Step(NamedTuple, Generic[AnyNode]):
    """What an algorithm does at one node."""

    outcome: str
    children: Callable[[], Iterable[AnyNode]] = tuple
    """A function, since a node may have too many to list."""


@dataclass(order=True)
class Visit(Generic[AnyNode]):
    """A node of the tree, with the step that the algorithm takes there."""

    path: Path
    node: AnyNode = field(compare=False)
    step: Step[AnyNode] = field(compare=False)
    counts: dict[GItemset, int | None] = field(compare=False)
    """What the step asked for. It is final once none of these is None."""


class Scanner:
    """Keeps a run's frequencies, and makes the scans that add to them."""

    def __init__(
        self, forest: Forest, baskets: int, count: Callable[[Batch], Ints], num: int, sigma: float
    ) -> None:
        self._forest, self._count, self.num, self._sigma = forest, count, num, sigma
        self._random = random.Random(0)
        self._weights: dict[int, list[float]] = {}
        self.known: dict[Closure, int] = {0: baskets}
        self.scans = self.frequencies = self.nodes = 0

    def choose_level(self, depths: list[int]) -> int:
        """Step 2 of PHDB, for the live levels in rising order."""
        if len(depths) not in self._weights:
            self._weights[len(depths)] = level_weights(len(depths), self._sigma).cumsum().tolist()
        return self._random.choices(depths, cum_weights=self._weights[len(depths)])[0]

    def scan(self, wanted: dict[Closure, GItemset]) -> None:
        """Count in one batch. G-itemsets with the same filter share it."""
        by_filter: dict[GItemset, dict[Closure, int]] = {}
        for closure, itemset in wanted.items():
            named = tuple(dict.fromkeys(item for item in itemset if item != VIRTUAL_ROOT))
            by_filter.setdefault(named[:-1] or named, {})[closure] = named[-1]
        bounds = offsets(np.array([len(each) for each in by_filter.values()]))
        items = np.array([item for each in by_filter.values() for item in each.values()], np.int32)
        counts = self._count(Batch(as_sets(list(by_filter)), bounds[:-1], bounds[1:], items))
        closures = (closure for each in by_filter.values() for closure in each)
        self.known.update(zip(closures, counts.tolist()))
        self.scans, self.frequencies = self.scans + 1, self.frequencies + len(wanted)

    def frequencies_of(self, closures: list[Closure]) -> list[int]:
        """Counts that are needed now, in as many scans as it takes."""
        lacking = [each for each in dict.fromkeys(closures) if each not in self.known]
        for first in range(0, len(lacking), self.num):
            some = lacking[first : first + self.num]
            self.scan({each: self._forest.most_specific(each) for each in some})
        return [self.known[each] for each in closures]

    def closure(self, itemset: GItemset) -> Closure:
        return self._forest.closure(itemset)

    def note_node(self) -> None:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise LimitError(
                Message(
                    '{algorithm="published"} has expanded {most:,} nodes, ahead of the counts or '
                    "for good, and is not done. Raise the threshold or {sigma}, or leave "
                    "{algorithm} out.",
                    most=MAX_NODES,
                )
            )


class Walk(Generic[AnyNode]):
    """One tree. Iterating gives each node that is not pruned away, once its step is final."""

    def __init__(
        self, scanner: Scanner, root: AnyNode, decide: Callable[[AnyNode, Frequency], Step[AnyNode]]
    ) -> None:
        self._scanner, self._root, self._decide = scanner, root, decide
        self._live: dict[int, list[Visit[AnyNode]]] = {}
        """By depth, a heap of the nodes that wait for counts, with the left-most on top."""
        self._stack: list[tuple[Path, AnyNode]] = []

    def __iter__(self) -> Iterator[Visit[AnyNode]]:
        self._stack = [((), self._root)]
        while self._stack:
            yield from self._update_tree()
            wanted, taken = self._expand_ahead()
            if wanted:
                self._scanner.scan(wanted)
            self._stack = [(visit.path, visit.node) for visit in sorted(taken, reverse=True)]

    def is_settled_before(self, path: Path) -> bool:
        """Whether all nodes to the left of one have been given."""
        firsts = [level[0].path for level in self._live.values()]
        return all(path < first for first in firsts + [each for each, _ in self._stack[-1:]])

    def _update_tree(self) -> Iterator[Visit[AnyNode]]:
        """Go depth-first from the nodes on the stack, as far as the frequencies are known."""
        while self._stack:
            visit = self._visit(*self._stack.pop())
            if None in visit.counts.values():
                heapq.heappush(self._live.setdefault(len(visit.path), []), visit)
                continue
            self._stack += reversed(list(self._children(visit)))
            yield visit

    def _expand_ahead(self) -> tuple[dict[Closure, GItemset], list[Visit[AnyNode]]]:
        """Steps 1 to 4 of PHDB. Returns up to `num` g-itemsets, and the live nodes that it took."""
        scanner, live = self._scanner, self._live
        wanted: dict[Closure, GItemset] = {}
        taken: list[Visit[AnyNode]] = []
        ahead: dict[int, list[tuple[Path, AnyNode]]] = {}
        # A node whose frequencies are known takes no place in the scan, so the steps need a bound.
        for _ in range(4 * scanner.num):
            if len(wanted) >= scanner.num or not (live or ahead):
                break
            depth = scanner.choose_level(sorted(live.keys() | ahead.keys()))
            if depth in live and (depth not in ahead or live[depth][0].path < ahead[depth][0][0]):
                taken.append(visit := _pop(live, depth))
            else:
                visit = self._visit(*_pop(ahead, depth))
            for itemset in (each for each, count in visit.counts.items() if count is None):
                closure = scanner.closure(itemset)
                if closure not in scanner.known and len(wanted) < scanner.num:
                    wanted.setdefault(closure, itemset)
            for child in islice(self._children(visit, noting=False), scanner.num - len(wanted)):
                heapq.heappush(ahead.setdefault(depth + 1, []), child)
        return wanted, taken

    def _visit(self, path: Path, node: AnyNode) -> Visit[AnyNode]:
        scanner, counts = self._scanner, {}

        def frequency(itemset: GItemset) -> int | None:
            counts[itemset] = count = scanner.known.get(scanner.closure(itemset))
            return count

        scanner.note_node()
        return Visit(path, node, self._decide(node, frequency), counts)

    def _children(
        self, visit: Visit[AnyNode], noting: bool = True
    ) -> Iterator[tuple[Path, AnyNode]]:
        for place, child in enumerate(visit.step.children()):
            if noting and place > 1000:  # A vast family must not fill the memory unnoticed.
                self._scanner.note_node()
            yield (*visit.path, place), child


Entry = TypeVar("Entry")


def _pop(levels: dict[int, list[Entry]], depth: int) -> Entry:
    entry: Entry = heapq.heappop(levels[depth])  # type: ignore[type-var]
    if not levels[depth]:
        del levels[depth]
    return entry
