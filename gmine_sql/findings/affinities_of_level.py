"""The pairs of g-items on one level that go together."""

import math
from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.count.counting import Counting
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping
from gmine_sql.count.plan import Plan
from gmine_sql.findings.affinities import (
    Affinities,
    counts_by_stratum,
    fetch_extended,
    is_more,
    narrowed,
    unknown_customers,
)
from gmine_sql.findings.evidence import Evidence, least_z
from gmine_sql.findings.money import amounts_spent
from gmine_sql.findings.overlaps import overlaps_of
from gmine_sql.findings.strata import Strata
from gmine_sql.kernels.arrays import Ints, Sets
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.store import catalog
from gmine_sql.store.catalog import Survey
from gmine_sql.store.session import Session

MOST_COUNTS_TRIED = 64


def affinities_of_level(
    session: Session,
    engine: Engine,
    plan: Plan,
    level_ids: Sequence[int],
    adjust_for: Sequence[str],
) -> DuckDBPyRelation:
    """The pairs of the g-items with `level_ids` that occur together more than chance allows."""
    everything, strata = catalog.survey(session, 1), Strata(session, engine, adjust_for)
    is_on_level = np.isin(everything.ids, level_ids)
    tests = math.comb(int(is_on_level.sum()), 2)
    least_count = least_significant_count(engine.baskets, tests)
    items = np.flatnonzero(is_on_level & (everything.bounds >= least_count))
    survey = narrowed(everything, items.astype(np.int32))

    pairs, observed = _frequent_pairs(session, engine, survey, least_count)
    grouping = strata.grouping
    rows = fetch_extended(
        engine, survey.nearest_items, "count/affinities.singles", grouping.baskets, "group_code"
    )
    singles = counts_by_stratum(survey, grouping, rows)
    one, other = pairs.T.astype(np.int64, order="C")
    evidence = Evidence.of(singles, 0 * one, one, other, observed)
    is_credible = is_more(evidence.z, evidence.lift, tests)
    pairs, evidence = pairs[is_credible], evidence.take(is_credible)

    # Customers and amounts are dear to count, so only for the g-items that are left.
    used = np.unique(pairs)
    survey, item_counts = narrowed(survey, used), singles.totals()[np.append(0, used)]
    pairs = (np.searchsorted(used, pairs) + 1).astype(np.int32)
    pairs = _sorted_by(pairs, survey.name_order)
    customers = unknown_customers(len(pairs))
    if strata.customer_column is not None and len(pairs):
        rarer_first = _sorted_by(pairs, item_counts)
        with Counting(engine, survey, plan.settled(session)) as counting:
            customers = strata.customers(counting, rarer_first[:, :1], rarer_first[:, 1:])
    amounts = amounts_spent(session, engine, survey, pairs, pairs[:, 0])
    item_ids, other_ids = survey.ids[pairs].T
    found = Affinities(item_ids, other_ids, evidence, customers, amounts, tests)

    names = survey.name_order[pairs]
    order = np.lexsort((names[:, 1], names[:, 0], -evidence.stake.astype(np.float32)))
    return found.table(session, order[found.direction[order] > 0])


def least_significant_count(baskets: int, tests: float) -> int:
    """No pair that fewer baskets hold could pass as one of so many tests.

    The strongest evidence that a count can give is that of two g-items that never occur apart.

    >>> least_significant_count(100_000, tests=10), least_significant_count(100_000, tests=1e9)
    (1, 3)
    """
    counts = np.arange(1, min(baskets, MOST_COUNTS_TRIED) + 1)
    table = GroupCounts.of_dense(np.append(baskets, counts)[:, None])
    passes = Evidence.of(table, 0 * counts, counts, counts, counts).z >= least_z(tests)
    return int(counts[passes].min(initial=counts[-1]))


def _frequent_pairs(
    session: Session, engine: Engine, survey: Survey, least_count: int
) -> tuple[Sets, Ints]:
    """The pairs that reach a count and have no sold item under both, and their counts."""
    baskets = Grouping(engine, []).baskets
    found = fetch_extended(
        engine,
        survey.nearest_items,
        "count/affinities.pairs",
        baskets,
        "group_code",
        least_count=least_count,
    )
    pairs = np.stack([found["item"], found["other"]], axis=1).astype(np.int32)
    overlaps, size = overlaps_of(survey, catalog.sold_ids(session)), survey.taxonomy.size
    codes = pairs[:, 0].astype(np.int64) * size + pairs[:, 1]
    is_apart = ~np.isin(codes, overlaps.keys() * size + overlaps.values)
    return pairs[is_apart], found["baskets"][is_apart]


def _sorted_by(pairs: Sets, key: Ints) -> Sets:
    """Each pair with first the g-item that has the smaller key."""
    return np.take_along_axis(pairs, np.argsort(key[pairs], axis=1, kind="stable"), axis=1)
