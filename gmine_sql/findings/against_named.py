"""Counts every g-item against one named g-item, however many and however rare they are.

A category goes to the plan's counter, whose bitmaps count a basket once though it holds several of
the category's items. A sold item needs no such care, and a shop has too many to give each a bitmap.
So all of those are counted by one SQL aggregate over the baskets' rows.
"""

import numpy as np

from gmine_sql.count.counting import Counting
from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import by_columns
from gmine_sql.count.plan import Plan
from gmine_sql.findings.affinities import (
    counts_by_stratum,
    fetch_extended,
    narrowed,
    unknown_customers,
)
from gmine_sql.findings.evidence import Evidence, design_effect
from gmine_sql.findings.strata import Customers, Strata
from gmine_sql.kernels.arrays import Floats, Ints, Items, Sets
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.store.catalog import Survey
from gmine_sql.store.templates import template


class AgainstNamed:
    """The g-items of a narrowed survey against one of them, `named`.

    `inside` has the ids of the sold items under it. No other g-item is over any of those.
    """

    def __init__(
        self, engine: Engine, plan: Plan, strata: Strata, survey: Survey, named: int, inside: Items
    ) -> None:
        self._engine, self._plan, self._strata = engine, plan, strata
        self._survey, self._named = survey, named
        has_bitmap = np.bincount(survey.nearest_items.values, minlength=survey.taxonomy.size) > 1
        has_bitmap[named] = True
        self._categories = np.flatnonzero(has_bitmap).astype(np.int32)
        self._single_items = survey.nearest_items.only(~has_bitmap)
        engine.send("required_sold", {"item_id": inside})
        self._marked = template("count/affinities.marked").format(
            baskets=engine.table("baskets"),
            required_sold=engine.table("required_sold"),
            grouped=strata.grouping.baskets,
        )

    def tested(self) -> tuple[Items, Evidence, Customers]:
        """The other g-items that some basket holds, with the evidence and the customers of each."""
        categories, size = self._categories, self._survey.taxonomy.size
        counts, observed, customers = self._count_single_items()
        category_counts, observed[categories], weighed = self._count_categories()
        customers.number[categories], customers.design_effect[categories] = weighed

        counts, row_of = GroupCounts.stacked([counts, category_counts]), np.arange(size)
        row_of[categories] = size + np.arange(len(categories))
        items = np.setdiff1d(np.flatnonzero(counts.totals()[row_of]), [0, self._named])
        named_row = np.full(len(items), row_of[self._named])
        evidence = Evidence.of(counts, 0 * items, row_of[items], named_row, observed[items])
        customers = Customers._make(field[items] for field in customers)
        return items.astype(np.int32), evidence, customers

    def design_effect_among_named(self, items: Items) -> Floats:
        """The design effect of some g-items, given in rising order, in the named one's baskets.

        `tested` looks at each g-item's own baskets. Those do not show that "less" rests on a single
        customer who often buys the named g-item, and never the other.
        """
        survey, each, named = self._beside_named(items)
        with Counting(self._engine, survey, self._plan) as counting:
            return self._strata.customers(counting, named, each).design_effect

    def amounts(self) -> Floats:
        """By g-item, what was spent on it in the baskets that hold the named one."""
        engine, survey = self._engine, self._survey
        query = template("count/affinities.amounts").format(
            baskets=engine.table("baskets"), marked=self._marked
        )
        found = engine.fetch(rendered(query, engine.dialect))
        at, items = survey.nearest_items.of_each(found["item_id"])
        return np.bincount(items, found["amount"][at], survey.taxonomy.size).astype(np.float64)

    def _count_single_items(self) -> tuple[GroupCounts, Ints, Customers]:
        """By g-item: its counts by stratum, its count with the named one, and their customers."""
        engine, members, size = self._engine, self._single_items, self._survey.taxonomy.size
        columns = "group_code, holds_named"
        found = fetch_extended(
            engine, members, "count/affinities.singles_and_both", self._marked, columns
        )
        counts = counts_by_stratum(self._survey, self._strata.grouping, found)
        observed = np.bincount(found["item"], found["with_named"], size).astype(np.int64)

        customers, column = unknown_customers(size), self._strata.customer_column
        if column is not None and len(members.values):
            by_columns(engine, "customers", engine.kept_columns([column], "customer"), "customer")
            tables = {"marked": self._marked, "customers": engine.table("customers")}
            baskets = template("count/affinities.residuals").format(**tables)
            columns = "customer, residual, holds_named"
            found = fetch_extended(engine, members, "count/affinities.customers", baskets, columns)
            customers.number[found["item"]] = found["customers"]
            customers.design_effect[found["item"]] = design_effect(
                found["customer_squares"], found["basket_squares"]
            )
        return counts, observed, customers

    def _count_categories(self) -> tuple[GroupCounts, Ints, Customers]:
        """The same for each category in turn, the named g-item among them."""
        strata, (survey, each, named) = self._strata, self._beside_named(self._categories)
        with Counting(self._engine, survey, self._plan) as counting:
            counter = counting.by_group(strata.grouping, each.ravel())
            counts, observed = counter.count(each), counter.count(np.hstack([each, named])).totals()
            del counter  # Its bitmaps make room for those by customer.
            customers, is_held = unknown_customers(len(each)), counts.totals() > 0
            if strata.customer_column is not None and is_held.any():
                weighed = strata.customers(counting, each[is_held], named[is_held])
                customers.number[is_held], customers.design_effect[is_held] = weighed
        return counts, observed, customers

    def _beside_named(self, items: Items) -> tuple[Survey, Sets, Sets]:
        """A survey of these g-items and the named one; and for each, both of their new numbers."""
        kept = np.union1d(items, [self._named]).astype(np.int32)
        each = (np.searchsorted(kept, items) + 1).astype(np.int32)[:, None]
        named = np.full_like(each, np.searchsorted(kept, self._named) + 1)
        return narrowed(self._survey, kept), each, named
