"""The measures of a rule that need counts of other g-itemsets. The rest are SQL, in the views."""

from collections.abc import Callable
from functools import cached_property, partial, reduce

import numpy as np

from gmine_sql.count.batch import pieces
from gmine_sql.kernels.arrays import Floats, Ints, Items, Sets, offsets
from gmine_sql.kernels.improvement import (
    LACKING,
    USED,
    ConfidenceCache,
    pass_on,
    raise_to_best_simpler,
)
from gmine_sql.kernels.threads import Pipeline
from gmine_sql.model.generalizations import Generalizations
from gmine_sql.model.patterns import MeasuredRules, Rules
from gmine_sql.model.sets import packed, stacked, united
from gmine_sql.search.job import Job

RULES_AT_A_TIME = 1 << 14
LACKING_AT_A_TIME = 1 << 15
BYTES_PER_WAITING_RULE = 128
MAX_WAITING_RULES = 1 << 22
SHARDS = 251
SIMPLER_PER_RULE = 5
"""About how many distinct simpler antecedents a rule brings, where there is a taxonomy."""
MAX_MEMO_SLOTS = 1 << 21
"""Room for a million simpler antecedents. A rule that needs more has no `improvement`."""


def measured(job: Job, rules: Rules) -> MeasuredRules:
    """A few rules with their measures, at once."""
    return Measurer(job, lambda _: None).measure(rules)


