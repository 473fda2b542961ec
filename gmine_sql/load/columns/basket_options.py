"""The options of `load_transactions` that say where baskets and items stand in a source."""

from collections.abc import Sequence
from dataclasses import dataclass

from gmine_sql.errors import OptionError
from gmine_sql.load import advice
from gmine_sql.load.opening.source_table import Column, Table, check_one_column
from gmine_sql.load.opening.sources import FORMATS
from gmine_sql.options import one_of


@dataclass(frozen=True)
class BasketOptions:
    """Where the user says that baskets and items stand."""

    basket: Sequence[Column] = ()
    item: Column | None = None
    items: Column | None = None
    item_separator: str | None = None
    keep: Sequence[Column] = ()
    format: str | None = None
    value: Column | None = None
    customer: Column | None = None

    def __post_init__(self) -> None:
        if self.format is not None:
            one_of("format", self.format, (*FORMATS, "baskets", "spmf", "onehot"))
        check_one_column("item", self.item, advice.WIDE)
        check_one_column("items", self.items, advice.WIDE)
        check_one_column("value", self.value)
        check_one_column("customer", self.customer)
        if self.item is not None and self.items is not None:
            raise OptionError("Give item= for one item a row or items= for a list, not both.")
        if self.item_separator is not None and (self.items is None or not self.item_separator):
            raise OptionError(
                "item_separator is the text between the items of the column that items= names. "
                'For format="baskets", pass delimiter=.'
            )
        if self.format == "onehot" and (self.item is not None or self.items is not None):
            raise OptionError('format="onehot" has a column for each item, so give no item=.')
        if self.format in ("baskets", "spmf") and self.columns:
            raise OptionError(f'format="{self.format}" has no columns to name; got {self.columns}.')

    @property
    def columns(self) -> list[Column]:
        named = *self.basket, self.item, self.items, *self.keep, self.value, self.customer
        return [name for name in named if name is not None]

    def kept_in(self, table: Table) -> list[int]:
        """The columns to keep, among which is the customer's."""
        kept = [table.find(name, "keep") for name in self.keep]
        if self.customer is not None:
            kept.append(table.find(self.customer, "customer"))
        return list(dict.fromkeys(kept))

    def customer_in(self, table: Table) -> str | None:
        """The name of the customer's column, as the table spells it."""
        return None if self.customer is None else table.names[table.find(self.customer, "customer")]
