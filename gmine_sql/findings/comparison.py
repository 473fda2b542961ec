"""`compare`: the pairs whose association differs between two segments of the baskets.

| Rival | Ruled out by |
| --- | --- |
| The taxonomy | `_frequent_pairs`, which pairs no g-items that have a sold item under both |
| A product's season, larger baskets, chance, sheer size | `contrast.py` |
| The mix of products within a category | `contrast_mix.py` |
| One customer | `contrast_customers.py` |
| Another level | `kernels/repeats.py` |

A season may multiply a product's chance of being bought, which keeps its lifts, or its odds, which
keeps its odds ratios. So both must differ, and the same way.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.count.batch import pieces
from gmine_sql.count.counting import Counting
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping, Key, by_columns, by_size
from gmine_sql.count.plan import Plan
from gmine_sql.findings.contrast import Contrast, equal_odds_z, kinds_of_basket, weaker
from gmine_sql.findings.contrast_customers import CustomerCells, weighed_by_customers
from gmine_sql.findings.contrast_mix import lifts_by_mix, shifted_parts
from gmine_sql.findings.evidence import least_z, q_values
from gmine_sql.findings.overlaps import overlaps_of
from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Ragged, Sets, spread
from gmine_sql.kernels.group_counts import GroupCounts, chance_moments
from gmine_sql.kernels.repeats import new_effects
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.search.nodes import Nodes
from gmine_sql.search.top_down import count_top_down
from gmine_sql.store import catalog
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

LEAST_COUNT = 20
"""A pair is tested if so many baskets of the two segments together hold it."""
PAIRS_AT_A_TIME = 1 << 16


def compare(
    session: Session, engine: Engine, plan: Plan, a: str, level_ids: Sequence[int] | None
) -> DuckDBPyRelation:
    """Compare the engine's baskets that meet the condition `a` with its others."""
    survey = catalog.survey(session, LEAST_COUNT)
    overlaps = overlaps_of(survey, catalog.sold_ids(session))
    segment = by_columns(engine, "sides", [f"CASE WHEN (\n{a}\n) THEN 1 ELSE 2 END"], "a")
    keys = [segment, by_size(engine, catalog.attribute_ids(session))]
    with Counting(engine, survey, plan.settled(session)) as counting:
        is_frequent = counting.item_counts >= LEAST_COUNT
        is_frequent[0] = False
        is_wanted = is_frequent if level_ids is None else np.isin(survey.ids, level_ids)
        items = np.flatnonzero(is_frequent & is_wanted).astype(np.int32)
        tests = 2.0 * math.comb(len(items), 2)  # Either segment may have the stronger association.
        pairs, needed = _frequent_pairs(counting, survey.taxonomy, items, overlaps), least_z(tests)
        z, contrast = np.zeros(0), Contrast(np.zeros((0, 2), np.int64), *np.ones((2, 0, 2)))
        if len(pairs):
            counts = _SegmentCounts(counting, engine, keys, is_frequent)
            pairs, contrast, z = counts.differences(pairs, needed)
            descendants = survey.taxonomy.ancestors.turned().only(is_frequent)
            parts = shifted_parts(pairs, counts.of_items.sum(axis=2), descendants, overlaps)
            mix = lifts_by_mix(pairs, contrast, parts, counts.contrast)
            z = weaker(
                z, Contrast(contrast.counts, contrast.expected * mix, contrast.variance * mix).z()
            )
        column, passes = dataset(session).customer_column, np.abs(z) >= needed
        if column is not None and passes.any():
            cells = _customer_cells(engine, column, keys)
            z[passes] = weighed_by_customers(counting, cells, pairs[passes], z[passes])

    rows = _distinct_effects(pairs, contrast, z, needed, survey.taxonomy, overlaps)
    columns = {"place": np.arange(len(rows)), "q_value": q_values(np.abs(z[rows]), tests)}
    columns["one_id"], columns["other_id"] = survey.ids[pairs[rows]].T
    columns["count_a"], columns["count_b"] = contrast.counts[rows].T
    columns["stratified_lift_a"], columns["stratified_lift_b"] = contrast.lifts[rows].T
    query = session.sql("scores.differences", differences=session.send("differences", columns))
    return session.result(query)


def _frequent_pairs(counting: Counting, taxonomy: Taxonomy, items: Items, overlaps: Ragged) -> Sets:
    """The pairs of `items` that do not overlap, and may reach `LEAST_COUNT`."""
    after, heads = np.arange(1, len(items) + 1), items[:, None].copy()
    zeros, size = 0 * after, taxonomy.size
    min_counts, stop = zeros + LEAST_COUNT, zeros + len(items)
    nodes = Nodes(
        heads, counting.item_counts[items], min_counts, zeros, zeros, after, after, stop, items
    )
    is_open, found = nodes.tail_size > 0, [np.zeros((2, 0), np.int32)]
    if is_open.any() and (screened := counting.screen(nodes.batch, min_counts)):
        one, other = items[screened.rows[screened.partners.keys()]], screened.partners.values
        found.append(np.stack([one, other])[:, (one < other) & np.isin(other, items)])
        is_open[screened.rows] = False
    nodes = nodes[is_open]
    for rows in pieces(nodes.tail_size, counting.capacity):
        some = nodes[rows]
        node, place = spread(some.start, some.stop)
        is_frequent = count_top_down(some, taxonomy, counting) >= LEAST_COUNT
        found.append(np.stack([some.heads[node[is_frequent], 0], items[place[is_frequent]]]))
    pairs = np.concatenate(found, axis=1)
    codes = pairs[0].astype(np.int64) * size + pairs[1]
    return np.asarray(pairs.T[~np.isin(codes, overlaps.keys() * size + overlaps.values)])


