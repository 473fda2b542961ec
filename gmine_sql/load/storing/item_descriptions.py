"""What a source says about its items: their labels, and which of them are attributes."""

from gmine_sql.load.rows.basket_rows import BasketRows
from gmine_sql.store.session import Session


class ItemDescriptions:
    """The labels and attribute names of a source's items, held until the items are stored.

    Making one only reads. `spellings` is a table as `load/items.spellings` gives.
    """

    def __init__(self, session: Session, rows: BasketRows, spellings: str) -> None:
        self._session = session
        self._labels = rows.labels and session.scratch(
            "item_labels", session.sql("load/items.labels", labels=rows.labels, spellings=spellings)
        )
        self.attributes = rows.attributes and session.scratch(
            "item_attributes", f"SELECT item, attribute FROM ({rows.attributes})"
        )
        """A table of (item, attribute), or None."""

    def respell(self, respelled: str) -> None:
        """Follow the items that take another spelling."""
        for table in filter(None, (self._labels, self.attributes)):
            self._session.rows("load/items.respell", spellings=table, respelled=respelled)

    def store(self) -> bool:
        """Write them for the items that are now sold. Returns whether mining could be affected."""
        if self._labels:
            self._session.rows("load/items.add_labels", labels=self._labels)
        return bool(
            self.attributes
            and self._session.value("load/items.add_attributes", attributes=self.attributes)
        )
