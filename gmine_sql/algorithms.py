"""Runs the algorithm that was asked for."""

from gmine_sql.count.known_counts import KnownCounts
from gmine_sql.model.patterns import Itemsets
from gmine_sql.published.driver import run_published
from gmine_sql.published.trace import Trace
from gmine_sql.search.apriori import basic, cumulate
from gmine_sql.search.classification import find_itemsets
from gmine_sql.search.job import Job, Results
from gmine_sql.search.lattice_search import LatticeSearch
from gmine_sql.search.measures import WaitingRules
from gmine_sql.search.prutax import prutax
from gmine_sql.search.rules import find_rules

_LISTING = {"prutax": prutax, "cumulate": cumulate, "basic": basic}


def search(
    job: Job,
    known: KnownCounts,
    algorithm: str,
    itemsets: str,
    rules: str,
    results: Results,
    trace: Trace | None = None,
) -> None:
    """Find the job's g-itemsets and rules in the given forms, and pass them to `results`.

    Algorithms that only list frequent g-itemsets leave the rules to the default search. The rules'
    measures read `known`, the counts that the job's counter has made so far.
    """

    def add_admitted(found: Itemsets) -> None:
        keep = job.constraints.admits(job.taxonomy, found.sets)
        results.add_itemsets(Itemsets(found.sets[keep], found.counts[keep]))

    to_measure = WaitingRules(job, known, results.add_rules)
    if algorithm == "lattice":
        lattice = LatticeSearch(job)
        lattice.mfgi_lattice(results.add_itemsets)
        if job.min_confidence is not None:
            lattice.egr_lattice(job.min_confidence, to_measure.add)
    elif algorithm == "published":
        run_published(job, results.add_itemsets, to_measure.add, trace)
    else:
        if algorithm in _LISTING:
            _LISTING[algorithm](job, add_admitted)
        else:
            find_itemsets(job, itemsets, results.add_itemsets)
        if job.min_confidence is not None:
            find_rules(job, job.min_confidence, rules, to_measure.add)
    to_measure.flush()
