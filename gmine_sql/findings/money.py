"""The amounts behind an association, where the baskets were loaded with `value=`."""

import numpy as np

from gmine_sql.count.engine import Engine
from gmine_sql.kernels.arrays import Floats, Items, Sets
from gmine_sql.store.catalog import Survey
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session


def amounts_spent(
    session: Session, engine: Engine, survey: Survey, sets: Sets, items: Items
) -> Floats:
    """For each row, the amount spent on its item in the baskets that hold all of its set.

    The item is a member of the set. The amounts are NaN if no values were loaded.
    """
    amounts = np.full(len(sets), np.nan)
    if dataset(session).value_column is None or not len(sets):
        return amounts
    members, (row, column) = survey.members(np.unique(sets)), np.nonzero(sets)
    asked = {
        "node": row,
        "members": np.count_nonzero(sets, axis=1)[row],
        "item": sets[row, column],
        "is_priced": sets[row, column] == items[row],
    }
    query = session.sql(
        "findings.amounts",
        baskets=engine.table("baskets"),
        members=session.send("members", {"item_id": members.keys(), "item": members.values}),
        sets=session.send("priced_sets", asked),
    )
    rows, found = session.arrays(query).values()
    amounts.fill(0)
    amounts[rows] = found
    return amounts
