"""All that a search may ask of the baskets.

`count.counting.Counting` answers from a database, and `example.PlainCounter` from Python sets.

>>> from gmine_sql.search.example import SHOP
>>> counter = SHOP.job(min_count=2).counter
>>> counter.supports(SHOP.sets("milk", "bread milk", "bread skim")).tolist()
[4, 3, 2]
"""

from collections.abc import Callable, Iterator
from typing import Protocol

from gmine_sql.count.batch import Batch, TreeCounter
from gmine_sql.kernels.arrays import Ints, Ragged, Sets
from gmine_sql.kernels.threads import TaskResult


class SearchCounter(TreeCounter, Protocol):
    """A counter of all of a run's baskets."""

    @property
    def item_counts(self) -> Ints:
        """The count of each g-item, with the number of baskets at 0."""

    def supports(self, sets: Sets) -> Ints:
        """The count of each set. An empty set has the number of baskets."""

    def count_afresh(self, batch: Batch) -> Ints:
        """Like `count`, but always from the baskets, even where a count is remembered."""

    def remember(self, sets: Sets, counts: Ints) -> None:
        """A hint that these counts will be asked for again."""

    def trim(self) -> None:
        """A hint that this is a good moment to forget counts, if they take too much memory."""

    @property
    def can_list_baskets(self) -> bool:
        """Whether `baskets` may be called. It may not where they have to stay in the database."""

    def baskets(self) -> Iterator[Ragged]:
        """Each basket's g-items, ancestors included, some baskets at a time."""

    @property
    def workers(self) -> int:
        """How many tasks can run side by side, if the counter is `concurrent`."""

    def start(self, task: Callable[["SearchCounter"], TaskResult]) -> Callable[[], TaskResult]:
        """Start a task on another thread. Returns the function that waits for its result.

        The counter must be `concurrent`, and the task must count with the one that it is given.
        """
