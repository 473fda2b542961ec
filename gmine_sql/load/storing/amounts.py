"""Reads the amounts that `value=` names, whether they are numbers or text such as $1,234.50."""

from dataclasses import replace
from typing import NamedTuple

from gmine_sql.errors import InputError
from gmine_sql.load.rows.basket_rows import BasketRows
from gmine_sql.messages import Message
from gmine_sql.store.session import Session


class AmountExamples(NamedTuple):
    """For each kind of text in a column of amounts, one example, or None if it has none."""

    unreadable: str | None
    needs_point: str | None
    needs_comma: str | None
    has_comma: str | None
    currencies: list[str] | None


def with_numeric_amounts(session: Session, rows: BasketRows) -> BasketRows:
    """The same rows, with `amount` as a DOUBLE.

    A column has one decimal mark, so 1,234 is read in the light of the other amounts.

    Raises:
        InputError: A text is no amount, the decimal mark is in doubt, or currencies are mixed.
    """
    if not rows.amounts_are_text:
        return rows
    written = session.scratch("written_amounts", session.sql("load/amounts.written", **rows.parts))
    examples = AmountExamples(*session.rows("load/amounts.examples", written=written)[0])
    if problem := _problem(examples):
        raise InputError(
            Message(
                "{value}: the column {column!r} of {title} has {problem}. Write the amounts as "
                "plain numbers in one currency, such as 1234.50, or leave a cell blank.",
                column=rows.value,
                title=rows.table.title,
                problem=problem,
            )
        )
    reading = "with_comma" if examples.needs_comma else "with_point"
    query = session.sql(
        "load/amounts.as_numbers", rows=rows.query, written=written, reading=reading
    )
    return replace(rows, query=query, amounts_are_text=False)


def refuse_changed_amounts(session: Session, rows: BasketRows, spellings: str) -> None:
    """Raise an `InputError` if an append gives an item of a stored basket another amount.

    That may be a correction or a further purchase, and only the user can tell which.
    """
    for basket, item, stored, arriving in session.rows(
        "load/amounts.changed", spellings=spellings, **rows.parts
    ):
        raise InputError(
            Message(
                "{value}: basket {basket} already has {item!r} for {stored:.12g}, and this source "
                "gives {arriving:.12g}. That may be a correction or a further purchase, so nothing "
                "was appended. Load all the rows that the basket should have, with "
                '{if_exists="upsert"}.',
                basket=basket,
                item=item,
                stored=stored,
                arriving=arriving,
            )
        )


def _problem(examples: AmountExamples) -> str | None:
    if examples.unreadable:
        return f"{examples.unreadable!r}, which is not an amount"
    if examples.needs_point and examples.needs_comma:
        return f"both {examples.needs_point!r} and {examples.needs_comma!r}, with different marks"
    if examples.has_comma and not examples.needs_point and not examples.needs_comma:
        return f"{examples.has_comma!r}, whose comma may mark thousands or decimals"
    if examples.currencies and len(examples.currencies) > 1:
        return f"amounts in {' and '.join(sorted(examples.currencies))}"
    return None