class Measurer:
    """Lets rules wait as long as memory allows, and then measures them consequent by consequent.

    By then the search has made most of the counts that they need. And rules with one consequent
    share their simpler antecedents, of which the shortest are best met first.
    """

    def __init__(self, job: Job, add: Callable[[MeasuredRules], None]) -> None:
        self._job, self._add = job, add
        self._waiting: list[Rules] = []
        self._size = 0
        affordable = job.counting.plan.bytes_for_known_counts // BYTES_PER_WAITING_RULE
        self._most = min(max(affordable, RULES_AT_A_TIME), MAX_WAITING_RULES)

    def add(self, rules: Rules) -> None:
        self._waiting.append(rules)
        self._size += len(rules.counts)
        if self._size >= self._most:
            self.flush()

    def flush(self) -> None:
        if not self._size:
            return
        counting = self._job.counting
        left, right, counts, totals = zip(*sorted(self._waiting, key=_width))
        rules = Rules(stacked(left), stacked(right), np.concatenate(counts), np.concatenate(totals))
        self._waiting, self._size = [], 0
        del left, right, counts, totals
        shard = (reduce(np.add, rules.consequents.T) % SHARDS).astype(np.uint8)
        order, sizes = np.argsort(shard, kind="stable"), np.bincount(shard)
        bounds, lots = offsets(sizes), Pipeline[MeasuredRules](counting.threads)
        for shards in pieces(sizes, RULES_AT_A_TIME):
            rows = order[bounds[shards.start] : bounds[shards.stop]]
            if len(rows):
                aside = counting.concurrent and len(rows) < len(order)
                lots.start(partial(self._measure_rows, rules, rows), aside)
            while lots.full:
                self._add(lots.finish())
        while lots:
            self._add(lots.finish())

    def _measure_rows(self, rules: Rules, rows: Ints) -> MeasuredRules:
        some = Rules._make(field.take(rows, axis=0) for field in rules)
        return self.measure(some._replace(consequents=packed(some.consequents)))

    def measure(self, rules: Rules) -> MeasuredRules:
        taxonomy, counting = self._job.taxonomy, self._job.counting
        confidence = rules.counts / rules.antecedent_counts
        if rules.consequents.shape[1] == 1:
            consequent_counts = counting.item_counts[rules.consequents[:, 0]]
        else:
            consequent_counts = counting.supports(rules.consequents)
        if taxonomy.is_flat:  # The two sides share nothing, and nothing is more general.
            shared = np.zeros((len(confidence), 1), np.int32)
            shared_counts = np.full(len(confidence), counting.item_counts[0])
            best, predicted = np.zeros(len(confidence)), np.full(len(confidence), np.nan)
        else:
            shared = taxonomy.in_common(rules.consequents, rules.antecedents)
            shared_counts = counting.supports(shared)
            best, predicted = self._without_a_shared_member(rules), self._best_prediction(rules)
        self._raise_to_best_simpler(best, rules, shared, confidence)
        return MeasuredRules(
            rules,
            consequent_counts,
            shared_counts,
            confidence - best,
            confidence / predicted,
            *self._focus(rules, shared, confidence * shared_counts / consequent_counts),
        )

    def _raise_to_best_simpler(
        self, best: Floats, rules: Rules, shared: Sets, confidence: Floats
    ) -> None:
        """Simpler antecedents include the empty one. Where there are too many, `best` is NaN."""
        taxonomy, counting = self._job.taxonomy, self._job.counting
        width = rules.antecedents.shape[1]
        if not taxonomy.is_flat:
            width = int(reduce(np.add, taxonomy.closure_sizes[rules.antecedents.T]).max())
        expected = len(best) * (1 if taxonomy.is_flat else SIMPLER_PER_RULE)
        slots = min(1 << (4 * expected + 256).bit_length(), MAX_MEMO_SLOTS)
        memo, first, memo_began = ConfidenceCache.of(slots, LACKING_AT_A_TIME, width), 0, 0
        while first < len(best):
            left, right = rules.antecedents[first:], rules.consequents[first:]
            tables, coding = (counting.table.slots[0], memo), counting.table.coding
            done = raise_to_best_simpler(
                tables, coding, taxonomy.parents, left, right, confidence[first:], best[first:]
            )
            if lacking := memo.filled[LACKING]:
                rows = memo.lacking[:lacking, 1]
                free = packed(memo.lacking_members[:lacking])
                both = [united(free, side.take(rows, axis=0)) for side in (shared[first:], right)]
                under, over = np.split(counting.supports(stacked(both)), 2)
                pass_on((memo,), over / under, best[first:])
                counting.table.trim()
            first += done
            if first < len(best) and 2 * memo.filled[USED] >= slots:
                if slots == MAX_MEMO_SLOTS and first == memo_began:
                    best[first], first = np.nan, first + 1
                slots = min(4 * slots, MAX_MEMO_SLOTS)
                memo, memo_began = ConfidenceCache.of(slots, LACKING_AT_A_TIME, width), first

    def _without_a_shared_member(self, rules: Rules) -> Floats:
        """That never raises an antecedent's confidence, so it is tried only as a single step."""
        is_shared = self._job.taxonomy.contains(rules.consequents, rules.antecedents)
        best = np.zeros(len(rules.counts))
        rows, _, _, counts = self._job.counting.swapped(rules.antecedents, self._drop, is_shared)
        np.maximum.at(best, rows, rules.counts[rows] / counts)
        return best

    def _best_prediction(self, rules: Rules) -> Floats:
        """The highest confidence that a one-step more general rule predicts, or NaN."""
        counting, swaps = self._job.counting, self._generalise
        both = united(rules.antecedents, rules.consequents)
        rows, columns, swap, counts = counting.swapped(both, swaps)
        given = rules.antecedent_counts[rows]
        on_left = columns < rules.antecedents.shape[1]
        given[on_left] = counting.swapped(rules.antecedents, swaps).counts
        predicted = counts / given * np.where(on_left, 1, self._share_of_parent[swap])
        best = np.zeros(len(rules.counts))
        np.maximum.at(best, rows, predicted)
        return np.where(best > 0, best, np.nan)

    def _focus(self, rules: Rules, shared: Sets, adjusted_lift: Floats) -> tuple[Items, Floats]:
        """The consequent's g-item that has the highest adjusted lift on its own, and that lift."""
        counting, focus = self._job.counting, rules.consequents[:, 0].copy()
        several = np.flatnonzero(rules.consequents[:, 1:2])
        lift = adjusted_lift
        lift[several] = 0
        for column in rules.consequents.T if len(several) else ():
            rows = several[column[several] != 0]
            items = column[rows]
            together = counting.supports(united(rules.antecedents.take(rows, 0), items[:, None]))
            given = self._job.taxonomy.in_common(items[:, None], shared.take(rows, 0))
            confidence = together / rules.antecedent_counts[rows]
            own = confidence * counting.supports(given) / counting.item_counts[items]
            better = (own > lift[rows]) | ((own == lift[rows]) & (items > focus[rows]))
            focus[rows[better]], lift[rows[better]] = items[better], own[better]
        return focus, lift

    @cached_property
    def _drop(self) -> Generalizations:
        return Generalizations.for_all_parents(self._job.taxonomy, self._job.taxonomy.parents)

    @cached_property
    def _generalise(self) -> Generalizations:
        return Generalizations.for_one_parent(self._job.taxonomy)

    @cached_property
    def _share_of_parent(self) -> Floats:
        """By swap of `_generalise`."""
        counts, parents = self._job.counting.item_counts, self._job.taxonomy.parents
        return counts[parents.keys()] / np.maximum(counts[parents.values], 1)


def _width(rules: Rules) -> int:
    return int(rules.antecedents.shape[1])
