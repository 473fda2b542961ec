"""The measures of a rule that need counts of other g-itemsets. The rest are SQL, in the views."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from gmine_sql.kernels.arrays import Floats, Items, Sets
from gmine_sql.kernels.improvement import TOO_MANY, Room, raise_to_best_simpler
from gmine_sql.kernels.threads import Pipeline
from gmine_sql.model.patterns import MeasuredRules, Rules
from gmine_sql.model.sets import stacked, united
from gmine_sql.model.swaps import Swaps
from gmine_sql.search.job import Job

RULES_AT_A_TIME = 1 << 14
LACKING_AT_A_TIME = 1 << 15
MAX_SIMPLER = 1_000_000
"""The simpler antecedents double with each g-item. Beyond this, `improvement` is left unknown."""


def measured(job: Job, rules: Rules) -> MeasuredRules:
    """A few rules with their measures, at once."""
    return Measurer(job, lambda _: None).measure(rules)


class Measurer:
    """Gathers rules into large lots, so that the counts they lack take few batches."""

    def __init__(self, job: Job, add: Callable[[MeasuredRules], None]) -> None:
        self._job, self._add = job, add
        self._waiting: list[Rules] = []
        self._size = 0
        self._lots = Pipeline[MeasuredRules](job.counting.threads)

    def add(self, rules: Rules) -> None:
        self._waiting.append(rules)
        self._size += len(rules.counts)
        if self._size >= RULES_AT_A_TIME:
            self._start_lot()
            while self._lots.full:
                self._add(self._lots.finish())

    def flush(self) -> None:
        if self._size:
            self._start_lot()
        while self._lots:
            self._add(self._lots.finish())

    def _start_lot(self) -> None:
        left, right, counts, totals = zip(*self._waiting)
        rules = Rules(stacked(left), stacked(right), np.concatenate(counts), np.concatenate(totals))
        self._waiting, self._size = [], 0
        self._lots.start(partial(self.measure, rules), self._job.counting.concurrent)

    def measure(self, rules: Rules) -> MeasuredRules:
        shared = self._job.taxonomy.in_common(rules.consequents, rules.antecedents)
        consequent_counts = self._job.counting.supports(rules.consequents)
        shared_counts = self._job.counting.supports(shared)
        confidence = rules.counts / rules.antecedent_counts
        return MeasuredRules(
            rules,
            consequent_counts,
            shared_counts,
            confidence - self._best_simpler(rules, shared),
            confidence / self._best_prediction(rules),
            *self._focus(rules, shared, confidence * shared_counts / consequent_counts),
        )

    def _best_simpler(self, rules: Rules, shared: Sets) -> Floats:
        """The best confidence of a simpler antecedent, the empty one included, or NaN."""
        taxonomy, table = self._job.taxonomy, self._job.counting.table
        best, first, resume = self._without_a_shared_member(rules), 0, 0
        longest = int(taxonomy.closure_sizes[rules.antecedents].sum(axis=1).max())
        room = Room.of(MAX_SIMPLER, LACKING_AT_A_TIME, min(longest, taxonomy.size))
        while first < len(best):
            rest = rules.antecedents[first:], rules.consequents[first:], best[first:]
            done, resume, filled = raise_to_best_simpler(
                (table.slots[0], room), table.coding, taxonomy.parents, *rest, resume
            )
            rows = room.lacking_rules[:filled] + first
            free = taxonomy.most_specific(room.lacking[:filled])
            both = [united(free, side.take(rows, axis=0)) for side in (shared, rules.consequents)]
            under, over = np.split(self._job.counting.supports(stacked(both)), 2)
            np.maximum.at(best, rows, over / under)
            first += done
            if resume == TOO_MANY:
                best[first], first, resume = np.nan, first + 1, 0
            table.trim()
        return best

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
        for column in rules.consequents.T:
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
    def _drop(self) -> Swaps:
        return Swaps.for_all_parents(self._job.taxonomy, self._job.taxonomy.parents)

    @cached_property
    def _generalise(self) -> Swaps:
        return Swaps.for_one_parent(self._job.taxonomy)

    @cached_property
    def _share_of_parent(self) -> Floats:
        """By swap of `_generalise`."""
        counts, parents = self._job.counting.item_counts, self._job.taxonomy.parents
        return counts[parents.keys()] / np.maximum(counts[parents.values], 1)
