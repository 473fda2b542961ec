"""Brings baskets from the engine to the memory counter, a slab at a time."""

from collections.abc import Iterator

import numpy as np

from gmine_sql.count.dialect import counting_query, rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.layout import Layout
from gmine_sql.kernels.arrays import Items, Ragged, offsets


class Handover:
    """The sold items of all baskets or, given `required_sold`, of those that hold one of these."""

    def __init__(self, engine: Engine, layout: Layout, required_sold: Items | None = None) -> None:
        self._engine, self._layout, self._gates = engine, layout, required_sold
        self.query = ""
        """The query that ran last."""

    def __iter__(self) -> Iterator[Ragged]:
        engine, name = self._engine, "slab" if self._gates is None else "filtered_slab"
        if self._gates is not None:
            engine.send("required_sold", {"item_id": self._gates})
        for first, last in self._layout.slabs:
            query = counting_query(engine, name, first=first, last=last)
            self.query = rendered(query, engine.dialect)
            for sizes, sold in engine.stream(self.query):
                yield Ragged(offsets(sizes), np.require(sold, np.int32, ["C", "W"]))
