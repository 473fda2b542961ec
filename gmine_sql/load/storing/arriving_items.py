"""The items of arriving transactions: what was read, how it meets the taxonomy, and their ids."""

from typing import Any

from gmine_sql.errors import InputError
from gmine_sql.load import shape_advice
from gmine_sql.load.opening.source_table import Title
from gmine_sql.load.spelling import Missing, lookalikes, missing_items, refuse_no_match, respellings
from gmine_sql.load.storing.item_descriptions import ItemDescriptions
from gmine_sql.messages import Message
from gmine_sql.store.session import Session

FILTER, NO_KEY, NO_ITEM = "filter", "no basket key", "no item"


class ArrivingItems:
    """Making one only reads and checks. `spellings` is a table as `load/items.spellings` gives."""

    def __init__(
        self,
        session: Session,
        spellings: str,
        title: Title,
        match: str | None,
        appending: bool,
        descriptions: ItemDescriptions | None = None,
        filtered_out: int = 0,
    ) -> None:
        self._session, self._spellings = session, spellings
        self._descriptions, self._filtered_out = descriptions, filtered_out
        counts = session.rows("load/items.row_counts", spellings=spellings)[0]
        self.rows, self._keyless, self.itemless, self._spelled = counts[:4]
        as_written, bracketed, self._first_row = counts[4:]
        self._items = self._spelled
        if list_text := bracketed and session.value("load/items.list_as_text", spellings=spellings):
            raise InputError(
                Message(
                    "The items of {title} are lists written as text, such as {list_text!r}. "
                    "{advice}",
                    title=title,
                    list_text=list_text,
                    advice=shape_advice.LISTS_AS_TEXT,
                )
            )
        self._names = session.sql("load/items.arriving", spellings=spellings, distinct="")
        if not as_written:
            self._merge_spellings()
        self._missing: tuple[int, list[str]] = 0, []
        self._keyless_examples = self._keyless and session.value(
            "load/items.keyless_examples", spellings=spellings
        )
        if self.rows and self.rows == self._keyless:
            among = Message(" among those that {filter=} lets through") if filtered_out else ""
            raise InputError(
                Message("{title} has no row with a basket key{among}.", title=title, among=among)
            )
        if appending:
            roles = "The item", "among the items already loaded"
            self._respell(match, session.sql("load/items.sold"), roles, "number")
        if session.value("load/items.has_taxonomy"):
            self._meet_taxonomy(match, appending)

    @property
    def pairs(self) -> int:
        """Rows that have both a basket and an item."""
        return int(self.rows - self._keyless - self.itemless)

    def refuse_none(self, title: Title) -> None:
        """Raise an `InputError` if there is no row to load."""
        if not self.rows and self._filtered_out:
            raise InputError(
                Message(
                    "{filter=} leaves out every row of the source, {rows:,} in all. It is the "
                    "condition that a row must meet to be loaded.",
                    rows=self._filtered_out,
                )
            )
        if not self.rows:
            raise InputError(Message("{title} has no rows.", title=title))

    def register(self) -> str:
        """Give new items their ids. Returns a query for (raw, item_id)."""
        session, first = self._session, self._session.value("catalog.ids")
        if not first and self._items == self._spelled:
            self._rows_by_item = dictionary = session.sql(
                "load/items.first_dictionary",
                spellings=self._spellings,
                first_row=self._first_row or 0,
            )
            session.rows("load/items.first_names", dictionary=dictionary)
        else:
            session.rows("load/items.add_names", names=self._names, first=first)
            query = session.sql("load/items.dictionary", spellings=self._spellings)
            dictionary = session.scratch("dictionary", query)
            self._rows_by_item = session.sql("load/items.rows_by_item", dictionary=dictionary)
        return f"SELECT raw, item_id FROM {dictionary}"

    def lookalikes(self) -> list[list[str]]:
        return lookalikes(self._session, self._names)

    def summary(self, itemless_examples: list[str]) -> dict[str, Any]:
        left_out = {FILTER: self._filtered_out, NO_KEY: self._keyless, NO_ITEM: self.itemless}
        examples = {FILTER: [], NO_KEY: self._keyless_examples or [], NO_ITEM: itemless_examples}
        return {
            "rows": self.rows + self._filtered_out,
            "items": self._items,
            "left_out": {reason: rows for reason, rows in left_out.items() if rows},
            "left_out_examples": {
                reason: examples[reason] for reason, rows in left_out.items() if rows
            },
            "missing_from_taxonomy": self._missing[0],
            "missing_examples": self._missing[1],
        }

    def count_baskets(self) -> None:
        """Fill `sold_items` from the rows, which overstates an item that a basket repeats."""
        self._session.rows("load/items.first_counts", rows_by_item=self._rows_by_item)

    def _merge_spellings(self) -> None:
        """Allow for several spellings of one item."""
        session = self._session
        self._names = session.sql(
            "load/items.arriving", spellings=self._spellings, distinct="DISTINCT"
        )
        self._items = session.value("load/items.size_and_examples", names=self._names)

    def _meet_taxonomy(self, match: str | None, appending: bool) -> None:
        taxonomy = self._session.sql("load/items.in_taxonomy")
        missing = self._respell(match, taxonomy, ("The item", "in the taxonomy"), "any_case")
        none_match = missing.size == self._items
        if attributes := self._descriptions and self._descriptions.attributes:
            products = self._session.sql("load/items.missing", names=self._names, known=attributes)
            missing = missing_items(self._session, products, taxonomy)
        if none_match and not appending:
            remedy = Message(
                "Check {item=}, or call {drop_taxonomy()} if the taxonomy belongs to other data."
            )
            refuse_no_match(self._session, missing.table, missing, taxonomy, remedy)
        self._missing = missing.size, missing.examples

    def _respell(self, match: str | None, known: str, roles: tuple[str, str], fold: str) -> Missing:
        """Give near misses the known spelling, if `match` allows. Returns what is still unknown."""
        session, missing = self._session, missing_items(self._session, self._names, known)
        respelled = missing.size and respellings(session, match, missing.table, known, roles, fold)
        if not respelled:
            return missing
        session.rows("load/items.respell", spellings=self._spellings, respelled=respelled)
        if self._descriptions:
            self._descriptions.respell(respelled)
        self._merge_spellings()
        return missing_items(session, self._names, known)
