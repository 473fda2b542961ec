"""The items of arriving transactions: what was read, how it meets the taxonomy, and their ids."""

from typing import Any, NamedTuple

from gmine_sql.errors import InputError
from gmine_sql.load import shape_advice
from gmine_sql.load.opening.source_table import Title
from gmine_sql.load.spelling import (
    ITEMS_WITH_STORED,
    ITEMS_WITH_TAXONOMY,
    Comparison,
    MissingNames,
    lookalikes,
    missing_items,
    refuse_no_match,
    respellings,
)
from gmine_sql.load.storing.item_descriptions import ItemDescriptions
from gmine_sql.messages import Message
from gmine_sql.store.session import Session

FILTER, NO_KEY, NO_ITEM = "filter", "no basket key", "no item"
"""The reasons for leaving a row out, as a summary gives them."""


class _RowCounts(NamedTuple):
    """The columns of `load/items.row_counts`."""

    rows: int
    keyless: int
    itemless: int
    spellings: int
    """The ways in which the source writes its items, before any is trimmed or respelled."""
    all_as_written: bool
    """Whether cleaning changed no spelling, so that each is an item of its own."""
    any_in_brackets: bool
    first_rowid: int | None


class ArrivingItems:
    """The distinct items of a source, matched with the stored ones and with the taxonomy.

    Making one only reads and checks. `spellings` is a table as `load/items.spellings` gives, with a
    row for each way in which the source writes an item, so it is far smaller than the source.

    Attributes:
        rows: The rows of the source that `filter=` let through.
        itemless: Those of them that have a basket key but no item.
    """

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
        self._session, self._spellings, self._title = session, spellings, title
        self._descriptions, self._filtered_out = descriptions, filtered_out
        self._counts = _RowCounts(*session.rows("load/items.row_counts", spellings=spellings)[0])
        self.rows, self.itemless = self._counts.rows, self._counts.itemless
        self._refuse_lists_as_text()
        self._refuse_no_keys()
        self._keyless_examples: list[str] = []
        if self._counts.keyless:
            examples = session.value("load/items.keyless_examples", spellings=spellings)
            self._keyless_examples = examples or []

        self._names = session.sql("load/items.arriving", spellings=spellings, distinct="")
        self._items = self._counts.spellings
        if not self._counts.all_as_written:
            self._merge_spellings()
        if appending:
            self._respell(match, session.sql("load/items.sold"), ITEMS_WITH_STORED)
        self._missing: MissingNames | None = None
        if session.value("load/items.has_taxonomy"):
            self._missing = self._match_taxonomy(match, appending)

    @property
    def pairs(self) -> int:
        """Rows that have both a basket and an item."""
        return self.rows - self._counts.keyless - self.itemless

    def refuse_empty_source(self) -> None:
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
            raise InputError(Message("{title} has no rows.", title=self._title))

    def register(self) -> str:
        """Give new items their ids. Returns a query for (raw, item_id)."""
        session, first = self._session, self._session.value("catalog.ids")
        if not first and self._items == self._counts.spellings:
            self._rows_by_item = dictionary = session.sql(
                "load/items.first_dictionary",
                spellings=self._spellings,
                first_row=self._counts.first_rowid or 0,
            )
            session.rows("load/items.first_names", dictionary=dictionary)
        else:
            session.rows("load/items.add_names", names=self._names, first=first)
            query = session.sql("load/items.dictionary", spellings=self._spellings)
            dictionary = session.scratch("dictionary", query)
            self._rows_by_item = session.sql("load/items.rows_by_item", dictionary=dictionary)
        return f"SELECT raw, item_id FROM {dictionary}"

    def lookalikes(self) -> list[list[str]]:
        """The groups of items that differ only in spelling, such as by letter case."""
        return lookalikes(self._session, self._names)

    def summary(self, itemless_examples: list[str]) -> dict[str, Any]:
        """The fields of `LoadSummary` that the items alone decide."""
        left_out = {
            FILTER: self._filtered_out,
            NO_KEY: self._counts.keyless,
            NO_ITEM: self.itemless,
        }
        examples = {FILTER: [], NO_KEY: self._keyless_examples, NO_ITEM: itemless_examples}
        return {
            "rows": self.rows + self._filtered_out,
            "items": self._items,
            "left_out": {reason: rows for reason, rows in left_out.items() if rows},
            "left_out_examples": {
                reason: examples[reason] for reason, rows in left_out.items() if rows
            },
            "missing_from_taxonomy": self._missing.size if self._missing else 0,
            "missing_examples": self._missing.examples if self._missing else [],
        }

    def count_baskets(self) -> None:
        """Fill `sold_items` from the rows, which overstates an item that a basket repeats."""
        self._session.rows("load/items.first_counts", rows_by_item=self._rows_by_item)

    def _refuse_lists_as_text(self) -> None:
        """A cell such as ['tea', 'jam'] would become one item, or split into ['tea' and 'jam']."""
        if not self._counts.any_in_brackets:
            return
        if example := self._session.value("load/items.list_as_text", spellings=self._spellings):
            raise InputError(
                Message(
                    "The items of {title} are lists written as text, such as {example!r}. {advice}",
                    title=self._title,
                    example=example,
                    advice=shape_advice.LISTS_AS_TEXT,
                )
            )

    def _refuse_no_keys(self) -> None:
        if self.rows and self.rows == self._counts.keyless:
            among = Message(" among those that {filter=} lets through")
            raise InputError(
                Message(
                    "{title} has no row with a basket key{among}.",
                    title=self._title,
                    among=among if self._filtered_out else "",
                )
            )

    def _merge_spellings(self) -> None:
        """Allow for several spellings of one item."""
        session = self._session
        self._names = session.sql(
            "load/items.arriving", spellings=self._spellings, distinct="DISTINCT"
        )
        self._items = session.value("load/items.size_and_examples", names=self._names)

    def _match_taxonomy(self, match: str | None, appending: bool) -> MissingNames:
        """Give the items the taxonomy's spellings, and return those that it lacks."""
        taxonomy = self._session.sql("load/items.in_taxonomy")
        missing = self._respell(match, taxonomy, ITEMS_WITH_TAXONOMY)
        none_match = missing.size == self._items
        if attributes := self._descriptions and self._descriptions.attributes:
            products = self._session.sql("load/items.missing", names=self._names, known=attributes)
            missing = missing_items(self._session, products, taxonomy)
        if none_match and not appending:
            remedy = Message(
                "Check {item=}, or call {drop_taxonomy()} if the taxonomy belongs to other data."
            )
            refuse_no_match(self._session, missing, taxonomy, remedy)
        return missing

    def _respell(self, match: str | None, known: str, comparison: Comparison) -> MissingNames:
        """Give near misses the known spelling, if `match` allows. Returns what is still unknown."""
        session, missing = self._session, missing_items(self._session, self._names, known)
        respelled = missing.size and respellings(session, match, missing.table, known, comparison)
        if not respelled:
            return missing
        session.rows("load/items.respell", spellings=self._spellings, respelled=respelled)
        if self._descriptions:
            self._descriptions.respell(respelled)
        self._merge_spellings()
        return missing_items(session, self._names, known)
