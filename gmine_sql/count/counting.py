"""Follows a run's plan: sends each batch to the SQL counter or to the memory counter."""

import time
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from gmine_sql.count.batch import Batch, Counter, Screened, TreeCounter, pieces
from gmine_sql.count.by_group import MemoryGroupCounter, SqlGroupCounter
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping
from gmine_sql.count.handover import Handover
from gmine_sql.count.known_counts import KnownCounts
from gmine_sql.count.layout import Layout
from gmine_sql.count.plan import Plan
from gmine_sql.count.recording import BatchRecord, Recorder, RecordingCounter
from gmine_sql.count.self_join import JoiningSqlCounter
from gmine_sql.count.streamed import StreamedCounter
from gmine_sql.kernels.arrays import Ints, Items, Ragged, Sets, offsets
from gmine_sql.kernels.threads import TaskResult, Threads
from gmine_sql.model.generalizations import Generalizations, GeneralizedCounts
from gmine_sql.store.catalog import Survey


class Counting:
    """The counter of a whole run. It counts in SQL until the plan hands the baskets over.

    Searches see it as a `search.search_counter.SearchCounter`, where those methods are described.
    """

    def __init__(
        self, engine: Engine, survey: Survey, plan: Plan, record: Recorder = lambda _: None
    ) -> None:
        self._engine, self._survey, self.plan, self._record = engine, survey, plan, record
        self._layout = Layout.of(engine, plan)
        self.known = KnownCounts(survey.taxonomy, engine.baskets, plan.bytes_for_known_counts)
        self.threads = Threads(plan.threads)
        self._memory: RecordingCounter | None = None
        self._words = engine.baskets // 64 + 1
        self._extended_rows = int(survey.bounds.sum())
        self._likely_counts = _likely_counts(engine, survey)
        self._in_bitmaps = plan.baskets_in_bitmaps(survey.taxonomy.size)
        self._in_lists = plan.baskets_in_lists(self._likely_counts.sum() / max(engine.baskets, 1))
        self._fitting = max(self._in_bitmaps, self._in_lists)
        """How many baskets fit in memory at once."""
        self._sql_batches = 0
        laid_out = np.minimum(self._likely_counts * self._layout.words_per_block, self._words)
        self._sql_seconds = (
            self._extended_rows * plan.costs.sql_per_extended_row
            + int(laid_out.sum()) * plan.costs.sql_per_laid_out_word
        )
        """By the cost model, what the batches in SQL have taken, with laying out the blocks."""
        self._has_left_sql = plan.leaves_sql(0, self._sql_seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.threads.shutdown(wait=failure is None, cancel_futures=True)

    @cached_property
    def item_counts(self) -> Ints:
        """By g-item, with the number of baskets at 0."""
        return self.supports(np.arange(self._survey.taxonomy.size, dtype=np.int32)[:, None])

    @property
    def capacity(self) -> int:
        walkers = self.threads.count if self.concurrent else 1
        least = StreamedCounter.capacity // 2 * self._streams  # Each batch costs a pass.
        return min(self._counter_of_all().capacity, max(self.plan.counts_per_batch(walkers), least))

    @property
    def concurrent(self) -> bool:
        return self._memory is not None and self._words < self.plan.sizes.words_worth_a_lookup

    def count(self, batch: Batch) -> Ints:
        if self._memory and self.concurrent:
            return self._memory.count(batch)
        return self.known.count(batch, self.count_afresh)

    def screen(self, batch: Batch, thresholds: Ints) -> Screened | None:
        self._consider_leaving_sql(batch)
        return self._counter_of_all().screen(batch, thresholds)

    def supports(self, sets: Sets) -> Ints:
        """The count of each set, from the table where it is known."""
        return self.known.supports(sets, self.count_afresh)

    def generalized(self, sets: Sets, steps: Generalizations) -> GeneralizedCounts:
        return self.known.generalized(sets, steps, sets, self.count_afresh)

    def remember(self, sets: Sets, counts: Ints) -> None:
        self.known.remember(sets, counts)

    def trim(self) -> None:
        self.known.trim()

    @property
    def workers(self) -> int:
        return self.threads.count

    def start(self, task: Callable[["Counting"], TaskResult]) -> Callable[[], TaskResult]:
        """Start a task on another thread. Returns the function that waits for its result.

        The task's counter shares the baskets and the known counts, but keeps a list of its own
        batches. They are recorded when the result is taken, on the thread that takes it.
        """
        batches: list[BatchRecord] = []
        own = copy(self)
        own._memory = self._counter_of_all().recording_to(batches.append)
        wait = self.threads.start(partial(task, own))

        def finish() -> TaskResult:
            result = wait()
            for batch in batches:
                self._record(batch)
            return result

        return finish

    @property
    def can_list_baskets(self) -> bool:
        return self.plan.counting != "sql"

    def baskets(self) -> Iterator[Ragged]:
        """Each basket's g-items, ancestors included, some baskets at a time."""
        from gmine_sql.kernels.tallies import extended  # Loads the compiler.

        for first, last in self._layout.slabs:
            slab = replace(self._layout, first_basket=first, last_basket=last)
            for sold in list(Handover(self._engine, slab)):  # The caller may run queries too.
                sizes, items = extended(
                    sold, self._survey.nearest_items, self._survey.taxonomy.closures
                )
                yield Ragged(offsets(sizes), items)

    def by_group(self, grouping: Grouping, items: Items) -> SqlGroupCounter | MemoryGroupCounter:
        """A counter of the g-itemsets of these g-items, in each group of baskets.

        It counts where the plan has the run count by now. Only the newest one may be used.
        """
        if self._streams:
            self._streaming.release_baskets()
        where = self._engine, self._layout, grouping, self._survey.members(items)
        plan, resident = self.plan, self._memory is not None
        if not self._streams and not self._fits_after_leaving_sql:
            return SqlGroupCounter(*where, self._record)
        fitting = self._in_bitmaps if self._engine.baskets <= self._in_bitmaps else self._in_lists
        taken = plan.bytes_for_bitmaps * self._engine.baskets // fitting if resident else 0
        budget = max(plan.bytes_for_bitmaps - taken, plan.bytes_for_slab)
        return MemoryGroupCounter(*where, budget, self.threads, self._record)

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        """Where not all baskets fit, hand over those that hold a head's rarest g-item."""
        if self._engine.baskets <= self._fitting or not self._has_left_sql:
            return
        counts, nearest_items, taxonomy = (
            self.item_counts,
            self._survey.nearest_items,
            self._survey.taxonomy,
        )
        costs, rarest = self.plan.costs, batch.rarest(counts)
        items = np.unique(rarest[counts[rarest] <= self._fitting])
        scan = (
            self._extended_rows * costs.handover_per_extended_row + self._engine.seconds_per_query
        )
        slow_share = self._streaming.passing_share if self._streams else 1
        for group in pieces(counts[items], self._fitting):
            rows = np.flatnonzero(np.isin(rarest, items[group]))
            saved = costs.subtree_over_root * self._seconds_on_all(batch.nodes(rows))
            if saved * slow_share > scan or self.plan.counting == "memory":
                under = taxonomy.at_or_below(np.isin(np.arange(taxonomy.size), items[group]))
                required_sold = np.unique(nearest_items.keys()[under[nearest_items.values]])
                if self._streams:
                    self._streaming.release_baskets()
                baskets = int(counts[items[group]].sum())
                yield (
                    rows,
                    SubtreeCounter(self._load(baskets, required_sold.astype(np.int32)), self),
                )

    def _seconds_on_all(self, batch: Batch) -> float:
        """What a batch takes on the counter of all baskets, before any handover."""
        costs = self.plan.costs
        bitmaps = int(batch.sizes.sum()) + self._survey.taxonomy.size  # Counted, and scanned.
        per_word = costs.streamed_per_word if self._streams else costs.sql_per_word
        return bitmaps * (self._words + 50) * per_word + self._engine.seconds_per_query

    @property
    def _streams(self) -> bool:
        """Whether baskets that do not fit should pass through memory, rather than stay in SQL."""
        too_many = self.plan.sizes.least_streamed_baskets <= self._fitting < self._engine.baskets
        return too_many and self._engine.is_local and self._has_left_sql

    @property
    def _fits_after_leaving_sql(self) -> bool:
        return self._has_left_sql and self._engine.baskets <= self._fitting

    def _consider_leaving_sql(self, batch: Batch) -> float:
        """Ask the plan about the next batch. Returns what that would cost in SQL."""
        if self._has_left_sql:
            return 0
        interpreted = int(batch.sizes.sum()) * self.plan.costs.interpreted_per_count
        seconds = self._seconds_on_all(batch) + interpreted
        self._has_left_sql = self.plan.leaves_sql(self._sql_batches, self._sql_seconds + seconds)
        return seconds

    def _counter_of_all(self) -> RecordingCounter:
        """The counter that has all baskets now."""
        if not self._memory and self._fits_after_leaving_sql:
            self._memory = self._load(self._engine.baskets, None)
        return self._memory or (self._streamed if self._streams else self._sql)

    def count_afresh(self, batch: Batch) -> Ints:
        """Count the whole batch in the baskets, with no look at the table of known counts."""
        self._sql_seconds += self._consider_leaving_sql(batch)
        self._sql_batches += not self._has_left_sql
        return self._counter_of_all().count(batch)

    @cached_property
    def _sql(self) -> RecordingCounter:
        data = self._engine, self._layout, self._survey
        return self._recorded(JoiningSqlCounter(*data, self._likely_counts, self.plan))

    @cached_property
    def _streamed(self) -> RecordingCounter:
        return self._recorded(self._streaming)

    @cached_property
    def _streaming(self) -> StreamedCounter:
        def counter_of(slabs: Iterable[Ragged], baskets: int) -> Counter:
            return self._in_memory(slabs, baskets, baskets / self._fitting)

        return StreamedCounter(self._engine, self._layout, self._fitting, counter_of)

    def _load(self, baskets: int, required_sold: Items | None) -> RecordingCounter:
        slabs, started = Handover(self._engine, self._layout, required_sold), time.perf_counter()
        counter = self._in_memory(slabs, baskets)
        self._record(BatchRecord("memory", 1, 0, time.perf_counter() - started, slabs.query))
        return self._recorded(counter)

    def _in_memory(self, slabs: Iterable[Ragged], baskets: int, share: float = 1) -> Counter:
        """A counter that takes this share of the budget."""
        from gmine_sql.count.bitmap_counter import BitmapCounter
        from gmine_sql.count.list_counter import ListCounter  # Loads the compiler.

        nearest_items, taxonomy = self._survey.nearest_items, self._survey.taxonomy
        plan, whole = self.plan.with_share(share), round(baskets / share)
        if whole > self._in_bitmaps or (whole <= self._in_lists and self._is_sparse):
            return ListCounter(slabs, nearest_items, taxonomy, plan, self.threads)
        return BitmapCounter(slabs, baskets, nearest_items, taxonomy.parents, plan, self.threads)

    @cached_property
    def _is_sparse(self) -> bool:
        has_taxonomy = not self._survey.taxonomy.is_flat
        return self.plan.prefers_lists(self._likely_counts, self._engine.baskets, has_taxonomy)

    def _recorded(self, counter: Counter) -> RecordingCounter:
        return RecordingCounter(counter, self.plan.batch_size, self._record)


class SubtreeCounter:
    """Counts some subtrees in memory, on only the baskets that can hold their g-itemsets."""

    concurrent = False

    def __init__(self, filtered: RecordingCounter, of_all: Counting) -> None:
        self.capacity, self.count, self.screen = filtered.capacity, filtered.count, filtered.screen
        self.generalized = of_all.generalized  # A more general g-itemset is in other baskets too.

    def hand_over(self, batch: Batch) -> Iterator[tuple[Ints, TreeCounter]]:
        """No counter is faster than this one."""
        return iter(())


def _likely_counts(engine: Engine, survey: Survey) -> Ints:
    """The survey's bounds are of all baskets, so for a segment they are scaled down."""
    counts = np.minimum(survey.bounds, engine.baskets)
    parents = np.diff(survey.taxonomy.parents.starts)
    if parents.max() > 1:  # The roots' bounds may count a sold item many times.
        return counts
    share = engine.baskets * engine.items_per_basket / max(survey.bounds[parents == 0].sum(), 1)
    return np.asarray(np.minimum(counts, np.ceil(survey.bounds * share)), np.int64)
