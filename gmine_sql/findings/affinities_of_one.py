"""What goes with one named g-item, and what is bought instead of it.

Baskets are alike if they hold about as many sold items *outside* the named g-item. By their whole
size, any two g-items would compete for a basket's places, and so seem to avoid each other.
"""

from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan
from gmine_sql.errors import OptionError
from gmine_sql.findings.affinities import (
    Affinities,
    narrowed,
    repeats,
)
from gmine_sql.findings.against_named import AgainstNamed
from gmine_sql.findings.evidence import Evidence
from gmine_sql.findings.overlaps import overlaps_of
from gmine_sql.findings.strata import Strata
from gmine_sql.kernels.arrays import Items, Mask
from gmine_sql.messages import Message
from gmine_sql.store import catalog
from gmine_sql.store.catalog import Survey
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session


def affinities_of_one(
    session: Session,
    engine: Engine,
    plan: Plan,
    named_id: int,
    level_ids: Sequence[int] | None,
    adjust_for: Sequence[str],
) -> DuckDBPyRelation:
    """Test the g-items with `level_ids`, or all of them, against the named one."""
    everything, sold = catalog.survey(session, 1), catalog.sold_ids(session)
    inside = catalog.lineage_of(session, np.array([named_id], np.int32))["item_id"]
    inside = np.intersect1d(inside, sold)
    if not len(inside):
        raise OptionError(Message("{name}: the taxonomy has this g-item, but no basket holds it."))
    is_chosen = everything.ids >= 0 if level_ids is None else np.isin(everything.ids, level_ids)
    is_chosen[
        everything.taxonomy.closures.of_each(everything.nearest_items.of_each(inside)[1])[1]
    ] = False
    is_chosen[everything.ids == named_id] = True
    survey = narrowed(everything, np.flatnonzero(is_chosen).astype(np.int32))
    (named,) = np.flatnonzero(survey.ids == named_id).tolist()

    strata = Strata(session, engine, adjust_for, outside=inside)
    against = AgainstNamed(engine, plan.settled(session), strata, survey, named, inside)
    items, evidence, customers = against.tested()
    has_values = dataset(session).value_column is not None
    amounts = against.amounts()[items] if has_values else np.full(len(items), np.nan)
    named_ids = np.full(len(items), named_id, np.int32)
    found = Affinities(survey.ids[items], named_ids, evidence, customers, amounts, 2 * len(items))
    if strata.customer_column is not None and (is_less := found.direction < 0).any():
        among_named = against.design_effect_among_named(items[is_less])
        customers.design_effect[is_less] = np.maximum(customers.design_effect[is_less], among_named)

    direction, stake = found.direction, np.where(found.direction, evidence.stake, np.abs(found.z))
    order = np.lexsort((survey.name_order[items], -stake.astype(np.float32)))
    is_repeat = np.zeros(len(items), np.bool_)
    for sign in (1, -1) if level_ids is None else ():
        rows = order[direction[order] == sign]
        is_repeat[rows] = _repeats(survey, sold, items[rows], evidence.take(rows), found.tests)
    # The table has five sections: more, less, repeats of more, repeats of less, and no effect.
    section = np.where(direction == 0, 4, 2 * is_repeat + (direction < 0))
    order = order[np.argsort(section[order], kind="stable")]
    return found.table(session, order).select("* EXCLUDE (other)")


def _repeats(survey: Survey, sold: Items, items: Items, evidence: Evidence, tests: float) -> Mask:
    """`repeats`, with the overlaps of only these g-items, since a survey of all has too many."""
    if len(items) < 2:
        return np.zeros(len(items), np.bool_)
    few, numbers = narrowed(survey, np.sort(items)), np.argsort(np.argsort(items)) + 1
    return repeats(overlaps_of(few, sold), numbers.astype(np.int32), evidence, tests)
