"""Counts by group of baskets, from every counter and engine, against plain Python."""

import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import gmine_sql
from gmine_sql.count.by_group import MemoryGroupCounter, SqlGroupCounter
from gmine_sql.count.costs import Sizes
from gmine_sql.count.grouping import SIZE_STEP, Grouping, by_columns, by_size
from gmine_sql.count.layout import Layout
from gmine_sql.count.plan import Plan
from gmine_sql.kernels.threads import Threads
from gmine_sql.store import catalog

EDGES = [(f"p{no}", f"c{no % 4}") for no in range(16)] + [("c0", "top"), ("p1", "top")]
SEGMENTS = {
    None: lambda basket: True,
    "store = 1": lambda basket: basket["store"] == 1,
    "day IN (0, 17, 18, 29)": lambda basket: basket["day"] in (0, 17, 18, 29),
}
EXPRESSIONS = {
    "store": lambda basket: basket["store"],
    "card no": lambda basket: basket["card no"],
    "day % 7": lambda basket: basket["day"] % 7,
    "basket_key": lambda basket: basket["basket_key"],
}
GROUPINGS = {
    "one group": ([], False),
    "by size": ([], True),
    "few groups": (["store"], False),
    "many groups": (["card no", "day % 7"], True),
    "a group for each basket": (["basket_key"], False),
}
KEPT = ["store", "day", "card no", "basket_key"]


def random_baskets(number):
    """Some are empty, and some have no store or no card."""
    rng, items = random.Random(number), [f"p{no}" for no in range(20)]
    return [
        {
            "basket_key": no,
            "store": rng.choice([0, 1, 1, 1, 2, None]),
            "day": no * 30 // number,
            "card no": rng.choice([None, f"card {rng.randrange(200)}"]),
            "items": sorted(set(rng.choices(items, range(20, 0, -1), k=rng.randrange(12)))),
        }
        for no in range(number)
    ]


def g_items(basket):
    held = set(basket["items"])
    for _ in range(2):
        held |= {parent for child, parent in EDGES if child in held}
    return held


def plain_counts(baskets, itemsets, expressions, sized):
    """The size of each group, in the order of the keys, and each g-itemset's count in it."""

    def group(basket):
        values = [EXPRESSIONS[each](basket) for each in expressions]
        size = len(basket["items"]) * sized
        return (
            any(value is not None for value in values),
            tuple((value is None, value) for value in values),
            size and 1 + math.floor(math.log(size, SIZE_STEP)),
        )

    groups, held = [group(each) for each in baskets], [g_items(each) for each in baskets]
    number = {key: no for no, key in enumerate(sorted(set(groups)))}
    counts = [
        sorted(Counter(number[key] for key, has in zip(groups, held) if has >= wanted).items())
        for wanted in [set(), *itemsets]
    ]
    return [size for _, size in counts[0]], counts[1:]


def check(db, baskets, where, grouping_name, budgets):
    """A budget of None asks for the SQL counter, and a number of bytes for the memory counter."""
    rng, (expressions, sized) = random.Random(grouping_name), GROUPINGS[grouping_name]
    name_of = dict(db.sql("SELECT item_id, item FROM gmine.items").fetchall())
    with db._operation(write=False) as session, db._engine(where) as engine:
        survey = catalog.survey(session, 1)
        items = np.arange(1, len(survey.ids), dtype=np.int32)
        sets = np.zeros((60, 3), np.int32)
        for row in sets:
            chosen = sorted(rng.sample(list(items), rng.randint(1, 3)))
            row[: len(chosen)] = chosen
        itemsets = [{name_of[survey.ids[no]] for no in row if no} for row in sets]
        segment = list(filter(SEGMENTS[where], baskets))
        sizes, expected = plain_counts(segment, itemsets, expressions, sized)

        keys = [by_columns(engine, "tested", expressions, "by")] if expressions else []
        grouping = Grouping(engine, keys + [by_size(engine)] * sized)
        assert grouping.sizes.tolist() == sizes
        plan = db._plan.settled(
            session, counting="auto", batch_size=None, memory_budget=None, threads=None
        )
        place = engine, Layout.of(engine, plan), grouping, survey.members(items)
        for budget in budgets:
            with Threads(2) as threads:
                if budget is None:
                    counter = SqlGroupCounter(*place, lambda _: None)
                else:
                    counter = MemoryGroupCounter(*place, budget, threads, lambda _: None)
                starts, groups, counts = counter.count(sets)
            pairs = list(zip(groups.tolist(), counts.tolist()))
            assert [pairs[first:last] for first, last in pairwise(starts)] == expected


def plan_with_slabs(rows, words_per_block=None):
    sizes = Sizes(
        least_rows_per_slab=rows, most_rows_per_slab=rows, words_per_block=words_per_block
    )
    return Plan(sizes=sizes)


@pytest.fixture(scope="module")
def in_duckdb():
    db, baskets = gmine_sql.connect(), random_baskets(3000)
    for part in (baskets[:1777], baskets[1777:]):
        db.load_transactions(
            part, basket="basket_key", items="items", keep=KEPT, if_exists="append"
        )
    db.load_taxonomy(EDGES)
    return db, baskets


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize("where", SEGMENTS)
def test_both_counters_in_duckdb(in_duckdb, where, grouping):
    db, baskets = in_duckdb
    for plan in (Plan(), plan_with_slabs(2500, words_per_block=3)):
        db._plan = plan
        check(db, baskets, where, grouping, [None, 1 << 24, 1])


@pytest.mark.xdist_group("spark")
@pytest.mark.parametrize(
    ("where", "grouping"), [(None, "few groups"), ("store = 1", "many groups")]
)
def test_both_counters_in_spark(spark, monkeypatch, where, grouping):
    import pyarrow

    monkeypatch.setattr("gmine_sql.spark.spark_engine.BASKETS_PER_BUCKET", 1000)
    db, baskets = gmine_sql.connect(spark=spark), random_baskets(3000)
    frame = spark.createDataFrame(pyarrow.Table.from_pylist(baskets))
    db.load_transactions(frame, basket="basket_key", items="items", keep=KEPT)
    db.load_taxonomy(EDGES)
    db._plan = plan_with_slabs(5000)
    check(db, baskets, where, grouping, [None, 1])
