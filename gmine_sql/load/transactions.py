"""`load_transactions`: checks everything on temporary tables, and only then writes."""

from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.sources import blaming, reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.rows.basket_rows import BasketRows, basket_rows
from gmine_sql.load.storing.amounts import refuse_changed_amounts, with_numeric_amounts
from gmine_sql.load.storing.arriving_items import ArrivingItems
from gmine_sql.load.storing.basket_lists import NUMBERED, group
from gmine_sql.load.storing.item_descriptions import ItemDescriptions
from gmine_sql.load.storing.kept_columns import KeptColumns
from gmine_sql.load.storing.roles import Roles, roles_after_append
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal


def load_transactions(
    session: Session,
    source: object,
    layout: BasketOptions,
    text: FileOptions,
    if_exists: str,
    load_name: str | None,
    match: str | None,
) -> LoadSummary:
    is_appending(session, if_exists)
    with reading(session, text) as reader:
        rows = basket_rows(reader, source, layout)
        if rows.keyless and if_exists == "append" and load_name is None:
            raise OptionError(
                "This source has no basket keys, so appending it needs a load_name=, such as its "
                "date. Loading under the same name again replaces that load."
            )
        if load_name is not None and not rows.keyless:
            raise OptionError(
                "load_name is for sources with no basket keys. This one has keys, which already "
                "make a repeated load harmless."
            )
        with blaming(rows.table):
            summary = _load(
                session, rows, if_exists, (load_name or "") if rows.keyless else None, match
            )
        return summary._with_skipped(reader.skipped())


def is_appending(session: Session, if_exists: str) -> bool:
    """Whether there are baskets to add to."""
    data = dataset(session)
    if data.baskets and if_exists == "fail":
        raise DatabaseError(
            'Transactions are already loaded. Pass if_exists="replace" or "append".'
        )
    if if_exists == "append" and data.held_in != "duckdb":
        raise OptionError(
            'The baskets are in Spark. Load the union of old and new with if_exists="replace".'
        )
    return bool(data.baskets) and if_exists == "append"


def _load(
    session: Session, rows: BasketRows, if_exists: str, load_name: str | None, match: str | None
) -> LoadSummary:
    appending = is_appending(session, if_exists)
    before, has_amounts = dataset(session), rows.value is not None
    roles = roles_after_append(before, rows) if appending else Roles(rows.value, rows.customer)
    prefix = literal(f"{load_name}:" if load_name else "")
    spellings = session.scratch("spellings", session.sql("load/items.spellings", **rows.parts))
    descriptions = ItemDescriptions(session, rows, spellings)
    items = ArrivingItems(
        session, spellings, rows.table.title, match, appending, descriptions, rows.filtered_out
    )
    if if_exists != "append":
        items.refuse_none(rows.table.title)
    elif not items.rows and not appending:
        return LoadSummary(baskets=0, duplicates=0, total_baskets=0, **items.summary([]))
    kept_columns = KeptColumns(session, rows, prefix, appending)
    rows = with_numeric_amounts(session, rows)
    if appending and has_amounts:
        refuse_changed_amounts(session, rows, spellings)
    examples = (
        session.value("load/transactions.itemless_examples", **rows.parts) if items.itemless else []
    )

    session.on_failure(None)
    replacing = not appending and before.baskets > 0
    if replacing:
        session.rows("load/transactions.clear")
    grouped, repeats, position = group(session, rows, items, prefix)
    stored = f"{session.qualified}.basket_rows"
    if appending:
        baskets, added, changed, removed = _append(
            session, grouped, load_name, comparable=not rows.kept
        )
        if has_amounts and session.value("load/amounts.fill", grouped=grouped):
            changed = True
    else:
        baskets = session.value(
            "load/transactions.add_baskets",
            {"load": load_name},
            first=0,
            position=position,
            baskets=grouped,
            amounts="item_values" if has_amounts else "NULL",
        )
        if repeats:
            _count(session, stored, +1)
        else:
            items.count_baskets()
        added, changed, removed = items.pairs - repeats, True, replacing
    if removed:
        session.rows("load/items.forget_unused_names")
    changed |= descriptions.store()
    roles.store(session, before)
    if kept_columns.store(load_name) or changed:
        session.rows(
            "load/items.new_version", baskets=f"(SELECT count(*) FROM {stored})", held_in="'duckdb'"
        )
    total = dataset(session).baskets if appending else baskets
    return LoadSummary(
        baskets=baskets,
        duplicates=items.pairs - added,
        total_baskets=total,
        lookalikes=items.lookalikes() if rows.table.untyped else [],
        **items.summary(examples),
    )


def _append(
    session: Session, grouped: str, load_name: str | None, comparable: bool
) -> tuple[int, int, bool, bool]:
    """Returns the source's baskets, the pairs added, and whether any changed and were removed."""
    load, removed = {"load": load_name}, 0
    if load_name is not None:
        query = session.sql("load/transactions.outdated", grouped=grouped, comparable=comparable)
        outdated = session.scratch("outdated", query, load)
        removed = session.value("load/transactions.totals", baskets=outdated)
        session.rows("load/transactions.remove", outdated=outdated)
    additions = session.scratch(
        "additions", session.sql("load/transactions.additions", grouped=grouped), load
    )
    session.rows("load/transactions.extend_baskets", additions=additions)
    first = session.value("load/transactions.next_basket_no")
    new = session.value(
        "load/transactions.add_baskets",
        load,
        first=first,
        position=NUMBERED,
        baskets=f"(FROM {additions} WHERE basket_no IS NULL)",
        amounts="NULL",
    )
    _count(session, additions, +1)
    if removed:  # Only now, or an item that stays would pass through zero and lose its label.
        _count(session, outdated, -1)
    baskets, added = session.rows("load/transactions.totals", baskets=additions)[0]
    return baskets, added, bool(added or new or removed), bool(removed)


def _count(session: Session, baskets: str, sign: int) -> None:
    session.rows(
        "load/items.add_counts",
        change=session.sql("load/items.count_lists", baskets=baskets, sign=sign),
    )
