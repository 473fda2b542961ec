"""Changes the baskets that are stored: adds to them, replaces some of them, or removes some.

Whatever is done here, `sold_items` and `item_names` end as a fresh load would leave them.
"""

from typing import NamedTuple

from gmine_sql.errors import OptionError
from gmine_sql.load.storing.basket_lists import NUMBERED
from gmine_sql.load.storing.roles import Roles
from gmine_sql.messages import Message
from gmine_sql.store import segment
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

MAX_NUMBERS_PER_BASKET = 1.25
"""Counting takes time for each basket number in the range, so gaps beyond this are closed."""


class StoredBaskets(NamedTuple):
    """What became of a source's baskets."""

    baskets: int
    """The baskets in the source."""
    pairs: int
    """The (basket, item) pairs that were written."""
    replaced: int
    """The stored baskets that had to go."""
    changed: bool
    """Whether the stored baskets differ from what they were."""


def merge(
    session: Session, grouped: str, load_name: str | None, has_amounts: bool, replacing: bool
) -> StoredBaskets:
    """Add the baskets of `grouped`, a table as `basket_lists.group` gives, to the stored ones.

    With `replacing` they take the place of those with the same keys, or of the whole load of that
    name. A basket that comes again as it is stored is left alone.
    """
    load = {"load": load_name}
    outdated = _outdated(session, grouped, load_name, has_amounts) if replacing else None
    if outdated:
        session.rows("load/transactions.remove", outdated=outdated)
    amounts = "item_values" if has_amounts else "NULL"
    query = session.sql("load/transactions.additions", grouped=grouped, amounts=amounts)
    additions = session.scratch("additions", query, load)
    extended = session.value("load/transactions.extend_baskets", additions=additions)
    filled = has_amounts and session.value("load/amounts.fill", grouped=grouped)
    new = session.value(
        "load/transactions.add_baskets",
        load,
        first=session.value("load/transactions.next_basket_no"),
        position=NUMBERED,
        baskets=f"(FROM {additions} WHERE basket_no IS NULL)",
        amounts=amounts,
    )
    count_items(session, additions, +1)
    if outdated:  # This comes last, or an item that stays would reach zero and lose its label.
        _forget_items(session, outdated)
    baskets, pairs = session.rows("load/transactions.totals", baskets=additions)[0]
    replaced = session.size_of(outdated) if outdated else 0
    return StoredBaskets(
        baskets, pairs, replaced, changed=bool(replaced or extended or filled or new)
    )


def delete(session: Session, where: str) -> int:
    """Remove the baskets that meet a condition, and return how many they were."""
    before = dataset(session)
    if before.held_in != "duckdb":
        raise OptionError(
            Message(
                "The baskets are in Spark, where {delete_baskets} cannot change them. Filter the "
                'DataFrame, and load it with {if_exists="replace"}.'
            )
        )
    if not before.baskets:
        return 0
    query = session.sql("load/transactions.chosen", numbers=segment.to_delete(session, where))
    chosen = session.scratch("deleted", query)
    deleted = session.size_of(chosen)
    if not deleted:
        return 0
    session.on_failure(None)
    if deleted == before.baskets:  # The next load is free to keep other columns.
        session.rows("load/transactions.clear")
        Roles(None, None).store(session, before)
        session.rows("load/items.forget_unused_names")
    else:
        session.rows("load/transactions.remove", outdated=chosen)
        _forget_items(session, chosen)
    finish_change(session)
    return deleted


def finish_change(session: Session) -> None:
    """Record that the baskets have changed, and number them afresh if they have many gaps.

    Only runs on the present version of the data use basket numbers, so no stored run notices.
    """
    baskets, numbers = session.rows("load/transactions.baskets_and_numbers")[0]
    session.rows("load/items.new_version", baskets=baskets, held_in="'duckdb'")
    if numbers > MAX_NUMBERS_PER_BASKET * baskets:
        new_numbers = session.scratch("new_numbers", session.sql("load/transactions.new_numbers"))
        for table in ("basket_rows", "basket_attributes"):
            session.rows("load/transactions.renumber", table=table, new_numbers=new_numbers)


def count_items(session: Session, baskets: str, sign: int) -> None:
    """Add the items of a table of baskets to `sold_items`, or with -1 take them away."""
    change = session.sql("load/items.count_lists", baskets=baskets, sign=sign)
    session.rows("load/items.add_counts", change=change)


def _outdated(
    session: Session, grouped: str, load_name: str | None, has_amounts: bool
) -> str | None:
    """A table of the stored baskets that must go, or None if there are none."""
    query = session.sql(
        "load/transactions.outdated",
        grouped=grouped,
        join="JOIN" if load_name is None else "LEFT JOIN",
        other_amounts=session.sql("load/amounts.differ") if has_amounts else "false",
    )
    table = session.scratch("outdated", query, {"load": load_name})
    return table if session.size_of(table) else None


def _forget_items(session: Session, removed: str) -> None:
    count_items(session, removed, -1)
    session.rows("load/items.forget_unused_names")
