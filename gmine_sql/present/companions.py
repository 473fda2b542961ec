"""For each frequent g-item of a stored run, what goes with it and what goes instead of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from gmine_sql.findings.affinities_of_each import BasketsInStrata, affinities_of_each
from gmine_sql.store import catalog
from gmine_sql.store.duckdb_engine import DuckDbEngine
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

Direction = Literal["more", "less"]

MOST_EACH_WAY = 10
MOST_ITEMS = 3000
MOST_STEPS = 6e9
"""Keeps the work to some seconds. A step is one g-item of one basket, for one named g-item."""
MOST_ROWS = 20_000_000
"""The baskets are read into memory, so all together may hold only so many sold items."""

_ASK = "db.affinities(name) answers for any one item or category."
_CANNOT = "This page cannot say what goes with what, because"


@dataclass(frozen=True)
class Companions:
    """The affinities among a run's frequent g-items, in the numbers of `run_items`."""

    rows: list[tuple[int, int, int, float, Direction]] = field(default_factory=list)
    """(item_no, other_no, count, expected_count, direction), best first for each item_no."""
    totals: dict[tuple[int, Direction], int] = field(default_factory=dict)
    """How many distinct effects each (item_no, direction) has, if any. `rows` has the first ten."""
    missing_because: str | None = None
    """A sentence for the page, if none can be given."""
    untested: frozenset[int] = frozenset()
    """The rarest g-items, if there were too many to test. They are on neither side of any row."""
    untested_because: str | None = None
    """A sentence for the page, if some are `untested`."""


def companions(session: Session, info: Mapping[str, Any]) -> Companions:
    """Test a run's frequent g-items against each other, as `db.affinities` does for a named one.

    It counts in the run's baskets and adjusts for its columns. An effect stands once, on the level
    that carries it. A g-item that `exclude` or `levels` rules out is nobody's companion.

    Args:
        session: The database, which may be read-only.
        info: The run's row of `runs`.

    Example:
        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> baskets = [["tea", "jam"], ["tea", "jam"], ["ham"], ["ham"], ["jam"]] * 30
        >>> _ = db.load_transactions(baskets)
        >>> found = companions(db._session, db.mine(min_support=0.1).info)
        >>> [row for row in found.rows if row[0] == 3]  # Ham is 1, jam 2 and tea 3.
        [(3, 2, 60, 36.0, 'more'), (3, 1, 0, 24.0, 'less')]
    """
    with session.operation(write=False):
        data, run = dataset(session), int(info["run_id"])
        if data.version != info["data_version"]:
            return Companions(
                missing_because=f"{_CANNOT} the baskets or the taxonomy have changed since the "
                "run. Mine again to see it."
            )
        if data.held_in == "spark":
            return Companions(missing_because=f"{_CANNOT} the baskets are in Spark. {_ASK}")
        segment = session.sql("present/companions.in_run", run=run) if info["where"] else None
        engine = DuckDbEngine(session, segment)
        if engine.baskets * engine.items_per_basket > MOST_ROWS:
            return Companions(
                missing_because=f"{_CANNOT} the baskets hold over {MOST_ROWS:,} items. {_ASK}"
            )
        return _tested(session, engine, info)


def _tested(session: Session, engine: DuckDbEngine, info: Mapping[str, Any]) -> Companions:
    query = session.sql("present/companions.items", run=int(info["run_id"]))
    ids, nos, counts, is_allowed = session.arrays(query).values()
    if len(ids) < 2:
        return Companions()
    survey = catalog.survey(session, int(counts[-1]))
    by_id = np.argsort(survey.ids).astype(np.int32)
    items = by_id[np.searchsorted(survey.ids[by_id], ids)]
    baskets = BasketsInStrata(session, engine, info["adjust_for"] or ())
    tested = baskets.affordable(survey, items[:MOST_ITEMS], MOST_STEPS)
    rising = np.argsort(items[:tested])

    no_of = dict(zip(ids.tolist(), nos.tolist()))
    rows: list[tuple[int, int, int, float, Direction]] = []
    totals: dict[tuple[int, Direction], int] = {}
    for sign, found in affinities_of_each(
        session, baskets, survey, items[rising], is_allowed[rising]
    ):
        direction: Direction = "more" if sign > 0 else "less"
        no = no_of[int(found.other_ids[0])]
        totals[no, direction] = len(found.item_ids)
        columns = found.item_ids, found.evidence.observed, found.evidence.expected
        best = zip(*(column[:MOST_EACH_WAY].tolist() for column in columns))
        rows += [(no, no_of[other], count, expected, direction) for other, count, expected in best]
    rows.sort(key=lambda row: row[0])

    if tested == len(ids):
        return Companions(rows, totals)
    because = (
        f"Only the {tested:,} commonest of the {len(ids):,} frequent items and categories were "
        f"tested against each other. {_ASK}"
    )
    return Companions(rows, totals, None, frozenset(nos[tested:].tolist()), because)
