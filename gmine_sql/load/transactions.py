"""`load_transactions`: checks everything on temporary tables, and only then writes."""

from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.sources import blaming, reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.rows.basket_rows import BasketRows, basket_rows
from gmine_sql.load.storing import stored_baskets
from gmine_sql.load.storing.amounts import refuse_changed_amounts, with_numeric_amounts
from gmine_sql.load.storing.arriving_items import ArrivingItems
from gmine_sql.load.storing.basket_lists import Grouped, group
from gmine_sql.load.storing.item_descriptions import ItemDescriptions
from gmine_sql.load.storing.kept_columns import KeptColumns
from gmine_sql.load.storing.roles import Roles, roles_after_append
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.messages import Message, Option
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal

KEEPING_STORED_BASKETS = ("append", "upsert")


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
        if rows.keyless and if_exists == "upsert" and load_name is None:
            raise OptionError(
                Message(
                    '{if_exists="upsert"} finds the baskets to replace by their keys, and this '
                    "source has none. Name the key with {basket=}, or give the source a "
                    "{load_name=}, such as its date. Loading under the same name again replaces "
                    "that load."
                )
            )
        if rows.keyless and if_exists == "append" and load_name is None:
            raise OptionError(
                Message(
                    "This source has no basket keys, so appending it needs a {load_name=}, such as "
                    "its date. Loading under the same name again replaces that load."
                )
            )
        if load_name is not None and not rows.keyless:
            raise OptionError(
                Message(
                    "{load_name} is for sources with no basket keys. This one has keys, which "
                    "already make a repeated load harmless."
                )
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
            Message(
                'Transactions are already loaded. Pass {if_exists="replace"}, "append" or "upsert".'
            )
        )
    if if_exists in KEEPING_STORED_BASKETS and data.held_in != "duckdb":
        chosen = Option("if_exists", f'="{if_exists}"')
        raise OptionError(
            Message(
                "The baskets are in Spark, where {chosen} cannot change them. Load the union of "
                'old and new with {if_exists="replace"}.',
                chosen=chosen,
            )
        )
    return bool(data.baskets) and if_exists in KEEPING_STORED_BASKETS


def _load(
    session: Session, rows: BasketRows, if_exists: str, load_name: str | None, match: str | None
) -> LoadSummary:
    appending = is_appending(session, if_exists)
    replacing = if_exists == "upsert" or rows.keyless
    before, has_amounts = dataset(session), rows.value is not None
    roles = roles_after_append(before, rows) if appending else Roles(rows.value, rows.customer)
    prefix = literal(f"{load_name}:" if load_name else "")
    spellings = session.scratch("spellings", session.sql("load/items.spellings", **rows.parts))
    descriptions = ItemDescriptions(session, rows, spellings)
    items = ArrivingItems(
        session, spellings, rows.table.title, match, appending, descriptions, rows.filtered_out
    )
    if if_exists not in KEEPING_STORED_BASKETS:
        items.refuse_none(rows.table.title)
    elif not items.rows and not appending:
        return LoadSummary(baskets=0, duplicates=0, total_baskets=0, **items.summary([]))
    kept_columns = KeptColumns(session, rows, prefix, appending, replacing)
    rows = with_numeric_amounts(session, rows)
    if appending and has_amounts and not replacing:
        refuse_changed_amounts(session, rows, spellings)
    examples = (
        session.value("load/transactions.itemless_examples", **rows.parts) if items.itemless else []
    )

    session.on_failure(None)
    clearing = not appending and before.baskets > 0
    if clearing:
        session.rows("load/transactions.clear")
    grouped = group(session, rows, items, prefix)
    if appending:
        baskets, added, corrected, changed = stored_baskets.merge(
            session, grouped.table, load_name, has_amounts, replacing
        )
    else:
        baskets = _add_first_baskets(session, grouped, items, load_name, has_amounts)
        added, corrected, changed = items.pairs - grouped.repeats, 0, True
    if clearing:
        session.rows("load/items.forget_unused_names")
    roles.store(session, before)
    changed |= descriptions.store()
    changed |= kept_columns.store(load_name)
    if changed:
        stored_baskets.finish_change(session)
    total = dataset(session).baskets if appending else baskets
    return LoadSummary(
        baskets=baskets,
        duplicates=items.pairs - added,
        total_baskets=total,
        replaced=corrected,
        lookalikes=items.lookalikes() if rows.table.untyped else [],
        **items.summary(examples),
    )


def _add_first_baskets(
    session: Session,
    grouped: Grouped,
    items: ArrivingItems,
    load_name: str | None,
    has_amounts: bool,
) -> int:
    """Store baskets where there are none yet. Returns how many they are."""
    baskets: int = session.value(
        "load/transactions.add_baskets",
        {"load": load_name},
        first=0,
        position=grouped.position,
        baskets=grouped.table,
        amounts="item_values" if has_amounts else "NULL",
    )
    if grouped.repeats:
        stored_baskets.count_items(session, f"{session.qualified}.basket_rows", +1)
    else:
        items.count_baskets()
    return baskets
