"""What goes with one named g-item, and what is bought instead of it.

Baskets are alike if they hold about as many sold items *outside* the named g-item. By their whole
size, any two g-items would compete for a basket's places, and so seem to avoid each other.
"""

from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.count.dialect import counting_query, rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping, by_columns
from gmine_sql.findings.affinities import (
    Affinities,
    counts_by_stratum,
    fetch_lifted,
    narrowed,
    unknown_customers,
)
from gmine_sql.findings.evidence import Evidence, least_z
from gmine_sql.findings.overlaps import overlaps_of
from gmine_sql.findings.strata import Customers, Strata
from gmine_sql.kernels.arrays import Floats, Items, Mask
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.kernels.repeats import new_effects
from gmine_sql.store import catalog
from gmine_sql.store.catalog import Survey
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session


def affinities_of_one(
    session: Session,
    engine: Engine,
    named_id: int,
    level_ids: Sequence[int] | None,
    adjust_for: Sequence[str],
) -> DuckDBPyRelation:
    """Test the g-items with `level_ids`, or all of them, against the named one."""
    everything, sold = catalog.survey(session, 1), catalog.sold_ids(session)
    inside = catalog.lineage_of(session, np.array([named_id], np.int32))["item_id"]
    inside = np.intersect1d(inside, sold)
    is_tested = everything.ids >= 0 if level_ids is None else np.isin(everything.ids, level_ids)
    is_tested[everything.taxonomy.closures.of_each(everything.lifts.of_each(inside)[1])[1]] = False
    survey = narrowed(everything, np.flatnonzero(is_tested).astype(np.int32))

    strata = Strata(session, engine, adjust_for, outside=inside)
    engine.send("gates", {"item_id": inside})
    marked = counting_query(engine, "affinities.marked", grouped=strata.grouping.baskets)
    items, evidence = _evidence(engine, survey, strata.grouping, marked)

    customers = unknown_customers(len(items))
    if strata.customer_column is not None:
        customers = _customers(engine, survey, marked, strata.customer_column)
    amounts = np.full(len(items), np.nan)
    if dataset(session).value_column is not None:
        amounts = _amounts(engine, survey, marked)[items]
    named = np.full(len(items), named_id, np.int32)
    found = Affinities(survey.ids[items], named, evidence, customers, amounts, 2 * len(items))

    direction, stake = found.direction, np.where(found.direction, evidence.stake, np.abs(found.z))
    order = np.lexsort((survey.name_order[items], -stake.astype(np.float32)))
    is_repeat = np.zeros(len(items), np.bool_)
    for sign in (1, -1) if level_ids is None else ():
        rows = order[direction[order] == sign]
        is_repeat[rows] = _repeats(survey, sold, items[rows], evidence.take(rows), found.tests)
    section = np.where(direction == 0, 4, 2 * is_repeat + (direction < 0))
    order = order[np.argsort(section[order], kind="stable")]
    return found.table(session, order).select("* EXCLUDE (other)")


def _evidence(
    engine: Engine, survey: Survey, grouping: Grouping, marked: str
) -> tuple[Items, Evidence]:
    """The g-items that some basket holds, and the evidence of each against the named one."""
    query = counting_query(engine, "affinities.named_counts", marked=marked)
    named = engine.fetch(rendered(query, engine.dialect))["baskets"]
    columns = "group_code, holds_named"
    found = fetch_lifted(engine, survey, "affinities.singles_and_both", marked, columns)
    singles = counts_by_stratum(survey, grouping, found)
    counts = GroupCounts.stacked([singles, GroupCounts.of_dense(named[None])])

    items = np.flatnonzero(singles.totals())[1:]
    observed = np.bincount(found["item"], found["with_named"]).astype(np.int64)[items]
    named_row = np.full(len(items), survey.taxonomy.size)
    return items.astype(np.int32), Evidence.of(counts, 0 * items, items, named_row, observed)


def _customers(engine: Engine, survey: Survey, marked: str, column: str) -> Customers:
    """For each g-item that some basket holds, in rising order."""
    by_columns(engine, "customers", engine.kept_columns([column], "customer"), "customer")
    tables = {"marked": marked, "customers": engine.table("customers")}
    baskets = counting_query(engine, "affinities.residuals", **tables)
    columns = "customer, residual, holds_named"
    found = fetch_lifted(engine, survey, "affinities.customers", baskets, columns)
    order = np.argsort(found["item"])
    return Customers(found["customers"][order], found["design_effect"][order])


def _amounts(engine: Engine, survey: Survey, marked: str) -> Floats:
    """By g-item, what was spent on it in the baskets that hold the named one."""
    query = counting_query(engine, "affinities.amounts", marked=marked)
    found = engine.fetch(rendered(query, engine.dialect))
    at, items = survey.lifts.of_each(found["item_id"])
    return np.bincount(items, found["amount"][at], survey.taxonomy.size).astype(np.float64)


def _repeats(survey: Survey, sold: Items, items: Items, evidence: Evidence, tests: float) -> Mask:
    """Which effects an earlier one tells on another level. All have the same direction."""
    if len(items) < 2:
        return np.zeros(len(items), np.bool_)
    few, numbers = narrowed(survey, np.sort(items)), np.argsort(np.argsort(items)) + 1
    overlaps = overlaps_of(few, sold)
    # The named g-item gets the next number, and overlaps only itself.
    named = np.full(len(items), few.taxonomy.size)
    related = overlaps.from_pairs(
        np.append(overlaps.keys(), named[0]), np.append(overlaps.values, named[0]), named[0] + 1
    )
    counts, expected = evidence.observed, evidence.expected
    if counts[0] < expected[0]:  # Half the usual rate is as strong an effect as twice that rate.
        counts, expected = np.ceil(expected).astype(np.int64), counts + 0.5
    rules = np.stack([numbers, named], axis=1).astype(np.int32)
    needed, is_strong = np.full(len(items), least_z(tests)), np.ones(len(items), np.bool_)
    return ~new_effects(rules, counts, expected, needed, is_strong, related, related)
