"""Counts of given g-itemsets in each group of baskets, in SQL and in memory.

Strata, months, stores, customers and held-out weeks are all groups, so findings, affinities, scores
and comparisons all rest on this one operation.
"""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from gmine_sql.count.batch import pieces
from gmine_sql.count.block_queries import word_columns, word_sum
from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping
from gmine_sql.count.layout import BASKETS_PER_WORD, Layout
from gmine_sql.count.plan import BASKETS_PER_BYTE
from gmine_sql.count.recording import BatchRecord, Recorder
from gmine_sql.kernels.arrays import Items, Ragged, Sets, offsets
from gmine_sql.kernels.group_counts import GroupCounts, added, rows_in_order
from gmine_sql.kernels.threads import Threads
from gmine_sql.store.templates import template

if TYPE_CHECKING:
    from gmine_sql.count.grouped_bitmaps import GroupedBitmaps

MAX_WORDS_PER_BLOCK = 16
BYTES_PER_GROUP_NUMBER = 4


class SqlGroupCounter:
    """Lays the baskets out in blocks that each hold one group, and adds the group to GROUP BY."""

    def __init__(
        self, engine: Engine, layout: Layout, grouping: Grouping, members: Ragged, record: Recorder
    ) -> None:
        """`members` has, for each sold item's id, the g-items that a basket holds by having it."""
        self._engine, self._grouping, self._record = engine, grouping, record
        slabs = layout.slabs_for_blocks(engine)
        words = engine.baskets // (BASKETS_PER_WORD * len(grouping) * len(slabs)) + 1
        self._width = min(words, MAX_WORDS_PER_BLOCK)
        self._words = engine.baskets // BASKETS_PER_WORD + len(grouping)
        engine.send("members", {"item_id": members.keys().astype(np.int32), "item": members.values})
        layouts = [
            template("count/groups.layout").format(
                grouped=grouping.baskets,
                members=engine.table("members"),
                first=first,
                last=last,
                width=self._width,
                bit=template("count/counter.bit"),
                block_words=word_columns("count/counter.block_word", self._width),
            )
            for first, last in slabs
        ]
        engine.keep("group_blocks", [rendered(query, engine.dialect) for query in layouts])

    def count(self, sets: Sets) -> GroupCounts:
        """The counts of some g-itemsets, none of them empty."""
        engine, query = self._engine, self._counts_query()
        sizes = np.count_nonzero(sets, axis=1)
        parts = []
        for rows in pieces(sizes, max(engine.words_per_batch // (16 * self._words), 1024)):
            started, (row, column) = time.perf_counter(), np.nonzero(sets[rows])
            row += rows.start
            asked = {"node": row, "members": sizes[row], "item": sets[row, column]}
            engine.send("group_sets", asked)
            found = engine.fetch(query)
            parts.append((found["node"], found["group_code"], found["baskets"]))
            asked_for, seconds = rows.stop - rows.start, time.perf_counter() - started
            self._record(BatchRecord("sql", 1, asked_for, seconds, query))
        row, codes, counts = (np.concatenate(each).astype(np.int64) for each in zip(*parts))
        starts = offsets(np.bincount(row, minlength=len(sets)))
        return GroupCounts(starts, self._grouping.groups_of(codes), counts)

    def _counts_query(self) -> str:
        query = template("count/groups.counts").format(
            group_sets=self._engine.table("group_sets"),
            group_blocks=self._engine.table("group_blocks"),
            sum_of_common_bits=word_sum("count/groups.common_bits", self._width),
        )
        return rendered(query, self._engine.dialect)


class MemoryGroupCounter:
    """Sorts each slab's baskets by group, so that a group is a range of bits in every bitmap.

    It keeps the bitmaps if all fit in `budget`. Otherwise the baskets pass through for each call.
    """

    def __init__(
        self,
        engine: Engine,
        layout: Layout,
        grouping: Grouping,
        members: Ragged,
        budget: int,
        threads: Threads,
        record: Recorder,
    ) -> None:
        self._engine, self._layout, self._grouping = engine, layout, grouping
        self._members, self._threads, self._record = members, threads, record
        self._items = int(members.values.max(initial=0)) + 1
        bytes_per_basket = self._items / BASKETS_PER_BYTE + BYTES_PER_GROUP_NUMBER
        self._fitting = max(int(budget / bytes_per_basket), 8 * BASKETS_PER_WORD)
        self._kept = list(self._parts()) if engine.baskets <= self._fitting else None

    def count(self, sets: Sets) -> GroupCounts:
        """The counts of some g-itemsets, none of them empty."""
        started, total = time.perf_counter(), None
        sets = np.where(np.any(sets >= self._items, axis=1, keepdims=True), 0, sets)
        for part in self._kept or self._parts():
            counts = part.count(sets, self._threads)
            total = counts if total is None else GroupCounts(*added(*total, *counts))
        self._record(BatchRecord("memory", 1, len(sets), time.perf_counter() - started, None))
        assert total is not None, "An engine has at least one basket."
        return total

    def _parts(self) -> Iterator["GroupedBitmaps"]:
        from gmine_sql.count.grouped_bitmaps import GroupedBitmaps  # Loads the compiler.

        for baskets, groups in self._slabs():
            is_short = len(self._grouping) < 1 << 15  # NumPy sorts short numbers by radix.
            order = np.argsort(groups.astype(np.int16) if is_short else groups, kind="stable")
            for first in range(0, len(order), self._fitting):
                rows = order[first : first + self._fitting]
                ordered = Ragged(*rows_in_order(*baskets, rows))
                yield GroupedBitmaps(ordered, groups[rows], self._members, self._items)

    def _slabs(self) -> Iterator[tuple[Ragged, Items]]:
        engine, grouped = self._engine, self._grouping.baskets
        for first, last in self._layout.slabs:
            query = template("count/groups.slab").format(grouped=grouped, first=first, last=last)
            if batches := list(engine.stream(rendered(query, engine.dialect))):
                codes, sizes, sold = map(np.concatenate, zip(*batches))
                groups = self._grouping.groups_of(codes)
                yield Ragged(offsets(sizes), sold.astype(np.int32, copy=False)), groups
