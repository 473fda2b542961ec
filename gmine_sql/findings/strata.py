"""The strata within which baskets are compared, and what is known of their customers and money."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gmine_sql.count.counting import Counting
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping, Key, by_columns, by_size
from gmine_sql.findings.evidence import design_effect
from gmine_sql.kernels.arrays import Floats, Ints, Items, Sets
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.model.sets import packed, stacked, united
from gmine_sql.store import catalog
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

RULES_AT_A_TIME = 512


class Customers(NamedTuple):
    """For each rule, who made the baskets that hold both of its sides."""

    number: Ints
    """Baskets whose customer is NULL add nothing to it."""
    design_effect: Floats
    """How many baskets are worth one independent basket: at least 1, and 24 if all the evidence is
    one household that bought the same things 24 times."""


class Strata:
    """Baskets are alike if they are of like size, and agree on the columns to adjust for.

    A basket's size leaves out attributes, and the sold items with the ids in `outside`. Any further
    `keys` split the strata more.
    """

    def __init__(
        self,
        session: Session,
        engine: Engine,
        adjust_for: Sequence[str] = (),
        outside: Items | None = None,
        keys: Sequence[Key] = (),
    ) -> None:
        self._engine = engine
        self.is_adjusted = bool(adjust_for)
        self.customer_column = dataset(session).customer_column
        uncounted = catalog.attribute_ids(session)
        self._keys = [*keys]
        if adjust_for:
            columns = engine.kept_columns(adjust_for, "adjust_for")
            self._keys.append(by_columns(engine, "adjusted", columns, "adjust_for"))
        self._keys.append(
            by_size(engine, uncounted if outside is None else np.union1d(uncounted, outside))
        )

    @cached_property
    def grouping(self) -> Grouping:
        """A group for each stratum."""
        return Grouping(self._engine, self._keys)

    def customers(self, counting: Counting, left: Sets, right: Sets) -> Customers:
        """Weigh the evidence of some rules by their customers. It needs a `customer_column`.

        Each basket with the left side has a residual: 1 if it has the right side too, less its
        stratum's share of baskets that do. `evidence.design_effect` is taken of these.
        """
        cells = self._cells
        counter = counting.by_group(cells.grouping, np.union1d(left, right))
        parts = [Customers(np.zeros(0, np.int64), np.zeros(0))]
        for first in range(0, len(left), RULES_AT_A_TIME):
            sides = left[first : first + RULES_AT_A_TIME], right[first : first + RULES_AT_A_TIME]
            rights, right_of = np.unique(sides[1], axis=0, return_inverse=True)
            counts = counter.count(packed(stacked([sides[0], united(*sides), rights])))
            parts.append(_weigh(cells, counts, right_of.ravel()))
        return Customers(*map(np.concatenate, zip(*parts)))

    @cached_property
    def _cells(self) -> "_Cells":
        columns = self._engine.kept_columns([str(self.customer_column)], "customer")
        customer = by_columns(self._engine, "customers", columns, "customer")
        grouping = Grouping(self._engine, [customer, *self._keys])
        numbers = np.stack([grouping.numbers_by(key) for key in self._keys], axis=1)
        stratum = np.unique(numbers, axis=0, return_inverse=True)[1].ravel()
        return _Cells(grouping, grouping.numbers_by(customer), stratum)


class _Cells(NamedTuple):
    """A cell is the baskets of one customer in one stratum. Cells are sorted by customer."""

    grouping: Grouping
    customer: Ints
    stratum: Ints


def _weigh(cells: _Cells, counts: GroupCounts, right_of: Ints) -> Customers:
    """Sum the residuals of `Strata.customers` from counts by cell, for many rules at once.

    `counts` has a row for each left side, then for each whole rule, then for each distinct right
    side. `right_of` says which of those last rows is each rule's.
    """
    rules, strata, size = len(right_of), int(cells.stratum.max()) + 1, len(cells.stratum)
    left, both = counts.take(np.arange(rules)), counts.take(np.arange(rules, 2 * rules))
    right = counts.take(np.arange(2 * rules, len(counts.starts) - 1))
    shares = np.zeros((len(right.starts) - 1, strata))
    np.add.at(shares, (right.rows(), cells.stratum[right.groups]), right.counts)
    shares /= np.bincount(cells.stratum, cells.grouping.sizes)

    # From here on there is an entry for each rule and each cell that holds its left side.
    rule, customer = left.rows(), cells.customer[left.groups]
    share, hits = shares[right_of[rule], cells.stratum[left.groups]], np.zeros(len(rule))
    hits[np.searchsorted(rule * size + left.groups, both.rows() * size + both.groups)] = both.counts
    squares = hits * (1 - share) ** 2 + (left.counts - hits) * share**2

    # Each customer's entries are added up. Baskets with no known customer stay independent.
    firsts = np.flatnonzero(np.diff(rule, prepend=-1) | np.diff(customer, prepend=-1))
    is_known = customer[firsts] > 0
    residuals = np.add.reduceat(hits - left.counts * share, firsts)
    by_customer = np.where(is_known, residuals**2, np.add.reduceat(squares, firsts))
    buyers = is_known & (np.add.reduceat(hits, firsts) > 0)
    return Customers(
        np.bincount(rule[firsts[buyers]], minlength=rules),
        design_effect(
            np.bincount(rule[firsts], by_customer, rules).astype(np.float64),
            np.bincount(rule, squares, rules).astype(np.float64),
        ),
    )
