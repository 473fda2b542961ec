"""Reads the rules that a user gives to `score`, and numbers the g-items that they name."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from gmine_sql.errors import OptionError
from gmine_sql.kernels.arrays import Items, Ragged, Sets
from gmine_sql.load.opening.python_values import library_of
from gmine_sql.load.opening.sources import blaming, reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.messages import Message
from gmine_sql.model.sets import NO_ITEMS
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.options import name_list
from gmine_sql.store import catalog
from gmine_sql.store.session import Session

SIDES = ("antecedent", "consequent")
_FORMS = "a table with the columns antecedent and consequent, or a list of such pairs"


class GivenRules(NamedTuple):
    """A user's rules, both by name in the database and by number in memory."""

    table: str
    """It has `rule_no`, from 0, and the two sides as lists of names."""
    antecedents: Sets
    consequents: Sets
    survey: catalog.Survey
    """Of the named g-items alone, so that nothing else is laid out for counting."""


def given_rules(session: Session, rules: Any) -> GivenRules:
    """Read a relation, a frame, a file or a list of pairs."""
    is_list = isinstance(rules, Iterable) and not isinstance(rules, str | dict)
    if is_list and not hasattr(rules, "columns") and library_of(rules) != "polars":
        table = _from_pairs(session, list(rules))
    else:
        table = _from_table(session, rules)
    if blank := session.value("scores.first_blank_rule", rules=table):
        raise OptionError(
            Message("{rules}: rule {number} lacks a side, or has a blank name.", number=blank)
        )
    names = session.sql("scores.names", rules=table)
    ids = _ids_of(session, [name for (name,) in session.execute(names).fetchall()])
    sides = []
    for side in SIDES:
        query = session.sql("scores.members", rules=table, names=names, side=side)
        rule, place, item = session.arrays(query).values()
        sides.append(np.zeros((session.size_of(table), place.max(initial=0) + 1), np.int32))
        sides[-1][rule, place] = item
    return GivenRules(table, sides[0], sides[1], _survey_of(session, ids))


def _from_pairs(session: Session, rules: list[Any]) -> str:
    pairs = [tuple(map(each.get, SIDES)) if isinstance(each, dict) else each for each in rules]
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise OptionError(
                Message("{rules} must be {forms}; got {pair!r} as a rule.", forms=_FORMS, pair=pair)
            )
    sides = {
        f"{side}s": [name_list("rules", pair[place]) for pair in pairs]
        for place, side in enumerate(SIDES)
    }
    source = f"({session.sql('scores.listed_rules')})"
    query = session.sql("scores.numbered_rules", source=source, **dict(zip(SIDES, SIDES)))
    return session.scratch("given_rules", query, sides)


def _from_table(session: Session, rules: object) -> str:
    with reading(session, FileOptions()) as reader:
        table = reader.table(rules, None, SIDES, SIDES, False)
        columns, sides = [name.lower() for name in table.names], {}
        for side in SIDES:
            if side not in columns:
                raise OptionError(
                    Message(
                        "{rules} must be {forms}; got the columns {found}.",
                        forms=_FORMS,
                        found=table.names,
                    )
                )
            place = columns.index(side)
            form = "side_as_list" if table.types[place].endswith("]") else "side_as_text"
            sides[side] = session.sql(f"scores.{form}", column=f"c{place}")
        query = session.sql("scores.numbered_rules", source=table.query, **sides)
        with blaming(table):
            return reader.copied("given_rules", query, table)


def _ids_of(session: Session, names: list[str]) -> Items:
    rows = session.rows("catalog.called", {"names": names}) if names else []
    meanings = Counter(name for name, _, _ in rows)
    for name in names:
        if meanings[name] != 1:
            catalog.resolve(session, [name], "rules")  # It raises the error that says why.
    id_of = {name: item_id for name, _, item_id in rows}
    return np.array([id_of[name] for name in names], np.int32)


def _survey_of(session: Session, ids: Items) -> catalog.Survey:
    """G-item i + 1 has `ids[i]`. Each stands alone, so a set may have any of them."""
    size, items = session.value("catalog.ids"), len(ids) + 1
    lineage = catalog.lineage_of(session, np.unique(ids))
    numbers = Ragged.from_pairs(ids, np.arange(1, items), size)
    at, item = numbers.of_each(lineage["ancestor_id"])
    below, baskets = lineage["item_id"][at], np.zeros(size, np.int64)
    sold, counts = session.arrays(session.sql("scores.sold_counts")).values()
    baskets[sold] = counts
    unrelated = Ragged.from_pairs(NO_ITEMS, NO_ITEMS, items)
    return catalog.Survey(
        ids=np.append(-1, ids).astype(np.int32),
        name_order=np.arange(-1, len(ids)),
        bounds=np.bincount(item, baskets[below], items).astype(np.int64),
        taxonomy=Taxonomy(unrelated, unrelated),
        nearest_items=Ragged.from_pairs(below, item, size),
        query="",
    )
