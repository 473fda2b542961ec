"""The SQL counter: one query for each batch, and no basket enters Python.

The baskets are turned once into `blocks`: for each g-item, bitmaps of 64 baskets a word, with
`words_per_block` words side by side in a row. A batch goes to the engine as two small tables, its
heads and its wanted counts, so every batch runs the same query.
"""

import numpy as np

from gmine_sql.count.batch import Batch
from gmine_sql.count.dialect import counting_query, rendered
from gmine_sql.count.engine import Engine
from gmine_sql.kernels.arrays import Ints, spread

SLAB_BYTES = 32 << 20


class SqlCounter:
    def __init__(self, engine: Engine, items: int) -> None:
        """The engine must hold `lifts(item_id, item)`: the g-items that each sold item supports."""
        self._engine, self._items = engine, items
        words = -(-engine.baskets // 64)
        self._words = range(min(engine.words_per_block, words))
        self.capacity = min(max(engine.words_per_batch // words, 64), 1 << 20)
        self.query = self._counts()
        engine.keep("blocks", [self._blocks(*slab) for slab in engine.slabs(SLAB_BYTES)])

    def count(self, batch: Batch) -> Ints:
        node, position = spread(batch.start, batch.stop)
        self._engine.send(
            "wanted", {"slot": np.arange(len(node)), "node": node, "item": batch.items[position]}
        )
        node_of, column = np.nonzero(batch.heads)
        members = np.count_nonzero(batch.heads, axis=1)[node_of]
        self._engine.send(
            "heads", {"node": node_of, "item": batch.heads[node_of, column], "members": members}
        )
        found = self._engine.fetch(self.query)
        counts = np.zeros(len(node), np.int64)
        counts[found["slot"]] = found["baskets"]
        return counts

    def _query(self, name: str, **parts: object) -> str:
        return counting_query(self._engine, name, width=len(self._words), **parts)

    def _each_word(self, name: str, separator: str = ", ") -> str:
        return separator.join(self._query(name, j=j) for j in self._words)

    def _blocks(self, first: int, last: int) -> str:
        rows = self._query("blocks", first=first, last=last, words=self._each_word("block_word"))
        names = ", ".join(f"w{j}" for j in self._words)
        return rendered(
            self._query("layout", rows=rows, names=names, items=self._items), self._engine.dialect
        )

    def _counts(self) -> str:
        query = self._query(
            "counts",
            filtered=self._query("filtered", filters=self._each_word("filter_word")),
            item_join=self._query("item_join"),
            found=self._each_word("found", " + "),
            any_basket=" | ".join(f"filtered.f{j}" for j in self._words),
        )
        return rendered(query, self._engine.dialect)
