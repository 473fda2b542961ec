"""The plan of a run: what it may use, and when it moves from the SQL counter to the memory counter.

A plan decides from the size of the data and from the cost model, never from a clock. So the same
plan makes the same choices on the same data, and the stored plan explains a run's batches.
"""

import os
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from gmine_sql.count.costs import Costs, Sizes
from gmine_sql.kernels import jit
from gmine_sql.kernels.arrays import Ints
from gmine_sql.options import size_in_bytes
from gmine_sql.store.session import Session

BASKETS_PER_BYTE = 7.5
"""Of a bitmap, in which some bits are padding."""
MAX_THREADS = 1024
"""Each thread gets working memory of its own, so more would only cost."""
BYTES_PER_ROW = 32
"""Of a slab, with the copies that are made on its way."""
BYTES_PER_LISTED_ROW = 14
"""Two lists take 8. The rest is for frequent pairs, and for baskets above the average length."""
MAX_LISTED_ROWS = 1 << 29
"""Tallies have 32 bits."""
BYTES_PER_WAITING_COUNT = 4096
"""A count may become a node, and a batch's nodes may wait on every level of the tree."""


@dataclass(frozen=True)
class Plan:
    """A `Database` holds a plan with open choices, and `settled` completes it for each run."""

    counting: str = "auto"
    batch_size: int | None = None
    memory_budget: int = 0
    threads: int = 0
    kernels_loaded: bool | None = None
    """Whether the process had its compiled kernels already, so that memory costs no waiting."""
    sql_batches: int | None = None
    """If set, "auto" leaves SQL after exactly this many batches, whatever the costs say."""
    costs: Costs = field(default_factory=Costs)
    sizes: Sizes = field(default_factory=Sizes)

    def settled(self, session: Session, **chosen: Any) -> Self:
        """Add the user's choices. The rest follows DuckDB's settings, and so the machine."""
        plan = replace(self, **{name: each for name, each in chosen.items() if each is not None})
        memory_limit, cores = session.rows("catalog.means")[0]
        return replace(
            plan,
            memory_budget=plan.memory_budget or _bytes_of(memory_limit) // 4,
            threads=min(plan.threads or min(cores, os.cpu_count() or 1), MAX_THREADS),
            kernels_loaded=jit.is_loaded() if plan.kernels_loaded is None else plan.kernels_loaded,
        )

    def leaves_sql(self, batches: int, seconds: float) -> bool:
        """Whether to count in memory, after this many batches in SQL.

        `seconds` estimates those batches and the next one. Once they cost as much as loading the
        kernels, it loads them, so a run never takes much over twice its time by the better way.
        """
        if self.counting != "auto":
            return self.counting == "memory"
        if self.sql_batches is not None:
            return batches >= self.sql_batches
        return bool(self.kernels_loaded) or seconds > self.costs.loading_kernels

    def with_share(self, share: float) -> Self:
        """The plan for a counter that may take only a part of the budget."""
        return replace(self, memory_budget=int(self.memory_budget * share))

    def described(self) -> dict[str, Any]:
        """The plan as it is stored with its run."""
        return asdict(self)

    @property
    def bytes_for_known_counts(self) -> int:
        return self.memory_budget // 8

    @property
    def bytes_for_slab(self) -> int:
        return self.memory_budget // 8

    @property
    def bytes_for_bitmaps(self) -> int:
        return self.memory_budget - self.bytes_for_known_counts - self.bytes_for_slab

    def rows_per_slab(self, is_local: bool) -> int:
        sizes = self.sizes
        most = sizes.most_rows_per_slab if is_local else sizes.most_rows_per_remote_slab
        return min(max(self.bytes_for_slab // BYTES_PER_ROW, sizes.least_rows_per_slab), most)

    def baskets_in_bitmaps(self, items: int) -> int:
        """How many baskets fit in memory at once, with a bitmap for each of so many g-items."""
        return int(self.bytes_for_bitmaps * BASKETS_PER_BYTE / items)

    def baskets_in_lists(self, extended_per_basket: float) -> int:
        """The same as lists, for baskets that hold so many g-items on average."""
        rows = min(self.bytes_for_bitmaps // BYTES_PER_LISTED_ROW, MAX_LISTED_ROWS)
        return int(rows / (extended_per_basket + 1))

    def prefers_lists(self, counts: Ints, baskets: int, has_taxonomy: bool) -> bool:
        """Whether g-items with about these counts are so sparse that tallies of pairs pay."""
        if len(counts) < self.sizes.least_screened_items:
            return False
        costs, rows = self.costs, int(counts.sum())
        on_bitmaps = len(counts) * costs.per_pair(baskets, has_taxonomy)
        saved = on_bitmaps - costs.of_tallies(counts, baskets, rows)
        return bool(saved[saved > 0].sum() > rows * costs.listing_per_extended_row)

    def counts_per_batch(self, walkers: int) -> int:
        """The largest batch whose descendants fit, when so many threads each walk one."""
        return max(self.memory_budget // (BYTES_PER_WAITING_COUNT * walkers), 1 << 14)


def _bytes_of(memory_limit: str) -> int:
    """DuckDB's limit. Where it has been lifted, the machine's memory stands in for it."""
    if memory_limit[:1].isdigit() and not memory_limit.endswith("PiB"):
        return size_in_bytes("DuckDB's memory_limit", memory_limit)
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
