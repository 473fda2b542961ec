"""What the counters need from the database that holds the baskets."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from numpy.typing import NDArray

from gmine_sql.store.catalog import Survey

ColumnArrays: TypeAlias = Mapping[str, NDArray[Any]]


class Engine(Protocol):
    """A SQL engine with a table `baskets(basket_no, item_ids)`, for the length of one run.

    `table` gives the names by which queries call tables. What `send` and `keep` make is gone
    after the run.
    """

    dialect: str
    is_local: bool
    """Whether baskets reach this process without crossing a network."""
    baskets: int
    first_basket: int
    last_basket: int
    """The range of `basket_no`, which may have gaps."""
    items_per_basket: float
    """About how many sold items a basket has."""
    lays_out_by_slab: bool
    """Whether to make the blocks a slab at a time, since one query might run out of memory."""
    words_per_block: int
    words_per_batch: int
    """How many words one query should count, to be worth its start and to stay interruptible."""
    scans_per_query: int
    """Into how many scans a query should split the blocks, to keep the cores busy."""
    seconds_per_query: float

    def table(self, name: str) -> str:
        """What a table is called in this engine."""

    def set_g_items(self, survey: Survey) -> None:
        """Make `nearest_items(item_id, item)`, and `lineage(item, ancestor)`, for these g-items."""

    def kept_columns(self, names: Sequence[str], option: str) -> list[str]:
        """These kept columns as expressions. An unknown one is an error that blames `option`."""

    def number_baskets(self, name: str, expressions: Sequence[str], option: str) -> int:
        """Make the table `name(basket_no, key_no, key_0, key_1, ...)`, with a row for each basket.

        The keys are the values of a user's expressions on the kept columns. `key_no` numbers their
        combinations in rising order from 1, and is 0 where all are NULL. Returns the highest + 1.
        """

    def send(self, name: str, columns: ColumnArrays) -> None:
        """Make or replace a small table."""

    def keep(self, name: str, queries: list[str]) -> None:
        """Make a table of the queries' rows."""

    def fetch(self, query: str) -> ColumnArrays:
        """A query's columns, by name."""

    def stream(self, query: str) -> Iterator[list[NDArray[Any]]]:
        """A query's columns, some rows at a time, with lists laid end to end."""
