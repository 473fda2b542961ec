"""What a run may use to count."""

import os
from typing import NamedTuple, Self

from gmine_sql.options import size_in_bytes
from gmine_sql.store.session import Session


class Means(NamedTuple):
    counting: str
    batch_size: int | None
    memory_budget: int
    threads: int

    @classmethod
    def of(
        cls,
        session: Session,
        counting: str = "auto",
        batch_size: int | None = None,
        memory_budget: int | None = None,
        threads: int | None = None,
    ) -> Self:
        """The defaults follow DuckDB's settings, which follow the machine or its container."""
        memory_limit, cores = session.rows("catalog.means")[0]
        budget = memory_budget or size_in_bytes("DuckDB's memory_limit", memory_limit) // 4
        return cls(counting, batch_size, budget, threads or min(cores, os.cpu_count() or 1))

    @property
    def for_known_counts(self) -> int:
        return self.memory_budget // 8

    @property
    def for_rows(self) -> int:
        """For the slab of rows that is being handed over."""
        return self.memory_budget // 8

    @property
    def for_bitmaps(self) -> int:
        return self.memory_budget - self.for_known_counts - self.for_rows
