"""Refuses constraints that no pattern can meet, whatever the baskets hold.

Such a run would find nothing at any threshold, so the user is told which constraints clash.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.store import catalog
from gmine_sql.store.session import Session

Named = Mapping[str, Mapping[str, int]]
"""For each option that names g-items, their ids by name."""


def refuse_contradictions(
    session: Session, named: Named, on_levels: list[int] | None, max_length: int | None
) -> None:
    """Raise an `OptionError` if the constraints rule out every itemset, or every rule."""
    if not (named["containing"] or named["antecedent"] or named["consequent"]):
        return
    ids = np.array(sorted({each for items in named.values() for each in items.values()}), np.int32)
    lineage = catalog.lineage_of(session, ids)
    below = {each: set(lineage["item_id"][lineage["ancestor_id"] == each].tolist()) for each in ids}
    excluded = _united(below[each] for each in named["exclude"].values())

    def usable(option: str, items: Mapping[str, int]) -> set[int]:
        """The g-items at or under these that a pattern may hold."""
        found = _united(below[each] for each in items.values()) - excluded
        cause = "exclude"
        if found and on_levels is not None:
            found, cause = found.intersection(on_levels), "levels"
        if not found:
            raise OptionError(
                Message(
                    "{option} asks for {names}, but {cause} rules that out, along with all "
                    "that is under it. Change one of the two.",
                    option=Option(option),
                    names=_listed(items),
                    cause=Option(cause),
                )
            )
        return found

    needs = {
        name: usable(option, {name: item})
        for option in ("containing", "antecedent")
        for name, item in named[option].items()
    }
    antecedent = list(named["antecedent"].values())
    implied = catalog.ancestors_of(session, antecedent) if antecedent else set()
    predictable = None
    if named["consequent"]:
        predictable = usable("consequent", named["consequent"]) - implied
        if not predictable:
            raise OptionError(
                f"A rule whose antecedent has {_listed(named['antecedent'])} already contains "
                f"{_listed(named['consequent'])}, so that cannot be its consequent."
            )
    if max_length is not None:
        _check_length(needs, implied, predictable, max_length)


def _check_length(
    needs: dict[str, set[int]], implied: set[int], predictable: set[int] | None, max_length: int
) -> None:
    """Names that have nothing under them in common each take a place of their own in a pattern."""
    apart: dict[str, set[int]] = {}
    for name in sorted(needs, key=lambda name: len(needs[name])):
        if all(needs[name].isdisjoint(other) for other in apart.values()):
            apart[name] = needs[name]
    members = _united(apart.values())
    if predictable is None:
        needs_consequent = bool(implied) and members <= implied
    else:
        needs_consequent = predictable.isdisjoint(members)
    if (least := len(apart) + needs_consequent) > max_length:
        pattern = "A rule" if implied or predictable else "A pattern"
        more = " and a consequent" if needs_consequent else ""
        raise OptionError(
            Message(
                "{pattern} with {names}{more} has at least {least} g-items, but "
                "{max_length} is {most}. Raise {max_length}, or name fewer.",
                pattern=pattern,
                names=_listed(apart),
                more=more,
                least=least,
                most=max_length,
            )
        )


def _united(sets: Iterable[set[int]]) -> set[int]:
    return set().union(*sets)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
