"""Catches names that were meant to match, and differ only in how they were written."""

from typing import NamedTuple

from gmine_sql.errors import InputError
from gmine_sql.messages import Message
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal

_PLAIN = {
    **dict.fromkeys("\u00a0\u202f\u3000", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑–—", "-"),
    **{chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)},  # Full-width forms.
}
"""Characters that word processors and East Asian keyboards type, each with its plain look-alike."""


class MissingNames(NamedTuple):
    """The names of one table that another lacks."""

    table: str
    size: int
    examples: list[str]


class Comparison(NamedTuple):
    """Which names are compared with which, as a message puts it, and how loosely."""

    subject: str
    place: str
    ignores_case: bool = True
    """If not, only the ways to write a whole number are alike, as 501 and 501.0 are."""


ITEMS_WITH_TAXONOMY = Comparison("The item", "in the taxonomy")
ITEMS_WITH_STORED = Comparison("The item", "among the items already loaded", ignores_case=False)
PARENTS_WITH_CHILDREN = Comparison("The parent", "as a child")


def respellings(
    session: Session,
    match: str | None,
    names: str,
    known: str,
    comparison: Comparison,
) -> str | None:
    """A table (item, meant) of the names that are all but equal to a known one, if `match` allows.

    `names` and `known` are tables with a column `item` and no name in common. The result is None
    if there is nothing to respell.

    Raises:
        InputError: `match` is not given, or a name is all but equal to several known ones.
    """
    if match == "exact":
        return None
    pairs = session.sql(
        "load/items.near_pairs",
        names=names,
        known=known,
        fold=_fold(session, comparison.ignores_case),
    )
    if not session.size_of(f"({pairs})"):
        return None
    query = session.sql("load/items.near_misses", pairs=pairs)
    item, meant, total = session.rows("load/items.first_near_miss", respelled=f"({query})")[0]
    if len(meant) > 1:
        advice = Message('Correct one spelling, or pass {match="exact"} if they all differ.')
    elif match is None:
        advice = Message(
            'Pass {match="loose"} if they are the same, or {match="exact"} if they differ.'
        )
    else:
        return session.scratch("respelled", query)
    more = f" ({total - 1:,} more like it)" if total > 1 else ""
    spellings = " and ".join(map(repr, meant))
    raise InputError(
        Message(
            "{subject} {item!r} is spelled {spellings} {place}{more}. {advice}",
            subject=comparison.subject,
            item=item,
            spellings=spellings,
            place=comparison.place,
            more=more,
            advice=advice,
        )
    )


def lookalikes(session: Session, names: str) -> list[list[str]]:
    """The groups of names in one table that are all but equal."""
    rows = session.rows(
        "load/items.lookalikes", names=names, fold=_fold(session, ignores_case=True)
    )
    return [group for (group,) in rows]


def missing_items(session: Session, names: str, known: str) -> MissingNames:
    """The names that are not known. Both are tables with a column `item`."""
    return as_missing(session, session.sql("load/items.missing", names=names, known=known))


def as_missing(session: Session, names: str) -> MissingNames:
    """Keep the names that a query gives in a temporary table, with their number and examples."""
    table = session.scratch("missing", f"FROM {names}")
    return MissingNames(table, *session.rows("load/items.size_and_examples", names=table)[0])


def refuse_no_match(
    session: Session, missing: MissingNames, taxonomy: str, advice: Message
) -> None:
    """Raise an `InputError` that shows both sides, where the taxonomy has none of the sold items.

    `missing` leaves out attribute items. Those need no taxonomy, so they alone are no error.
    """
    if missing.size:
        _, theirs = session.rows("load/items.size_and_examples", names=taxonomy)[0]
        raise InputError(
            Message(
                "The taxonomy matches no item. The items are like {ours}, and the taxonomy has "
                "{theirs}. {advice}",
                ours=missing.examples,
                theirs=theirs,
                advice=advice,
            )
        )


def _fold(session: Session, ignores_case: bool) -> str:
    """SQL that gives the same value to those names in the column `item` that are all but equal."""
    number = session.sql("load/items.fold_number")
    if not ignores_case:
        return number
    return session.sql(
        "load/items.fold_any_case",
        number=number,
        fancy=literal("".join(_PLAIN)),
        plain=literal("".join(_PLAIN.values())),
    )
