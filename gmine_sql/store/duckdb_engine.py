"""The baskets of a DuckDB schema, or one segment of them, as the counters' `Engine`."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.store import segment
from gmine_sql.store.catalog import Survey
from gmine_sql.store.session import Session


class DuckDbEngine:
    """The baskets that meet `where`, or all. `count.engine.Engine` describes each member."""

    dialect = "duckdb"
    is_local = True
    lays_out_by_slab = True
    words_per_block = 32
    words_per_batch = 1 << 28
    scans_per_query = min(os.cpu_count() or 1, 4)
    seconds_per_query = 0.005

    def __init__(self, session: Session, where: str | None) -> None:
        self._session = session
        self._baskets = f"{session.qualified}.basket_rows"
        if where is not None:
            chosen = segment.segment_table(session, where)
            self._baskets = f"(SELECT * FROM {self._baskets} SEMI JOIN {chosen} USING (basket_no))"
        (found,) = session.rows("catalog.basket_range", baskets=self._baskets)
        self.baskets, self.first_basket, self.last_basket, self.items_per_basket = found
        if not self.baskets:
            raise OptionError(
                Message("No basket meets {condition}.", condition=Option.set_to("where", where))
            )

    def table(self, name: str) -> str:
        return self._baskets if name == "baskets" else self._session.scratch_name(name)

    def set_g_items(self, survey: Survey) -> None:
        """Only their numbers are sent, since the closure table is here."""
        session, items = self._session, np.arange(1, len(survey.ids), dtype=np.int32)
        numbering = session.send("numbering", {"item": items, "item_id": survey.ids[1:]})
        session.scratch("nearest_items", session.sql("catalog.nearest_items", numbering=numbering))
        session.scratch("lineage", session.sql("catalog.ancestry", numbering=numbering))

    def kept_columns(self, names: Sequence[str], option: str) -> list[str]:
        return segment.kept_columns(self._session, names, option)

    def number_baskets(self, name: str, expressions: Sequence[str], option: str) -> int:
        return segment.number_baskets(self._session, self._baskets, name, expressions, option)

    def send(self, name: str, columns: Mapping[str, NDArray[Any]]) -> None:
        self._session.send(name, columns)

    def keep(self, name: str, queries: list[str]) -> None:
        table = self._session.scratch(name, queries[0])
        for query in queries[1:]:
            self._session.execute(f"INSERT INTO {table} {query}").fetchall()

    def fetch(self, query: str) -> Mapping[str, NDArray[Any]]:
        return self._session.arrays(query)

    def stream(self, query: str) -> Iterator[list[NDArray[Any]]]:
        return self._session.batches(query)
