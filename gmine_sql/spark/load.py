"""`load_transactions` for a DataFrame. Only its items' spellings and some totals leave Spark."""

import uuid
from dataclasses import dataclass

import numpy as np

from gmine_sql.errors import InputError
from gmine_sql.load.opening.source_table import as_text
from gmine_sql.load.storing.arriving_items import ArrivingItems
from gmine_sql.load.storing.roles import Roles
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.messages import Message
from gmine_sql.spark.source import TITLE, Source
from gmine_sql.spark.workspace import ArrowTable, Workspace, spark_sql
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal


@dataclass(frozen=True)
class Load:
    """What a run needs to encode the baskets again, and to know that they are still the same."""

    mark: str
    """Also in the database, for as long as this load is the one that it describes."""
    source: Source
    dictionary: ArrowTable
    """A row (raw, item_id) for each way in which the DataFrame writes an item."""
    baskets: int
    pairs: int
    """The distinct (basket, item) pairs."""
    checksum: int
    """A sum over all rows, which changes if any of them does."""


def load_frame(
    session: Session, space: Workspace, source: Source, match: str | None
) -> tuple[Load, LoadSummary]:
    """Store a DataFrame's items and totals in place of any baskets, and leave its rows in Spark."""
    rows = source.rows(space)
    spelled = space.query("spellings", rows=rows, **source.parts).toArrow()
    spellings = _spellings(session, spelled, source.table.names[source.item])
    items = ArrivingItems(session, spellings, TITLE, match, appending=False)
    items.refuse_empty_source()

    # Spark counts by provisional numbers, so that nothing is written before its last job is done.
    provisional = _dictionary(
        session, spelled, session.sql("spark_store.provisional", spellings=spellings)
    )
    grouped = source.grouped(space, rows, provisional)
    baskets, pairs, checksum = _checked_totals(space, source, grouped, spelled)
    examples = []
    if items.itemless and source.keys:
        itemless = space.query("itemless", rows=rows, ids=space.name("dictionary"), **source.parts)
        examples = [key for (key,) in itemless.collect()]

    mark = uuid.uuid4().hex
    session.on_failure(None)
    session.rows("load/transactions.clear")
    Roles(None, source.customer).store(session, dataset(session))
    ids = items.register()
    session.rows("spark_store.add_sold", spellings=spellings, ids=ids, baskets=baskets)
    session.rows("load/items.forget_unused_names")
    session.rows("load/items.new_version", baskets=baskets, held_in="'spark'")
    session.rows("spark_store.set_mark", mark=literal(mark))
    summary = LoadSummary(
        baskets=baskets,
        duplicates=items.pairs - pairs,
        total_baskets=baskets,
        **items.summary(examples),
    )
    return Load(mark, source, _dictionary(session, spelled, ids), baskets, pairs, checksum), summary


def _checked_totals(
    space: Workspace, source: Source, grouped: str, spelled: ArrowTable
) -> tuple[int, int, int]:
    """The baskets, the pairs and the checksum. The same Spark job checks the kept columns."""
    varying = "".join(spark_sql("varying", i=i, **source.parts) for i in range(len(source.kept)))
    (totals,) = space.query("totals", grouped=grouped, varying=varying).collect()
    baskets, pairs, checksum, *varying_baskets = totals
    check_unchanged(checksum == sum(spelled["checksum"].to_pylist()))
    for name, basket in zip(source.kept_names, varying_baskets):
        if basket is not None:
            raise InputError(
                Message(
                    "{keep}: the column {name!r} varies within the basket {basket!r}.",
                    name=name,
                    basket=basket,
                )
            )
    return baskets, pairs, checksum


def check_unchanged(same: bool) -> None:
    """Raise an `InputError` unless two readings of the DataFrame gave the same rows."""
    if not same:
        raise InputError(
            Message(
                "The rows of the Spark DataFrame have changed since they were first read. Load a "
                'fixed snapshot of them with {if_exists="replace"}.'
            )
        )


def _spellings(session: Session, spelled: ArrowTable, name: str) -> str:
    """The table that `ArrivingItems` takes. Its `raw` is a row's position in `spelled`."""
    view = session.view("spelled", spelled.append_column("position", [np.arange(len(spelled))]))
    type = str(session.relation(f"SELECT raw FROM {view}").types[0])
    query = session.sql("spark_store.spellings", spelled=view, item=as_text("raw", type, name))
    return session.scratch("spellings", query)


def _dictionary(session: Session, spelled: ArrowTable, ids: str) -> ArrowTable:
    """Spark's own values of `raw`, untouched by DuckDB, each with its id from the query `ids`."""
    found = session.arrays(session.sql("spark_store.known", ids=ids))
    known = spelled.select(["raw"]).take(found["raw"])
    return known.append_column("item_id", [np.asarray(found["item_id"], np.int32)])
