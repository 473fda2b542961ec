"""Questions that a stored run answers without the baskets."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gmine_sql.errors import OptionError
from gmine_sql.kernels.arrays import Ragged
from gmine_sql.messages import Message, Option
from gmine_sql.model.lattice import Lattice, Rule, descend, rule_rank
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.store import catalog
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

ItemNames = tuple[str, ...]


class RunItem(NamedTuple):
    """A row of `run_items`."""

    item: str
    label: str
    baskets: int
    allowed: bool
    parent_nos: list[int]
    ancestor_nos: list[int]


class StoredRun:
    """A run's stored patterns, with what follows from them.

    A g-item has two numbers here. Its `item_no` is the stored one, in the order of names. Its
    *number* is for `model.lattice`, which needs descendants first.
    """

    def __init__(self, session: Session, row: Mapping[str, Any]) -> None:
        self._session, self._row, self._run = session, row, {"run": row["run_id"]}
        self.items = [RunItem(*each) for each in session.rows("results.items", self._run)]
        self._nos = [
            0,
            *sorted(
                range(1, len(self.items) + 1), key=lambda no: -len(self.items[no - 1].ancestor_nos)
            ),
        ]
        self._numbers = {no: number for number, no in enumerate(self._nos)}
        self._by_name = {each.label: self._numbers[no] for no, each in enumerate(self.items, 1)}
        self._by_name |= {each.item: self._numbers[no] for no, each in enumerate(self.items, 1)}

    def expand_itemsets(self) -> Iterator[ItemNames]:
        """Every frequent g-itemset that the stored ones stand for, within the run's constraints."""
        lattice = self._searched
        tops = [
            self._closure(nos)
            for (nos,) in self._session.rows("results.itemset_numbers", self._run)
        ]
        levels = descend(tops, lattice.child_itemsets, int.bit_count)
        members = (lattice.most_specific(each) for level in levels for each in level)
        return (self._names(each) for each in members if not self._itemset_breach(each))

    def expand_rules(self) -> Iterator[tuple[ItemNames, ItemNames]]:
        """Every strong rule that the stored ones imply, as (antecedent, consequent)."""
        need_rules(self._row)
        lattice, stored = self._searched, self._session.rows("results.rule_numbers", self._run)
        tops: list[Rule] = [
            (self._closure(left), self._closure(left + right)) for left, right in stored
        ]
        levels = descend(tops, lattice.gen_child_g_rules, rule_rank)
        sides = (lattice.sides(rule) for level in levels for rule in level)
        return ((self._names(a), self._names(c)) for a, c in sides if not self._rule_breach(a, c))

    def is_frequent(self, names: Sequence[str]) -> bool:
        """Whether some stored itemset contains these g-items, or g-items under them."""
        members = self._members(names, "items")
        if members is None:
            return False
        self._refuse(self._barred(members) or self._itemset_breach(members))
        return bool(
            self._session.value(
                "results.has_superset", self._run, holds_all=self._holds_all(members)
            )
        )

    def implies(self, antecedent: Sequence[str], consequent: Sequence[str]) -> bool:
        """Whether some stored rule implies this one, which is then strong."""
        need_rules(self._row)
        left, right = (
            self._members(antecedent, "antecedent"),
            self._members(consequent, "consequent"),
        )
        if left is None or right is None:
            return False
        closed = self._full.closure(left)
        if inside := [item for item in right if closed >> item & 1]:
            raise OptionError(
                f"That is no rule: the antecedent already contains {self._names(inside)[0]!r}."
            )
        self._refuse(self._barred(left + right) or self._rule_breach(left, right))
        within = [no for number, no in enumerate(self._nos) if closed >> number & 1]
        parameters = {**self._run, "antecedent": within}
        return bool(
            self._session.value(
                "results.has_implying_rule", parameters, holds_all=self._holds_all(left + right)
            )
        )

    @cached_property
    def _taxonomy(self) -> Taxonomy:
        def relation(field: str) -> Ragged:
            pairs = [
                (self._numbers[no], self._numbers[above])
                for no, each in enumerate(self.items, 1)
                for above in getattr(each, field)
            ]
            return Ragged.from_pairs(*np.array(pairs, np.int64).reshape(-1, 2).T, len(self._nos))  # type: ignore[call-arg]

        return Taxonomy(relation("ancestor_nos"), relation("parent_nos"))

    @cached_property
    def _full(self) -> Lattice:
        return Lattice(self._taxonomy)

    @cached_property
    def _searched(self) -> Lattice:
        allowed = np.array([False, *(self.items[no - 1].allowed for no in self._nos[1:])])
        return Lattice(self._taxonomy.among(allowed))

    def _closure(self, nos: list[int]) -> int:
        return self._searched.closure(self._numbers[no] for no in nos)

    def _names(self, members: list[int]) -> ItemNames:
        return tuple(self.items[no - 1].item for no in sorted(self._nos[each] for each in members))

    def _members(self, names: Sequence[str], option: str) -> list[int] | None:
        """The most specific of the named g-items, or None if one is not frequent."""
        if not names:
            raise OptionError(
                Message("{option} must name at least one g-item.", option=Option(option))
            )
        strangers = [name for name in names if name not in self._by_name]
        if not strangers:
            return self._full.most_specific(
                self._full.closure(self._by_name[name] for name in names)
            )
        if (
            dataset(self._session).version == self._row["data_version"]
        ):  # So a typing slip can be told.
            found = {"items": list(catalog.resolve(self._session, strangers, option))}
            if all(item in self._by_name for item in found["items"]):
                return self._members([*(set(names) - set(strangers)), *found["items"]], option)
            if self._row["exclude"] and self._session.value(
                "catalog.is_under", {**found, "categories": self._row["exclude"]}
            ):
                self._refuse("exclude")
        return None

    def _holds_all(self, members: list[int]) -> str:
        """SQL for whether a row's `item_nos` has each member, or a g-item under it."""
        below = [
            [
                no
                for no, each in enumerate(self.items, 1)
                if self._nos[member] in (no, *each.ancestor_nos)
            ]
            for member in members
        ]
        return " AND ".join(f"list_has_any(item_nos, {nos})" for nos in below)

    def _barred(self, members: list[int]) -> str | None:
        """The option that kept one of these g-items out of the run, if any."""
        allowed = all(self.items[self._nos[each] - 1].allowed for each in members)
        return None if allowed else "exclude" if self._row["exclude"] else "levels"

    def _itemset_breach(self, members: list[int]) -> str | None:
        """The constraint that a g-itemset does not satisfy, if any."""
        if len(members) > (self._row["max_length"] or len(members)):
            return "max_length"
        return None if self._contains_named(members, "containing") else "containing"

    def _rule_breach(self, antecedent: list[int], consequent: list[int]) -> str | None:
        """The constraint that a rule does not satisfy, if any."""
        if not self._contains_named(antecedent, "antecedent"):
            return "antecedent"
        if len(consequent) > (self._row["max_consequent"] or len(consequent)):
            return "max_consequent"
        if self._row["consequent"]:
            named = sum(
                1 << self._by_name.get(name, 0)
                for name in self._row["consequent"]
                if name in self._by_name
            )
            if not all(self._full.closure([item]) & named for item in consequent):
                return "consequent"
        if not (self._row["max_length"] or self._row["containing"]):
            return None
        return self._itemset_breach(
            self._full.most_specific(self._full.closure(antecedent + consequent))
        )

    def _contains_named(self, members: list[int], option: str) -> bool:
        named = self._row[option] or ()
        return all(self._full.closure(members) >> self._by_name.get(name, 0) & 1 for name in named)

    def _refuse(self, breach: str | None) -> None:
        if breach:
            raise OptionError(
                Message(
                    "Run {number} cannot say: the question is outside its {constraint}.",
                    number=self._row["run_id"],
                    constraint=Option.set_to(breach, self._row[breach]),
                )
            )


def need_rules(row: Mapping[str, Any]) -> None:
    """Raise an `OptionError` if the run with this row of `runs` was mined without rules."""
    if row["min_confidence"] is None:
        raise OptionError(
            Message("Run {number} has no rules. Mine with {min_confidence}.", number=row["run_id"])
        )
