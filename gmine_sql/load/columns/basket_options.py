"""The options of `load_transactions` that say where baskets and items stand in a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gmine_sql.errors import OptionError
from gmine_sql.load import shape_advice
from gmine_sql.load.opening.source_table import (
    Column,
    Columns,
    Table,
    check_one_column,
    column_list,
    format_option,
)
from gmine_sql.messages import Message

BasketFormat: TypeAlias = Literal["csv", "parquet", "json", "excel", "baskets", "spmf", "onehot"]
"""The kinds of file, and then the layouts of baskets, that `format=` can name."""


@dataclass(frozen=True)
class BasketOptions:
    """The options of `Database.load_transactions` that describe the rows of a source.

    Making one checks that they go together, and raises an `OptionError` if they do not.
    """

    basket: Sequence[Column] = ()
    item: Column | None = None
    items: Columns = None
    item_separator: str | None = None
    keep: Sequence[Column] = ()
    format: str | None = None
    value: Column | None = None
    customer: Column | None = None
    attributes: Columns = None
    label: Column | None = None
    filter: str | None = None

    def __post_init__(self) -> None:
        check_one_column("item", self.item, shape_advice.WIDE)
        check_one_column("value", self.value)
        check_one_column("customer", self.customer)
        check_one_column("label", self.label)
        if self.items is not None and not self.item_columns:
            raise OptionError(Message("{items=} must name at least one column."))
        if self.item is not None and self.items is not None:
            raise OptionError(
                Message("Give {item=} for one item a row or {items=} for a list, not both.")
            )
        has_one_list = len(self.item_columns) == 1 and self.format != "onehot"
        if self.item_separator is not None and not (has_one_list and self.item_separator):
            raise OptionError(
                Message(
                    "{item_separator} is the text between the items of the one column that "
                    '{items=} names. For {format="baskets"}, pass {delimiter=}.'
                )
            )
        if self.format == "onehot" and self.item is not None:
            raise OptionError(
                Message('{format="onehot"} has a column for each item, so give no {item=}.')
            )
        if self.format in ("baskets", "spmf") and self.needs_columns:
            raise OptionError(
                Message(
                    "{with_format} has no columns to name or to filter by. For a table, leave "
                    "{format} out. {advice}",
                    with_format=format_option(self.format),
                    advice=shape_advice.WIDE,
                )
            )

    @property
    def item_columns(self) -> list[Column]:
        """The columns that `items` names."""
        return column_list(self.items)

    @property
    def all_are_attributes(self) -> bool:
        """Whether `attributes` takes every column that has no other part to play."""
        return column_list(self.attributes) == ["*"]

    @property
    def columns(self) -> list[Column]:
        """Every column that an option names."""
        attributes = [] if self.all_are_attributes else column_list(self.attributes)
        single = self.item, self.value, self.customer, self.label
        named = *self.basket, *self.item_columns, *self.keep, *attributes, *single
        return [name for name in named if name is not None]

    @property
    def needs_columns(self) -> bool:
        """Whether the options make sense only for a table."""
        return bool(self.columns or self.all_are_attributes or self.filter)

    def kept_in(self, table: Table) -> list[int]:
        """The columns to keep, among which is the customer's."""
        kept = [table.find(name, "keep") for name in self.keep]
        if self.customer is not None:
            kept.append(table.find(self.customer, "customer"))
        return list(dict.fromkeys(kept))

    def customer_in(self, table: Table) -> str | None:
        """The name of the customer's column, as the table spells it."""
        return None if self.customer is None else table.names[table.find(self.customer, "customer")]