class _SegmentCounts:
    """Counts by segment and stratum of size. These are the last two axes of its arrays."""

    def __init__(self, counting: Counting, engine: Engine, keys: list[Key], used: Mask) -> None:
        grouping, items = Grouping(engine, keys), np.flatnonzero(used).astype(np.int32)
        self._segment = grouping.numbers_by(keys[0]) - 1
        sizes, self._stratum = np.unique(grouping.numbers_by(keys[1]), return_inverse=True)
        self._strata, self._counter = len(sizes), counting.by_group(grouping, items)
        self.of_items = np.zeros((len(used), 2, self._strata), np.int64)
        """By g-item, with the number of baskets at 0."""
        self.of_items[0, self._segment, self._stratum] = grouping.sizes
        self.of_items[items] = self._count(items[:, None])
        self._tables = [GroupCounts.of_dense(self.of_items[:, side]) for side in range(2)]

    def contrast(self, pairs: Sets) -> Contrast:
        parts = (self._contrast(some, both) for some, both in self._counted(pairs))
        return Contrast(*map(np.concatenate, zip(*parts)))

    def differences(self, pairs: Sets, needed: float) -> tuple[Sets, Contrast, Floats]:
        """The pairs whose lifts differ, with the weaker z of that test and that of odds ratios."""
        parts = []
        for some, both in self._counted(pairs):
            contrast = self._contrast(some, both)
            is_tested = contrast.counts.sum(axis=1) >= LEAST_COUNT
            rows = np.flatnonzero(is_tested & (contrast.expected.min(axis=1) > 0))
            rows = rows[np.abs(contrast.take(rows).z()) >= needed]
            contrast, (one, other) = contrast.take(rows), self.of_items[some[rows].T]
            odds_z = equal_odds_z(kinds_of_basket(self.of_items[0], one, other, both[rows]))
            parts.append((some[rows], *contrast, weaker(contrast.z(), odds_z)))
        pairs, *fields, z = map(np.concatenate, zip(*parts))
        return pairs, Contrast(*fields), z

    def _counted(self, pairs: Sets) -> Iterator[tuple[Sets, Ints]]:
        for some in np.split(pairs, range(PAIRS_AT_A_TIME, len(pairs), PAIRS_AT_A_TIME)):
            yield some, self._count(some)

    def _count(self, sets: Sets) -> Ints:
        found = self._counter.count(np.ascontiguousarray(sets))
        table = np.zeros((len(sets), 2, self._strata), np.int64)
        table[found.rows(), self._segment[found.groups], self._stratum[found.groups]] = found.counts
        return table

    def _contrast(self, pairs: Sets, both: Ints) -> Contrast:
        one, other = pairs.T.astype(np.int64, order="C")
        moments = [chance_moments(*table, 0 * one, one, other) for table in self._tables]
        expected, variance, _, _ = np.stack(moments, axis=2)
        return Contrast(both.sum(axis=2), expected, variance)


def _customer_cells(engine: Engine, column: str, keys: list[Key]) -> CustomerCells:
    customer = by_columns(
        engine, "customers", engine.kept_columns([column], "customer"), "customer"
    )
    grouping = Grouping(engine, [customer, *keys])
    customers, segment, stratum = map(grouping.numbers_by, [customer, *keys])
    return CustomerCells(grouping, customers, segment - 1, stratum)


def _distinct_effects(
    pairs: Sets, contrast: Contrast, z: Floats, needed: float, taxonomy: Taxonomy, overlaps: Ragged
) -> Ints:
    """The rows that pass and repeat no earlier one of their direction, by what is at stake.

    `new_effects` takes a count and an expected count. It is given a pair of them whose ratio is
    that of the two segments' lifts, and whose relative error is that ratio's too.
    """
    order = np.lexsort((*pairs.T, -contrast.stake.astype(np.float32)))
    smoothed, is_new = contrast.counts + 1, np.zeros(len(z), np.bool_)
    lifts, counts = smoothed / contrast.expected, smoothed.prod(axis=1) // smoothed.sum(axis=1) + 1
    expected = counts * lifts.min(axis=1) / lifts.max(axis=1)
    used = np.isin(np.arange(taxonomy.size), pairs)
    relations = overlaps.only(used), taxonomy.closures.turned().only(used)
    for direction in (1, -1):
        rows = order[direction * z[order] >= needed]
        figures = counts[rows], expected[rows], np.full(len(rows), needed), rows >= 0
        is_new[rows] = new_effects(np.ascontiguousarray(pairs[rows]), *figures, *relations)
    return np.asarray(order[is_new[order]])
