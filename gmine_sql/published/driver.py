"""Runs MFGI_class and EGR_class on a job, with the counters and tables that all searches share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gmine_sql.errors import LimitError
from gmine_sql.messages import Message
from gmine_sql.model.patterns import Itemsets, Rules
from gmine_sql.model.sets import as_sets
from gmine_sql.published.egr_class import EgrClass
from gmine_sql.published.forest import Closure, Forest, GItemset
from gmine_sql.published.mfgi_class import MfgiClass
from gmine_sql.published.scans import Scanner, Visit
from gmine_sql.published.trace import Trace, Traced
from gmine_sql.search import classification
from gmine_sql.search.job import Job

DEFAULT_NUM = 10_000
MAX_MAXIMAL_SETS = 20_000
MAX_MAXIMAL_SETS_WITH_RULES = 5000
FEW_ITEMS = 12
"""So few frequent g-items cannot form too many maximal sets."""


def run_published(
    job: Job,
    add_itemsets: Callable[[Itemsets], None],
    add_rules: Callable[[Rules], None],
    trace: Trace | None = None,
) -> None:
    """The tree starts from the frequent g-items, which one scan of single g-items has found."""
    items = job.items.tolist()
    forest, (num, sigma) = Forest.of(job.searched, items), job.batching
    counts = job.counter.item_counts.tolist()
    scanner = Scanner(forest, counts[0], job.counter.count_afresh, num or DEFAULT_NUM, sigma)
    scanner.known.update({forest.closure([item]): counts[item] for item in items})

    def note(tree: GItemset | None, visit: Visit[Any]) -> None:
        if trace:
            closures = map(forest.closure, visit.counts)
            known = {forest.most_specific(each): scanner.known[each] for each in closures}
            trace.add(Traced(tree, visit.path, visit.node.written, known, visit.step.outcome))

    mfgi = MfgiClass(forest, scanner, job.min_count)
    candidates = list(mfgi.candidates(lambda visit: note(None, visit))) if items else []
    if candidates:
        itemsets, supports, witnesses = zip(*candidates)
        add_itemsets(Itemsets(as_sets(itemsets), np.array(supports), np.array(witnesses, np.int32)))
    job.prunings.update(mfgi.prunings)

    if job.min_confidence is not None:
        egr = EgrClass(forest, scanner, job.min_confidence)
        maximal = (each.itemset for each in candidates if not each.witness)
        if found := egr.rules(maximal, note):
            add_rules(_as_rules(forest, scanner, found))
        job.prunings.update(egr.prunings)
    job.prunings.update(scans=scanner.scans, frequencies=scanner.frequencies)


def refuse_beyond_reach(job: Job) -> None:
    """Size the job up with the default search, which is far quicker."""
    most = MAX_MAXIMAL_SETS if job.min_confidence is None else MAX_MAXIMAL_SETS_WITH_RULES
    found = 0

    def add(candidates: Itemsets) -> None:
        nonlocal found
        found += int(np.count_nonzero(candidates.witness == 0))
        if found > most:
            raise LimitError(
                Message(
                    'This run has over {most:,} maximal g-itemsets, and {algorithm="published"} is '
                    "plain Python, too slow for that. Raise the threshold, or leave {algorithm} "
                    "out.",
                    most=most,
                )
            )

    if len(job.items) > FEW_ITEMS:
        classification.find_itemsets(job, "maximal", add)


def _as_rules(forest: Forest, scanner: Scanner, rules: list[tuple[Closure, Closure]]) -> Rules:
    antecedents, wholes = map(list, zip(*rules))
    consequents = [
        [item for item in forest.most_specific(whole) if not antecedent >> item & 1]
        for antecedent, whole in rules
    ]
    counts, antecedent_counts = np.split(np.array(scanner.frequencies_of(wholes + antecedents)), 2)
    left = as_sets([forest.most_specific(each) for each in antecedents])
    return Rules(left, as_sets(consequents), counts, antecedent_counts)
