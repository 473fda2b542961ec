"""Catches names that were meant to match and differ only in how a program or a person wrote them."""

from gmine_sql.errors import InputError
from gmine_sql.options import one_of
from gmine_sql.store.session import Session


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

    `names` and `known` are tables with a column `item`, and `roles` says what they are.
    """
    if match == "exact":
        return None
    folding = session.sql(f"load/items.fold_{fold}", number=session.sql("load/items.fold_number"))
    table = session.scratch(
        "respelled", session.sql("load/items.near_misses", names=names, known=known, fold=folding)
    )
    found = session.rows("load/items.first_near_miss", respelled=table)
    if not found:
        return None
    item, meant, total = found[0]
    if len(meant) > 1:
        advice = 'Correct one spelling, or pass match="exact" if they all differ.'
    elif match is None:
        advice = 'Pass match="loose" if they are the same, or match="exact" if they differ.'
    else:
        return table
    more = f" ({total - 1:,} more like it)" * (total > 1)
    raise InputError(
        f"{roles[0]} {item!r} is spelled {' and '.join(map(repr, meant))} {roles[1]}{more}. {advice}"
    )


def missing_items(session: Session, sold: str, taxonomy: str) -> tuple[int, int, list[str]]:
    """How many sold items there are, how many of them the taxonomy lacks, and examples of those."""
    total, missing, examples = session.rows("load/items.missing", sold=sold, taxonomy=taxonomy)[0]
    return total, missing, examples or []


def no_match_error(session: Session, examples: list[str], taxonomy: str, advice: str) -> InputError:
    theirs = session.value("load/items.examples", names=taxonomy)
    return InputError(
        f"The taxonomy matches no item. The items are like {examples}, and the taxonomy has {theirs}. {advice}"
    )
