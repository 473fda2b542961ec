"""Brings baskets from the engine to the memory counter, a slab at a time."""

from collections.abc import Iterator

import numpy as np

from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.layout import Layout
from gmine_sql.kernels.arrays import Items, Ragged, offsets
from gmine_sql.store.templates import template


class Handover:
    """The sold items of all baskets or, given `required_sold`, of those that hold one of these."""

    def __init__(self, engine: Engine, layout: Layout, required_sold: Items | None = None) -> None:
        self._engine, self._layout, self._required_sold = engine, layout, required_sold
        self.query = ""
        """The query that ran last."""

    def __iter__(self) -> Iterator[Ragged]:
        engine, slab = self._engine, template("count/counter.slab")
        tables = {name: engine.table(name) for name in ("baskets", "required_sold")}
        if self._required_sold is not None:
            slab = template("count/counter.filtered_slab")
            engine.send("required_sold", {"item_id": self._required_sold})
        for first, last in self._layout.slabs:
            query = slab.format(first=first, last=last, **tables)
            self.query = rendered(query, engine.dialect)
            for sizes, sold in engine.stream(self.query):
                yield Ragged(offsets(sizes), np.require(sold, np.int32, ["C", "W"]))
