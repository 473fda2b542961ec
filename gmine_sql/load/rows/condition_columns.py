"""Finds the columns that a condition names, and what it takes each of them for."""

import re
from typing import TYPE_CHECKING, Literal

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option

if TYPE_CHECKING:
    from sqlglot import exp

Use = Literal["text", "number", "date", "unknown"]
_BY_PRECEDENCE: tuple[Use, ...] = ("number", "date", "text", "unknown")


def column_uses(condition: str) -> dict[str, Use]:
    """Each name in a condition, in lower case, with its use.

    >>> column_uses("Quantity > 0 AND sku <> '007' AND day >= '2024-12-01' AND NOT cancelled")
    {'cancelled': 'unknown', 'day': 'date', 'quantity': 'number', 'sku': 'text'}

    Raises:
        OptionError: The text is not one condition.
    """
    import sqlglot  # It takes a while, and most loads have no filter.

    try:
        tree = sqlglot.condition(condition, dialect="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise OptionError(
            Message(
                '{with_filter} is not one SQL condition, such as "quantity > 0".',
                with_filter=Option.set_to("filter", condition),
            )
        ) from error
    uses: dict[str, list[Use]] = {}
    for column in tree.find_all(sqlglot.exp.Column):
        uses.setdefault(column.parts[0].name.lower(), []).append(_use(column))
    return {name: min(uses[name], key=_BY_PRECEDENCE.index) for name in sorted(uses)}


def _use(column: "exp.Column") -> Use:
    from sqlglot import exp

    parent = column.parent
    if isinstance(parent, exp.Cast | exp.DPipe | exp.Concat | exp.Like | exp.ILike):
        return "text"
    if not isinstance(parent, exp.Predicate):
        return "unknown"
    operands = list(parent.iter_expressions())
    if any(each.is_number for each in operands):
        return "number"
    if isinstance(parent, exp.EQ | exp.NEQ | exp.In):
        is_text = any(each.is_string or isinstance(each, exp.Subquery) for each in operands)
        return "text" if is_text else "unknown"
    is_date = any(each.is_string and re.match(r"\d{4}-\d\d-\d\d", each.name) for each in operands)
    return "date" if is_date else "unknown"
