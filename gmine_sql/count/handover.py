"""Brings baskets from the engine to the memory counter, a slab at a time."""

from collections.abc import Iterator

import numpy as np

from gmine_sql.count.dialect import counting_query, rendered
from gmine_sql.count.engine import Engine, Rows
from gmine_sql.kernels.arrays import Items

DENSE_SPAN = 1 << 31


class Handover:
    """The rows of all baskets or, given `gates`, of those that hold one of these sold items."""

    def __init__(self, engine: Engine, budget: int, gates: Items | None = None) -> None:
        self._engine, self._budget, self._gates = engine, budget, gates
        self.query = ""
        """The query that ran last."""

    def __iter__(self) -> Iterator[Rows]:
        engine, name = self._engine, "rows" if self._gates is None else "filtered_rows"
        if self._gates is not None:
            engine.send("gates", {"item_id": self._gates})
        slabs = engine.slabs(self._budget)
        gapless = self._gates is None and slabs[-1][1] - slabs[0][0] < engine.baskets
        for first, last in slabs:
            narrow = last - first < DENSE_SPAN
            number = "INTEGER" if narrow else "BIGINT"
            query = counting_query(engine, name, first=first, last=last, number=number)
            self.query = rendered(query, engine.dialect)
            rows = engine.fetch(self.query)
            baskets, span = rows["basket"], last - first + 1
            if not narrow:
                numbers, baskets = np.unique(baskets, return_inverse=True)
                span = len(numbers)
            elif not gapless:
                present = np.zeros(span, np.bool_)
                present[baskets] = True
                baskets, span = np.cumsum(present, dtype=np.int32)[baskets] - 1, int(present.sum())
            yield Rows(
                np.require(baskets, np.int32, ["C", "W"]),
                np.require(rows["item_id"], np.int32, ["C", "W"]),
                span,
            )
