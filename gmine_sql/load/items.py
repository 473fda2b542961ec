"""The items of arriving transactions: what was read, how it meets the taxonomy, and their ids."""

from typing import Any

from gmine_sql.errors import InputError
from gmine_sql.load.spelling import lookalikes, missing_items, no_match_error, respellings
from gmine_sql.store.session import Session

NO_KEY, NO_ITEM = "no basket key", "no item"


class ArrivingItems:
    """Making one only reads and checks. `spellings` is a table as `load/items.spellings` gives."""

    def __init__(
        self, session: Session, spellings: str, title: str, match: str | None, appending: bool
    ) -> None:
        self._session, self._spellings = session, spellings
        self._names = session.sql("load/items.arriving", spellings=spellings)
        counts = session.rows("load/items.row_counts", spellings=spellings)[0]
        self.rows, self._keyless, self._keyless_examples, self.itemless, self._items = counts
        self._missing: tuple[int, list[str]] = 0, []
        if self.rows == (self._keyless or 0) and (self.rows or not appending):
            problem = "has no row with a basket key" if self.rows else "has no rows"
            raise InputError(f"{title} {problem}.")
        if appending:
            roles = "The item", "among the items already loaded"
            self._respell(match, session.sql("load/items.sold"), roles, "number")
        if session.value("load/items.has_taxonomy"):
            self._meet_taxonomy(match, appending)

    @property
    def pairs(self) -> int:
        """Rows that have both a basket and an item."""
        return int(self.rows - (self._keyless or 0) - self.itemless)

    def register(self) -> str:
        """Give new items their ids. Returns a query for (raw, item_id)."""
        self._session.rows("load/items.add_names", names=self._names)
        return self._session.sql("load/items.dictionary", spellings=self._spellings)

    def lookalikes(self) -> list[list[str]]:
        return lookalikes(self._session, self._names)

    def summary(self, itemless_examples: list[str]) -> dict[str, Any]:
        left_out = {NO_KEY: self._keyless, NO_ITEM: self.itemless}
        examples = {NO_KEY: self._keyless_examples or [], NO_ITEM: itemless_examples}
        return {
            "rows": self.rows,
            "items": self._items,
            "left_out": {reason: rows for reason, rows in left_out.items() if rows},
            "left_out_examples": {
                reason: examples[reason] for reason, rows in left_out.items() if rows
            },
            "missing_from_taxonomy": self._missing[0],
            "missing_examples": self._missing[1],
        }

    def _meet_taxonomy(self, match: str | None, appending: bool) -> None:
        session, taxonomy = self._session, self._session.sql("load/items.in_taxonomy")
        total, missing, examples = missing_items(session, self._names, taxonomy)
        if missing and self._respell(match, taxonomy, ("The item", "in the taxonomy"), "any_case"):
            total, missing, examples = missing_items(session, self._names, taxonomy)
        if 0 < total == missing and not appending:
            advice = "Check item=, or call drop_taxonomy() if the taxonomy belongs to other data."
            raise no_match_error(session, examples, taxonomy, advice)
        self._missing = missing, examples

    def _respell(self, match: str | None, known: str, roles: tuple[str, str], fold: str) -> bool:
        respelled = respellings(self._session, match, self._names, known, roles, fold)
        if respelled:
            self._session.rows(
                "load/items.respell", table=self._spellings, column="item", respelled=respelled
            )
            counts = self._session.rows("load/items.row_counts", spellings=self._spellings)[0]
            self._items = counts[-1]
        return bool(respelled)
