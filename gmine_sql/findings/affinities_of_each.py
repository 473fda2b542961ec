"""The affinities of many g-items with each other, from one reading of the baskets.

Each g-item in turn is the named one of `affinities_of_one.py`, with the same strata and the same
test. Leaving its items out of a basket's size moves only the baskets that hold it. So the counts by
stratum are made once, and corrected for those baskets.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import SIZE_STEP, Grouping, Key, by_columns
from gmine_sql.findings.affinities import Affinities, narrowed, repeats, unknown_customers
from gmine_sql.findings.evidence import Evidence, design_effect
from gmine_sql.findings.overlaps import overlaps_of
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, offsets
from gmine_sql.kernels.group_counts import GroupCounts
from gmine_sql.kernels.named_strata import move_baskets, squared_residuals
from gmine_sql.store import catalog
from gmine_sql.store.catalog import Survey
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session
from gmine_sql.store.templates import template

MOST_EXTENDED_ROWS = 30_000_000
"""So many pairs of a basket's sold item and a g-item over it may be in memory."""
STEPS_PER_CELL = 6
"""A cell of the table of counts costs about as much as so many g-items of a basket."""


class BasketsInStrata:
    """An engine's baskets in memory, numbered so that each customer's are adjacent."""

    def __init__(self, session: Session, engine: Engine, adjust_for: Sequence[str]) -> None:
        def key(name: str, columns: Sequence[str], option: str) -> Key:
            if not columns:
                return Key("0", 1)
            return by_columns(engine, name, engine.kept_columns(columns, option), option)

        column = dataset(session).customer_column
        customer = key("customers", [] if column is None else [column], "customer")
        adjusted = key("adjusted", adjust_for, "adjust_for")
        grouping = Grouping(engine, [customer, adjusted])
        query = template("count/affinities.in_order").format(grouped=grouping.baskets)
        codes, sizes, sold = map(np.concatenate, zip(*engine.stream(query)))
        groups = grouping.groups_of(codes)

        self.sold = Ragged(offsets(sizes), sold.astype(np.int32))
        self.is_counted = ~np.isin(sold, catalog.attribute_ids(session))
        """For each of `sold.values`, whether it adds to its basket's size."""
        self.sizes: Ints = np.diff(offsets(self.is_counted)[self.sold.starts])
        known = grouping.numbers_by(customer)[groups]
        is_first = (known == 0) | (np.diff(known, prepend=0) != 0)
        self.customers = np.cumsum(is_first).astype(np.int32)
        """A basket with no known customer is a customer of its own."""
        self.has_customers = column is not None

        stratum = template("count/groups.stratum").format(size="size", step=SIZE_STEP)
        query = template("count/affinities.strata").format(stratum=stratum, most=self.sizes.max())
        self._stratum_of_size: Ints = engine.fetch(query)["stratum"]
        size_strata = int(self._stratum_of_size[-1]) + 1
        self._first_stratum = grouping.numbers_by(adjusted)[groups] * size_strata
        self.strata_count = adjusted.size * size_strata

    def strata(self, baskets: Items | slice, left_out: Ints | int = 0) -> Items:
        """The strata of some baskets, if so many items of each add nothing to its size."""
        by_size = np.take(self._stratum_of_size, self.sizes[baskets] - np.asarray(left_out))
        return np.asarray(self._first_stratum[baskets] + by_size, np.int32)

    def affordable(self, survey: Survey, items: Items, steps: float) -> int:
        """How many of these g-items, from the first on, can be tested in so many steps."""
        members = survey.members(items)
        rows = np.bincount(self.sold.values, minlength=len(members.starts))[members.keys()]
        by_item = np.bincount(members.values, rows, survey.taxonomy.size)
        extended_rows = np.cumsum(by_item[items])
        taken = np.arange(1, len(items) + 1)
        for_each = extended_rows + len(self.sizes) + STEPS_PER_CELL * self.strata_count * taken
        return int(
            np.count_nonzero((taken * for_each <= steps) & (extended_rows <= MOST_EXTENDED_ROWS))
        )


def affinities_of_each(
    session: Session, baskets: BasketsInStrata, survey: Survey, items: Items, is_offered: Mask
) -> Iterator[tuple[int, Affinities]]:
    """For each of some g-items and each direction, its distinct effects, best first.

    `items` rise, and only those for which `is_offered` are tested against a named one, whose id is
    in `other_ids`. The correction counts all pairs, since a reader may look at any of them.
    """
    survey = narrowed(survey, items)
    overlaps, size = overlaps_of(survey, catalog.sold_ids(session)), survey.taxonomy.size
    holders, inside = _holders(baskets, survey)
    contents = Ragged.from_pairs(holders.values, holders.keys(), len(baskets.sizes))
    whole_strata, width = baskets.strata(slice(None)), baskets.strata_count
    cells = holders.keys() * width + whole_strata[holders.values]
    whole_table: Ints = np.bincount(cells, minlength=size * width).reshape(size, width)
    offered = np.flatnonzero(is_offered).astype(np.int32) + 1
    tests = 2 * len(items) * len(offered)

    for named in range(1, size):
        own = slice(holders.starts[named], holders.starts[named + 1])
        held, strata, table = holders.values[own], whole_strata.copy(), whole_table.copy()
        observed = move_baskets(*contents, held, strata, baskets.strata(held, inside[own]), table)
        others = offered[~np.isin(offered, overlaps.of(named))]
        rows, named_rows = others.astype(np.int64), np.full(len(others), named)
        counts = GroupCounts.of_dense(table[:, table[named] > 0])
        found = Affinities(
            survey.ids[others],
            survey.ids[named_rows],
            Evidence.of(counts, 0 * rows, rows, named_rows, observed[others]),
            unknown_customers(len(others)),
            np.full(len(others), np.nan),
            tests,
        )
        if baskets.has_customers:
            # Weighing only lowers z, so only the pairs that have passed need it. "Less" may rest on
            # one customer who never buys the other g-item, which only the named one's baskets show.
            effect, each = found.customers.design_effect, named_rows.astype(np.int32)
            sums = partial(squared_residuals, *holders, strata, table, baskets.customers)
            at = found.direction != 0
            effect[at] = design_effect(*sums(others[at], each[at]))
            at = found.direction < 0
            among_named = design_effect(*sums(each[at], others[at]))
            effect[at] = np.maximum(effect[at], among_named)

        stake = found.evidence.stake.astype(np.float32)
        order, direction = np.lexsort((survey.name_order[others], -stake)), found.direction
        for sign in (1, -1):
            if len(rows := order[direction[order] == sign]):
                is_repeat = repeats(overlaps, others[rows], found.evidence.take(rows), tests)
                yield sign, found.take(rows[~is_repeat])


def _holders(baskets: BasketsInStrata, survey: Survey) -> tuple[Ragged, Ints]:
    """Each g-item's baskets, with all at 0; and for each, how much of its size is that g-item's."""
    at, items = survey.nearest_items.of_each(baskets.sold.values)
    codes = items.astype(np.int64) << 32 | baskets.sold.keys()[at]
    every = np.arange(len(baskets.sizes))
    # The lowest bit says whether the sold item adds to the basket's size, and is sorted along.
    codes = np.sort(np.append(every << 1, codes << 1 | baskets.is_counted[at]))
    firsts = np.flatnonzero(np.diff(codes >> 1, prepend=-1))
    pairs = codes[firsts] >> 1
    starts = offsets(np.bincount(pairs >> 32, minlength=survey.taxonomy.size))
    return Ragged(starts, pairs.astype(np.int32)), np.add.reduceat(codes & 1, firsts)
