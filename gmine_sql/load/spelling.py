"""Catches names that were meant to match, and differ only in how they were written."""

from typing import NamedTuple

from gmine_sql.errors import InputError
from gmine_sql.messages import Message
from gmine_sql.options import one_of
from gmine_sql.store.session import Session
from gmine_sql.store.templates import literal

_PLAIN = {
    **dict.fromkeys("\u00a0\u202f\u3000", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑–—", "-"),
    **{chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)},  # Full-width forms.
}


class Missing(NamedTuple):
    """The names of one table that another lacks."""

    table: str
    size: int
    examples: list[str]


def check_match(match: str | None) -> None:
    if match is not None:
        one_of("match", match, ("loose", "exact"))


def respellings(
    session: Session,
    match: str | None,
    names: str,
    known: str,
    roles: tuple[str, str],
    fold: str = "any_case",
) -> str | None:
    """A table (item, meant) of the names that are all but equal to a known one, if `match` allows.

    `names` and `known` are tables with a column `item` and no name in common. `roles` says what
    they are.
    """
    if match == "exact":
        return None
    pairs = session.sql(
        "load/items.near_pairs", names=names, known=known, fold=_fold(session, fold)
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
            subject=roles[0],
            item=item,
            spellings=spellings,
            place=roles[1],
            more=more,
            advice=advice,
        )
    )


def lookalikes(session: Session, names: str) -> list[list[str]]:
    """The groups of names in one table that are all but equal."""
    rows = session.rows("load/items.lookalikes", names=names, fold=_fold(session, "any_case"))
    return [group for (group,) in rows]


def missing_items(session: Session, names: str, known: str) -> Missing:
    return as_missing(session, session.sql("load/items.missing", names=names, known=known))


def as_missing(session: Session, names: str) -> Missing:
    table = session.scratch("missing", f"FROM {names}")
    return Missing(table, *session.rows("load/items.size_and_examples", names=table)[0])


def refuse_no_match(
    session: Session, sold: str, missing: Missing, taxonomy: str, advice: Message
) -> None:
    if missing.size and not session.value("load/items.any_known", sold=sold, missing=missing.size):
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


def _fold(session: Session, name: str) -> str:
    """SQL that gives near misses of the column `item` one value."""
    return session.sql(
        f"load/items.fold_{name}",
        number=session.sql("load/items.fold_number"),
        fancy=literal("".join(_PLAIN)),
        plain=literal("".join(_PLAIN.values())),
    )
