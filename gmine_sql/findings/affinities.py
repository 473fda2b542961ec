"""What both forms of `affinities` share: the g-items to test, the verdict, and the table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.count.dialect import rendered
from gmine_sql.count.engine import ColumnArrays, Engine
from gmine_sql.count.grouping import Grouping
from gmine_sql.findings.evidence import MIN_LIFT, Evidence, least_z, q_values
from gmine_sql.findings.strata import Customers
from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Ragged, offsets
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.kernels.repeats import new_effects
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.store.catalog import Survey
from gmine_sql.store.session import Session
from gmine_sql.store.templates import template

Z_OF_INTERVAL = 1.959964
"""95% of a normal distribution lies within so many standard deviations."""


class Affinities(NamedTuple):
    """Tested pairs of g-items, with an entry for each pair in every array."""

    item_ids: Items
    other_ids: Items
    evidence: Evidence
    customers: Customers
    amounts: Floats
    """What was spent on the item in the baskets that hold both, or NaN."""
    tests: float
    """The number of one-sided tests to correct for."""

    @property
    def z(self) -> Floats:
        """The z of each pair, made smaller by its customers' design effect."""
        return np.asarray(self.evidence.z / np.sqrt(self.customers.design_effect))

    @property
    def direction(self) -> Ints:
        """1 for more than expected, -1 for less, and 0 where chance or a slight effect is all."""
        z, needed, lift = self.z, least_z(self.tests), self.evidence.lift
        is_less = (z <= -needed) & (lift <= 1 / MIN_LIFT)
        return is_more(z, lift, self.tests).astype(np.int64) - is_less

    def take(self, rows: Ints) -> "Affinities":
        """Only the chosen pairs, in that order."""
        return Affinities(
            self.item_ids[rows],
            self.other_ids[rows],
            self.evidence.take(rows),
            Customers._make(field[rows] for field in self.customers),
            self.amounts[rows],
            self.tests,
        )

    def table(self, session: Session, order: Ints) -> DuckDBPyRelation:
        """The chosen rows with their names. It can be read until the operation ends."""
        evidence = self.evidence
        low, high = lift_interval(evidence, self.customers.design_effect)
        excess_share = (evidence.observed - evidence.expected) / np.maximum(evidence.observed, 1)
        figures: ColumnArrays = {
            "item_id": self.item_ids,
            "other_id": self.other_ids,
            "count": evidence.observed,
            "expected_count": evidence.expected,
            "stratified_lift": evidence.lift,
            "low": low,
            "high": high,
            "q_value": q_values(np.abs(self.z), self.tests),
            "direction": self.direction,
            "customers": self.customers.number,
            "value": self.amounts,
            "excess_value": self.amounts * excess_share + 0.0,  # Adding 0 turns -0.0 into 0.0.
        }
        ordered = {name: column[order] for name, column in figures.items()}
        sent = session.send("affinities", {**ordered, "place": np.arange(len(order))})
        return session.result(session.sql("present/affinities.table", figures=sent))


def is_more(z: Floats, lift: Floats, tests: float) -> Mask:
    """Whether a count lies above its expectation beyond chance, and by enough to matter."""
    return (z >= least_z(tests)) & (lift >= MIN_LIFT)


def repeats(overlaps: Ragged, items: Items, evidence: Evidence, tests: float) -> Mask:
    """Which of a named g-item's effects only repeat an earlier one on another level.

    All have the same direction. `items` are the other g-items, and keys of `overlaps`.
    """
    # The named g-item gets the next number, and overlaps only itself.
    named, is_used = len(overlaps.starts) - 1, np.zeros(len(overlaps.starts), np.bool_)
    is_used[items] = True
    starts, values = overlaps.only(is_used)
    related = Ragged(np.append(starts, starts[-1] + 1), np.append(values, np.int32(named)))
    counts, expected = evidence.observed, evidence.expected
    if counts[0] < expected[0]:  # Half the usual rate is as strong an effect as twice that rate.
        counts, expected = np.ceil(expected).astype(np.int64), np.asarray(counts + 0.5)
    rules = np.stack([items, np.full_like(items, named)], axis=1)
    needed, is_strong = np.full(len(items), least_z(tests)), np.ones(len(items), np.bool_)
    return ~new_effects(rules, counts, expected, needed, is_strong, related, related)


def unknown_customers(rows: int) -> Customers:
    """Where no customers were loaded, every basket counts as independent."""
    return Customers(np.full(rows, -1), np.ones(rows))


def lift_interval(evidence: Evidence, design_effect: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of the stratified lift, or NaN where the strata leave the count no choice.

    It is Byar's interval for a Poisson count, in units that give the count its own variance.

    >>> ten_for_five = Evidence(np.array([10]), *np.full((4, 1), 5.0))
    >>> np.round(lift_interval(ten_for_five, np.ones(1)), 2).ravel().tolist()
    [0.96, 3.68]
    """

    def limit(events: Floats, z: float) -> Floats:
        root = 1 - 1 / (9 * events) + z / (3 * np.sqrt(events))
        return np.asarray(events * np.fmax(root, 0) ** 3)

    with np.errstate(divide="ignore", invalid="ignore"):
        unit = design_effect * evidence.variance / evidence.expected
        events, expected = evidence.observed / unit, evidence.expected / unit
        low, high = limit(events, -Z_OF_INTERVAL), limit(events + 1, Z_OF_INTERVAL)
        return low / expected, high / expected


def narrowed(survey: Survey, items: Items) -> Survey:
    """A survey of only some g-items, given in rising order, numbered anew from 1.

    Its taxonomy is flat: each sold item leads straight to all of these g-items that are over it.
    """
    kept, members = np.append(0, items), survey.members(items)
    number = np.zeros(survey.taxonomy.size, np.int32)
    number[kept] = np.arange(len(kept))
    unrelated = Ragged(np.zeros(len(kept) + 1, np.int64), np.zeros(0, np.int32))
    return replace(
        survey,
        ids=survey.ids[kept],
        name_order=survey.name_order[kept],
        bounds=survey.bounds[kept],
        taxonomy=Taxonomy(unrelated, unrelated),
        nearest_items=Ragged(members.starts, number[members.values]),
    )


def fetch_extended(
    engine: Engine, members: Ragged, query: str, baskets: str, columns: str, **parts: object
) -> ColumnArrays:
    """Run a query on the g-items that some `baskets` hold. `members` has them by sold item."""
    engine.send("members", {"item_id": members.keys().astype(np.int32), "item": members.values})
    extended = template("count/affinities.extended").format(
        members=engine.table("members"), grouped=baskets, columns=columns
    )
    return engine.fetch(
        rendered(template(query).format(extended=extended, **parts), engine.dialect)
    )


def counts_by_stratum(survey: Survey, grouping: Grouping, found: ColumnArrays) -> GroupCounts:
    """A query's counts as a row for each g-item. Row 0 has the sizes of the strata."""
    rows = np.append(np.zeros(len(grouping), np.int64), found["item"])
    groups: Ints = np.append(np.arange(len(grouping)), grouping.groups_of(found["group_code"]))
    order = np.argsort(rows * len(grouping) + groups)
    return GroupCounts(
        offsets(np.bincount(rows, minlength=survey.taxonomy.size)),
        groups[order].astype(np.int32),
        np.append(grouping.sizes, found["baskets"])[order],
    )
