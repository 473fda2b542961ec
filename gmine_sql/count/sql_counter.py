"""The SQL counter: one query for each batch, and no basket enters Python.

The baskets are turned once into `blocks`: for each g-item, bitmaps of 64 baskets a word, with
`words_per_block` words side by side in a row. A batch goes to the engine as two small tables, its
heads and its wanted counts, so batches share their query.
"""

import numpy as np

from gmine_sql.count.batch import Batch, Counter
from gmine_sql.count.block_queries import block_queries
from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.layout import Layout
from gmine_sql.kernels.arrays import Ints, spread
from gmine_sql.store.catalog import Survey

HEAD_STEP = 4
"""Heads are padded to a multiple of this, since Spark compiles a query for each length."""


class SqlCounter(Counter):
    """Counts in the engine, on blocks that it makes there for the g-items of a survey."""

    def __init__(self, engine: Engine, layout: Layout, survey: Survey) -> None:
        items = len(survey.ids)
        engine.set_g_items(survey)
        self._engine, words = engine, -(-engine.baskets // 64)
        self._queries = block_queries(engine, layout.words_per_block)
        self._counts_by_head_length: dict[int, str] = {}
        # Each query scans all blocks, so it should make several counts for each g-item.
        self.capacity = min(max(engine.words_per_batch // words, 4 * items), 1 << 20)
        self.query = self._counts(HEAD_STEP)
        """The query that ran last."""
        slabs = layout.slabs_for_blocks(engine)
        layouts = [self._queries.layout(first, last, items) for first, last in slabs]
        engine.keep("blocks", [rendered(query, engine.dialect) for query in layouts])

    def count(self, batch: Batch) -> Ints:
        batch = batch.nodes(batch.sizes > 0)  # A node with no items would give a row with no slot.
        node, position = spread(batch.start, batch.stop)
        counts = np.zeros(len(node), np.int64)
        self._engine.send(
            "wanted", {"slot": np.arange(len(node)), "node": node, "item": batch.items[position]}
        )
        members = np.count_nonzero(batch.heads, axis=1)
        longest = int(members.max(initial=1))
        columns = np.zeros((longest + -longest % HEAD_STEP, len(batch)), np.int32)
        columns[:longest] = batch.heads[:, :longest].T
        heads = {f"h{k}": column for k, column in enumerate(columns)}
        self._engine.send("heads", {"node": np.arange(len(batch)), "members": members, **heads})
        self.query = self._counts(len(columns))
        found = self._engine.fetch(self.query)
        counts[found["slot"]] = found["baskets"]
        return counts

    def _counts(self, head_length: int) -> str:
        if head_length not in self._counts_by_head_length:
            query = rendered(self._queries.counts(head_length), self._engine.dialect)
            self._counts_by_head_length[head_length] = query
        return self._counts_by_head_length[head_length]
