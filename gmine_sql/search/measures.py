"""The measures of a rule that need counts of other g-itemsets. The rest are SQL, in the views.

The rule skim -> bread holds in 2 of 2 baskets. Its best simpler rule is milk -> bread, which holds
in 3 of 4. So its `improvement` is 1 - 3/4, and its `interest` is 1 / (3/4):

>>> from gmine_sql.search.example import SHOP
>>> job = SHOP.job(min_count=2)
>>> rule = Rules(SHOP.sets("skim"), SHOP.sets("bread"), np.array([2]), np.array([2]))
>>> measured = Measurer(job, KnownCounts(job.taxonomy, 5, 0)).measure(rule, job.counter)
>>> measured.improvement.tolist(), measured.interest.round(2).tolist()
([0.25], [1.33])
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property, partial, reduce

import numpy as np

from gmine_sql.count.batch import pieces
from gmine_sql.count.known_counts import KnownCounts
from gmine_sql.kernels.arrays import Floats, Ints, Items, Sets, offsets
from gmine_sql.kernels.improvement import (
    LACKING,
    USED,
    ConfidenceCache,
    pass_on,
    raise_to_best_simpler,
)
from gmine_sql.kernels.threads import TASKS_PER_THREAD
from gmine_sql.model.generalizations import Generalizations
from gmine_sql.model.patterns import MeasuredRules, Rules
from gmine_sql.model.sets import packed, stacked, united
from gmine_sql.search.job import Job
from gmine_sql.search.search_counter import SearchCounter

RULES_AT_A_TIME = 1 << 14
LACKING_AT_A_TIME = 1 << 15
BYTES_PER_WAITING_RULE = 128
MAX_WAITING_RULES = 1 << 22
SHARDS = 251
"""Consequents are hashed to so many values, since one byte each sorts quickly."""
SIMPLER_PER_RULE = 5
"""About how many distinct simpler antecedents a rule brings, where there is a taxonomy."""
MAX_MEMO_SLOTS = 1 << 21
"""Enough for a million simpler antecedents. A rule that needs more has no `improvement`."""


class WaitingRules:
    """Lets rules wait as long as memory allows, and then measures them consequent by consequent.

    By then the search has made most of the counts that they need. And rules with one consequent
    share their simpler antecedents, of which the shortest are best met first.
    """

    def __init__(self, job: Job, known: KnownCounts, add: Callable[[MeasuredRules], None]) -> None:
        self._job, self._add = job, add
        self._measurer = Measurer(job, known)
        self._waiting: list[Rules] = []
        self._size = 0
        affordable = known.budget // BYTES_PER_WAITING_RULE
        self._most = min(max(affordable, RULES_AT_A_TIME), MAX_WAITING_RULES)

    def add(self, rules: Rules) -> None:
        """Take rules, and measure all that wait if no more fit."""
        self._waiting.append(rules)
        self._size += len(rules.counts)
        if self._size >= self._most:
            self.flush()

    def flush(self) -> None:
        """Measure the waiting rules, and pass them on in the same order in every run."""
        if not self._size:
            return
        left, right, counts, totals = zip(*sorted(self._waiting, key=_width))
        rules = Rules(stacked(left), stacked(right), np.concatenate(counts), np.concatenate(totals))
        self._waiting, self._size = [], 0
        del left, right, counts, totals
        counter = self._job.counter
        started: deque[Callable[[], MeasuredRules]] = deque()
        for rows in _by_consequent(rules):
            task = partial(self._measure_rows, rules, rows)
            if counter.concurrent and counter.workers > 1 and len(rows) < len(rules.counts):
                started.append(counter.start(task))
            else:
                self._add(task(counter))
            if len(started) >= TASKS_PER_THREAD * counter.workers:
                self._add(started.popleft()())
        while started:
            self._add(started.popleft()())

    def _measure_rows(self, rules: Rules, rows: Ints, counter: SearchCounter) -> MeasuredRules:
        some = Rules._make(field.take(rows, axis=0) for field in rules)
        return self._measurer.measure(some._replace(consequents=packed(some.consequents)), counter)


def _by_consequent(rules: Rules) -> Iterator[Ints]:
    """The rows in groups of about `RULES_AT_A_TIME`, with equal consequents in the same group."""
    shard = (reduce(np.add, rules.consequents.T) % SHARDS).astype(np.uint8)
    order, sizes = np.argsort(shard, kind="stable"), np.bincount(shard)
    bounds = offsets(sizes)
    for shards in pieces(sizes, RULES_AT_A_TIME):
        if len(rows := order[bounds[shards.start] : bounds[shards.stop]]):
            yield rows


class Measurer:
    """Works out the measures of rules.

    It is given the table of known counts, since the kernel for `improvement` reads it directly.
    """

    def __init__(self, job: Job, known: KnownCounts) -> None:
        self._job, self._known = job, known

    def measure(self, rules: Rules, counter: SearchCounter) -> MeasuredRules:
        """The rules with their measures. Threads may call this at once, each with its counter."""
        taxonomy = self._job.taxonomy
        confidence = rules.counts / rules.antecedent_counts
        if rules.consequents.shape[1] == 1:
            consequent_counts = counter.item_counts[rules.consequents[:, 0]]
        else:
            consequent_counts = counter.supports(rules.consequents)
        if taxonomy.is_flat:  # The two sides share nothing, and nothing is more general.
            shared = np.zeros((len(confidence), 1), np.int32)
            shared_counts = np.full(len(confidence), counter.item_counts[0])
            best, predicted = np.zeros(len(confidence)), np.full(len(confidence), np.nan)
        else:
            shared = taxonomy.in_common(rules.consequents, rules.antecedents)
            shared_counts = counter.supports(shared)
            best = self._without_a_shared_member(rules, counter)
            predicted = self._best_prediction(rules, counter)
        self._raise_to_best_simpler(best, rules, shared, confidence, counter)
        adjusted_lift = confidence * shared_counts / consequent_counts
        return MeasuredRules(
            rules,
            consequent_counts,
            shared_counts,
            confidence - best,
            confidence / predicted,
            *self._focus(rules, shared, adjusted_lift, counter),
        )

    def _raise_to_best_simpler(
        self, best: Floats, rules: Rules, shared: Sets, confidence: Floats, counter: SearchCounter
    ) -> None:
        """Raise `best` to the highest confidence of any simpler antecedent, the empty one included.

        `kernels.improvement.raise_to_best_simpler` goes through them until its list of lacking
        counts or its memo is full. Those counts are made here, and the kernel goes on. Where one
        rule has more simpler antecedents than the largest memo holds, `best` is NaN.
        """
        taxonomy = self._job.taxonomy
        width = rules.antecedents.shape[1]
        if not taxonomy.is_flat:
            width = int(reduce(np.add, taxonomy.closure_sizes[rules.antecedents.T]).max())
        expected = len(best) * (1 if taxonomy.is_flat else SIMPLER_PER_RULE)
        slots = min(1 << (4 * expected + 256).bit_length(), MAX_MEMO_SLOTS)
        memo, first, memo_began = ConfidenceCache.of(slots, LACKING_AT_A_TIME, width), 0, 0
        while first < len(best):
            left, right = rules.antecedents[first:], rules.consequents[first:]
            tables, coding = (self._known.slots[0], memo), self._known.coding
            done = raise_to_best_simpler(
                tables, coding, taxonomy.parents, left, right, confidence[first:], best[first:]
            )
            if lacking := memo.filled[LACKING]:
                rows = memo.lacking[:lacking, 1]
                free = packed(memo.lacking_members[:lacking])
                both = [united(free, side.take(rows, axis=0)) for side in (shared[first:], right)]
                under, over = np.split(counter.supports(stacked(both)), 2)
                pass_on((memo,), over / under, best[first:])
                counter.trim()
            first += done
            if first < len(best) and 2 * memo.filled[USED] >= slots:
                if slots == MAX_MEMO_SLOTS and first == memo_began:
                    best[first], first = np.nan, first + 1
                slots = min(4 * slots, MAX_MEMO_SLOTS)
                memo, memo_began = ConfidenceCache.of(slots, LACKING_AT_A_TIME, width), first

    def _without_a_shared_member(self, rules: Rules, counter: SearchCounter) -> Floats:
        """The highest confidence after generalising a member that the consequent contains too.

        That step leaves the rule's count as it is, so it cannot raise the confidence, and a second
        such step need not be tried.
        """
        is_shared = self._job.taxonomy.contains(rules.consequents, rules.antecedents)
        best = np.zeros(len(rules.counts))
        rows, _, _, counts = self._known.generalized(
            rules.antecedents, self._drop, rules.antecedents * is_shared, counter.count_afresh
        )
        np.maximum.at(best, rows, rules.counts[rows] / counts)
        return best

    def _best_prediction(self, rules: Rules, counter: SearchCounter) -> Floats:
        """The highest confidence that a one-step more general rule predicts, or NaN."""
        swaps = self._generalise
        both = united(rules.antecedents, rules.consequents)
        rows, columns, swap, counts = counter.generalized(both, swaps)
        given = rules.antecedent_counts[rows]
        on_left = columns < rules.antecedents.shape[1]
        given[on_left] = counter.generalized(rules.antecedents, swaps).counts
        predicted = counts / given * np.where(on_left, 1, self._share_of_parent[swap])
        best = np.zeros(len(rules.counts))
        np.maximum.at(best, rows, predicted)
        return np.where(best > 0, best, np.nan)

    def _focus(
        self, rules: Rules, shared: Sets, adjusted_lift: Floats, counter: SearchCounter
    ) -> tuple[Items, Floats]:
        """The consequent's g-item that has the highest adjusted lift on its own, and that lift."""
        focus = rules.consequents[:, 0].copy()
        several = np.flatnonzero(rules.consequents[:, 1:2])
        lift = adjusted_lift
        lift[several] = 0
        for column in rules.consequents.T if len(several) else ():
            rows = several[column[several] != 0]
            items = column[rows]
            together = counter.supports(united(rules.antecedents.take(rows, 0), items[:, None]))
            given = self._job.taxonomy.in_common(items[:, None], shared.take(rows, 0))
            confidence = together / rules.antecedent_counts[rows]
            own = confidence * counter.supports(given) / counter.item_counts[items]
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
        """For each (child, parent) edge, the share of the parent's baskets that hold the child."""
        counts, parents = self._job.counter.item_counts, self._job.taxonomy.parents
        return counts[parents.keys()] / np.maximum(counts[parents.values], 1)


def _width(rules: Rules) -> int:
    return int(rules.antecedents.shape[1])
