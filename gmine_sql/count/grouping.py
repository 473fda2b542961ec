"""Splits the baskets into groups: by size, store, customer or month, or by several at once."""

from collections.abc import Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np

from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.kernels.arrays import Ints, Items
from gmine_sql.store.templates import template

SIZE_STEP = 1.25
"""Baskets are of like size if their numbers of items lie in one step of this factor."""
SIZE_STRATA = 128
"""No basket is large enough to need more."""


class Key(NamedTuple):
    """One way to tell baskets apart. It gives each basket a number in `range(size)`."""

    number: str
    """SQL for that number, on the table `baskets` and what `join` adds to it."""
    size: int
    join: str = ""


def by_size(engine: Engine, not_counting: Items | None = None) -> Key:
    """The stratum of a basket's number of sold items, apart from those with the given ids."""
    size, join = "array_length(baskets.item_ids)", ""
    if not_counting is not None and len(not_counting):
        engine.send("uncounted", {"item_id": not_counting})
        size += " - coalesce(uncounted.items, 0)"
        join = template("count/groups.join_uncounted").format(
            baskets=engine.table("baskets"), uncounted=engine.table("uncounted")
        )
    return Key(
        template("count/groups.stratum").format(size=size, step=SIZE_STEP), SIZE_STRATA, join
    )


def by_columns(engine: Engine, name: str, expressions: Sequence[str], option: str) -> Key:
    """The values of some expressions on the kept columns. Number 0 is for all of them NULL.

    `name` must differ among the keys of one grouping, and `option` is what an error blames.
    """
    size = engine.number_baskets(name, expressions, option)
    join = template("count/groups.join_key").format(table=engine.table(name), name=name)
    return Key(f"{name}.key_no", size, join)


class Grouping:
    """The groups of baskets that agree on all of some keys, numbered from 0 in the keys' order."""

    def __init__(self, engine: Engine, keys: Sequence[Key]) -> None:
        self._keys = keys
        self._weights = list(accumulate((key.size for key in keys[:0:-1]), mul, initial=1))[::-1]
        terms = (f"CAST({key.number} AS BIGINT) * {n}" for key, n in zip(keys, self._weights))
        self.baskets = template("count/groups.grouped_baskets").format(
            baskets=engine.table("baskets"),
            code=" + ".join(terms) or "CAST(0 AS BIGINT)",
            joins="\n".join(key.join for key in keys),
        )
        """A query for `basket_no`, `item_ids` and `group_code`, one number for all the keys."""
        query = template("count/groups.sizes").format(grouped=self.baskets)
        found = engine.fetch(rendered(query, engine.dialect))
        self._codes: Ints = found["group_code"]
        self.sizes: Ints = found["baskets"]
        """The number of baskets in each group. No group is empty."""

    def __len__(self) -> int:
        return len(self.sizes)

    def groups_of(self, codes: Ints) -> Items:
        """The groups that have these values of `group_code`."""
        return np.searchsorted(self._codes, codes).astype(np.int32)

    def numbers_by(self, key: Key) -> Ints:
        """For each group, its number by one of the keys."""
        return self._codes // self._weights[self._keys.index(key)] % key.size
