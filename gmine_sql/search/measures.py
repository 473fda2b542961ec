"""The measures of a rule that need counts of other g-itemsets. The rest are SQL, in the views."""

from collections.abc import Callable
from functools import partial

import numpy as np

from gmine_sql.kernels.arrays import Floats, Ints, Items, Sets, spread
from gmine_sql.kernels.improvement import Antecedents, raise_to_best_simpler
from gmine_sql.kernels.threads import Pipeline
from gmine_sql.model.patterns import MeasuredRules, Rules
from gmine_sql.model.sets import lengths, packed, stacked, united
from gmine_sql.search.job import Job

RULES_AT_A_TIME = 1 << 15
WANTED_AT_A_TIME = 1 << 16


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
        self._lots.start(partial(measure, self._job, rules), self._job.counting.concurrent)


def measure(job: Job, rules: Rules) -> MeasuredRules:
    closed = job.taxonomy.closure(rules.antecedents)
    in_both = job.taxonomy.contains(rules.consequents, closed)
    shared, free = packed(closed * in_both), packed(closed * ~in_both)
    consequent_counts = job.counting.supports(rules.consequents)
    shared_counts = job.counting.supports(shared)
    confidence = rules.counts / rules.antecedent_counts
    return MeasuredRules(
        rules,
        consequent_counts,
        shared_counts,
        confidence - _best_simpler(job, rules, shared, free, consequent_counts),
        confidence / _best_prediction(job, rules),
        *_focus(job, rules, shared, confidence * shared_counts / consequent_counts),
    )


def _best_simpler(job: Job, rules: Rules, shared: Sets, free: Sets, totals: Ints) -> Floats:
    """The best confidence of a simpler antecedent, the empty one included, for each consequent.

    Taking a shared g-item from an antecedent never raises its confidence, so that is tried only as
    a single step.
    """
    table, taxonomy = job.counting.table, job.taxonomy
    best = np.zeros(len(totals))
    rows, columns = np.nonzero(taxonomy.contains(rules.consequents, rules.antecedents))
    smaller = job.counting.supports(taxonomy.without(rules.antecedents, rows, columns))
    np.maximum.at(best, rows, rules.counts[rows] / smaller)

    left = table.fingerprints(rules.antecedents)
    both = table.fingerprints(united(rules.antecedents, rules.consequents))
    rows, most = np.flatnonzero(free[:, 0]), min(WANTED_AT_A_TIME, 16 * len(best))
    while len(rows):
        open_rules = Antecedents(left[rows], both[rows], totals[rows], best[rows])
        done, lacking, wanted = raise_to_best_simpler(
            table.slots, free[rows], open_rules, taxonomy.parents, table.codes, most
        )
        sides = shared[rows[lacking]], rules.consequents[rows[lacking]]
        job.counting.supports(stacked([united(wanted, side) for side in sides]))
        best[rows], rows = open_rules.best, rows[~done]
    return best


def _best_prediction(job: Job, rules: Rules) -> Floats:
    """The highest confidence that a one-step more general rule predicts, or NaN if none does."""
    supports, item_counts = job.counting.supports, job.counting.item_counts
    best = np.full(len(rules.counts), np.nan)

    rows, general, _, _ = _generalised(job, rules.antecedents)
    predicted = supports(united(general, rules.consequents[rows])) / supports(general)
    np.fmax.at(best, rows, predicted)

    rows, general, items, parents = _generalised(job, rules.consequents)
    confidence = supports(united(rules.antecedents[rows], general)) / rules.antecedent_counts[rows]
    np.fmax.at(best, rows, confidence * item_counts[items] / item_counts[parents])
    return best


def _generalised(job: Job, sets: Sets) -> tuple[Ints, Sets, Items, Items]:
    """Every way to replace a member by a parent: the row, the new set, member and parent."""
    parents, members = job.taxonomy.parents, sets.ravel()
    place, position = spread(parents.starts[members], parents.starts[members + 1])
    rows, columns = np.divmod(place, sets.shape[1])
    general = sets.take(rows, axis=0)
    general[np.arange(len(rows)), columns] = parents.values[position]
    return rows, general, members[place], parents.values[position]


def _focus(job: Job, rules: Rules, shared: Sets, adjusted_lift: Floats) -> tuple[Items, Floats]:
    """The consequent's g-item that has the highest adjusted lift on its own, and that lift."""
    focus, lift = rules.consequents[:, 0].copy(), adjusted_lift
    several = lengths(rules.consequents) > 1
    rows, columns = np.nonzero(rules.consequents * several[:, None])
    items = rules.consequents[rows, columns][:, None]
    together = job.counting.supports(united(rules.antecedents[rows], items))
    given = job.counting.supports(shared[rows] * job.taxonomy.contains(items, shared[rows]))
    lifts = together / rules.antecedent_counts[rows] * given / job.counting.item_counts[items[:, 0]]
    order = np.lexsort((items[:, 0], lifts))
    focus[rows[order]], lift[rows[order]] = items[order, 0], lifts[order]
    return focus, lift
