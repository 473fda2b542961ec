"""Questions about the loaded baskets that need no run."""

import numpy as np

from gmine_sql.count.counting import Counting
from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan
from gmine_sql.model.thresholds import least_count
from gmine_sql.present.profile import SUPPORTS, Profile
from gmine_sql.store import catalog
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.templates import template


def count_itemset(session: Session, engine: Engine, names: list[str]) -> int:
    """The number of baskets that hold all of the named items and categories."""
    ids = list(catalog.resolve(session, names, "items").values())
    if not ids:
        return engine.baskets
    engine.send("required_sold", catalog.lineage_of(session, np.array(ids, np.int32)))
    query = template("count/counter.holding_all").format(
        baskets=engine.table("baskets"),
        required_sold=engine.table("required_sold"),
        members=len(ids),
    )
    return int(engine.fetch(rendered(query, engine.dialect))["baskets"][0])


def profile(session: Session, engine: Engine, plan: Plan) -> Profile:
    """The size of the data, and how many g-items are frequent at some usual supports."""
    thresholds = {share: least_count(share, engine.baskets) for share in SUPPORTS}
    survey = catalog.survey(session, min(thresholds.values()))
    with Counting(engine, survey, plan.settled(session)) as counting:
        counts = counting.item_counts[1:]
    rows, items, categories, levels = session.rows("catalog.shape")[0]
    frequent = [(share, least, int((counts >= least).sum())) for share, least in thresholds.items()]
    per_basket = rows / dataset(session).baskets
    return Profile(engine.baskets, per_basket, items, categories, levels, frequent)
