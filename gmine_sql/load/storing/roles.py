"""Which of a source's columns hold the amounts and the customers. The database remembers them."""

from typing import NamedTuple

from gmine_sql.errors import OptionError
from gmine_sql.load.opening.source_table import folded
from gmine_sql.load.rows.basket_rows import BasketRows
from gmine_sql.messages import Message, Option
from gmine_sql.store.schema import Dataset
from gmine_sql.store.session import Session


class Roles(NamedTuple):
    """The columns that `value=` and `customer=` named, or None."""

    value: str | None
    customer: str | None

    def store(self, session: Session, before: Dataset) -> None:
        """Record them, unless they are those recorded before."""
        if self != (before.value_column, before.customer_column):
            session.rows("load/transactions.set_roles", self._asdict())


def roles_after_append(before: Dataset, rows: BasketRows) -> Roles:
    """The stored roles, provided that the arriving rows can fill them.

    Raises:
        OptionError: Only some of the baskets would have amounts or customers.
    """
    if (before.value_column is None) != (rows.value is None):
        raise OptionError(
            Message(
                "The stored baskets were loaded with {with_value}, and this append has "
                "{given_value}. Totals would leave some baskets out. Give {value=} for all of them "
                'or for none; to change which, load them again with {if_exists="replace"}.',
                with_value=Option.set_to("value", before.value_column),
                given_value=Option.set_to("value", rows.value),
            )
        )
    stored = before.customer_column
    given = list(rows.kept) if rows.customer is None else [rows.customer]
    is_given = stored is not None and folded(stored) in map(folded, given)
    if not is_given and (stored, rows.customer) != (None, None):
        raise OptionError(
            Message(
                "{customer} must name the same column as before, {stored!r}; got {given!r}. To "
                'change it, load all the baskets again with {if_exists="replace"}.',
                stored=stored,
                given=rows.customer,
            )
        )
    return Roles(before.value_column, stored)
