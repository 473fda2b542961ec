"""`load_transactions`: checks everything on temporary tables, and only then writes."""

from typing import NamedTuple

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
from gmine_sql.load.storing.kept_columns import ArrivingKeptColumns
from gmine_sql.load.storing.roles import Roles, roles_after_append
from gmine_sql.load.storing.stored_baskets import StoredBaskets
from gmine_sql.load.summaries import LoadSummary, with_skipped_lines
from gmine_sql.messages import Message, Option
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal

KEEPING_STORED_BASKETS = ("append", "upsert")
"""The choices of `if_exists` that leave the stored baskets in place."""


class _Mode(NamedTuple):
    """How the arriving baskets are to be stored."""

    appending: bool
    """Whether they join stored baskets."""
    replacing: bool
    """Whether a basket that comes again takes the place of the stored one, or else adds to it."""
    load_name: str | None
    """What sets the baskets of a source with no keys apart from others. None if it has keys."""
    may_be_empty: bool
    """Whether a source with no rows is in order, as a day with no sales is."""

    @property
    def key_prefix(self) -> str:
        """SQL for the text that starts each basket's key."""
        return literal(f"{self.load_name}:" if self.load_name else "")


class _Arrival(NamedTuple):
    """A source that has passed every check, with its parts that are ready to be stored."""

    rows: BasketRows
    items: ArrivingItems
    descriptions: ItemDescriptions
    kept_columns: ArrivingKeptColumns
    roles: Roles


def load_transactions(
    session: Session,
    source: object,
    options: BasketOptions,
    file_options: FileOptions,
    if_exists: str,
    load_name: str | None,
    match: str | None,
) -> LoadSummary:
    """Store the baskets of a source. `Database.load_transactions` describes the options.

    Every check comes before the first write, so a source that is refused changes nothing, even
    within the caller's own transaction.
    """
    appending = is_appending(session, if_exists)
    with reading(session, file_options) as reader:
        rows = basket_rows(reader, source, options)
        _check_load_name(rows, if_exists, load_name)
        mode = _Mode(
            appending,
            replacing=if_exists == "upsert" or rows.keyless,
            load_name=(load_name or "") if rows.keyless else None,
            may_be_empty=if_exists in KEEPING_STORED_BASKETS,
        )
        with blaming(rows.table):
            summary = _load(session, rows, mode, match)
        return with_skipped_lines(summary, reader.skipped())


def is_appending(session: Session, if_exists: str) -> bool:
    """Whether there are baskets to add to.

    Raises:
        DatabaseError: Baskets are stored, and `if_exists` is "fail".
        OptionError: The baskets to add to are in Spark.
    """
    data = dataset(session)
    if data.baskets and if_exists == "fail":
        raise DatabaseError(
            Message(
                'Transactions are already loaded. Pass {if_exists="replace"}, '
                '{if_exists="append"} or {if_exists="upsert"}.'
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


def _check_load_name(rows: BasketRows, if_exists: str, load_name: str | None) -> None:
    """A repeated load must be harmless, so baskets are known by their keys or by a load's name."""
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


def _load(session: Session, rows: BasketRows, mode: _Mode, match: str | None) -> LoadSummary:
    """Check the rows against what is stored, then store them, and say what was done."""
    roles = Roles(rows.value, rows.customer)
    if mode.appending:
        roles = roles_after_append(dataset(session), rows)
    spellings = session.scratch("spellings", session.sql("load/items.spellings", **rows.parts))
    descriptions = ItemDescriptions(session, rows, spellings)
    items = ArrivingItems(
        session, spellings, rows.table.title, match, mode.appending, descriptions, rows.filtered_out
    )
    if not mode.may_be_empty:
        items.refuse_empty_source()
    if not items.rows and not mode.appending:
        return LoadSummary(baskets=0, duplicates=0, total_baskets=0, **items.summary([]))
    kept_columns = ArrivingKeptColumns(
        session, rows, mode.key_prefix, mode.appending, mode.replacing
    )
    rows = with_numeric_amounts(session, rows)
    if mode.appending and not mode.replacing and rows.value is not None:
        refuse_changed_amounts(session, rows, spellings)
    examples = []
    if items.itemless:
        examples = session.value("load/transactions.itemless_examples", **rows.parts)

    stored = _store(session, _Arrival(rows, items, descriptions, kept_columns, roles), mode)
    return LoadSummary(
        baskets=stored.baskets,
        duplicates=items.pairs - stored.pairs,
        total_baskets=dataset(session).baskets if mode.appending else stored.baskets,
        replaced=stored.replaced,
        lookalikes=items.lookalikes() if rows.table.untyped else [],
        **items.summary(examples),
    )


def _store(session: Session, arrival: _Arrival, mode: _Mode) -> StoredBaskets:
    """All the writes of a load. Only a rollback can take them back."""
    session.on_failure(None)
    before, has_amounts = dataset(session), arrival.rows.value is not None
    clearing = not mode.appending and before.baskets > 0
    if clearing:
        session.rows("load/transactions.clear")
    grouped = group(session, arrival.rows, arrival.items, mode.key_prefix)
    if mode.appending:
        stored = stored_baskets.merge(
            session, grouped.table, mode.load_name, has_amounts, mode.replacing
        )
    else:
        stored = _add_first_baskets(session, grouped, arrival.items, mode.load_name, has_amounts)
    if clearing:
        session.rows("load/items.forget_unused_names")
    arrival.roles.store(session, before)
    attributes_changed = arrival.descriptions.store()
    kept_columns_changed = arrival.kept_columns.store(mode.load_name)
    if stored.changed or attributes_changed or kept_columns_changed:
        stored_baskets.finish_change(session)
    return stored


def _add_first_baskets(
    session: Session,
    grouped: Grouped,
    items: ArrivingItems,
    load_name: str | None,
    has_amounts: bool,
) -> StoredBaskets:
    """Store baskets where there are none yet, which needs no comparing."""
    baskets = session.value(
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
    return StoredBaskets(baskets, items.pairs - grouped.repeats, replaced=0, changed=True)
