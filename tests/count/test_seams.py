"""Every counter against a plain SQL count, with small sizes that put many seams in little data."""

import json
import random

import pytest

import gmine_sql
from gmine_sql.count.costs import Costs, Sizes
from gmine_sql.count.plan import Plan
from tests.helpers import itemsets_of, rules_of

BASKETS = 9000
SEGMENTS = [None, "store = 3", "store < 40", "day BETWEEN 30 AND 32", "day IN (0, 89)"]
PLAIN_COUNTS = """
    WITH RECURSIVE held AS (
        SELECT DISTINCT basket_no, ancestor
        FROM gmine.transactions JOIN gmine.closure USING (item)
        JOIN gmine.basket_attributes USING (basket_no)
        WHERE {where}
    ),
    sets AS (
        SELECT basket_no, [ancestor] AS items FROM held
        UNION ALL
        SELECT basket_no, items || [ancestor] FROM sets JOIN held USING (basket_no)
        WHERE ancestor > items[-1] AND len(items) < 3
    )
    SELECT items, count(*) FROM sets GROUP BY items HAVING count(*) >= {least}
"""


@pytest.fixture(scope="module")
def db():
    """Loaded in two parts, with a few common items and many rare ones."""
    db = gmine_sql.connect()
    for half in ("<", ">="):
        rows = db.sql(f"""
            SELECT range // 3 AS basket, basket % 170 AS store, basket // 100 AS day,
                'p' || (hash(range) % 60 * (hash(range, 1) % 60) // 60) AS item
            FROM range({3 * BASKETS}) WHERE basket {half} 5003
        """)
        db.load_transactions(rows, keep=["store", "day"], if_exists="append")
    db.load_taxonomy(
        [(f"p{no}", f"c{no % 7}") for no in range(50)] + [("c0", "top"), ("p1", "top")]
    )
    return db


def plain_counts(db, where, least):
    ancestry = set(db.sql("SELECT item, ancestor FROM gmine.closure WHERE distance > 0").fetchall())
    rows = db.sql(PLAIN_COUNTS.format(where=where or "true", least=least)).fetchall()
    return {
        frozenset(items): count
        for items, count in rows
        if not any((one, other) in ancestry for one in items for other in items)
    }


def random_plan(rng):
    rows = rng.choice([300, 1000, 7000, 1 << 20])
    sizes = Sizes(
        least_rows_per_slab=rows,
        most_rows_per_slab=rows if rows > 1000 else 3 * rows,
        words_per_block=rng.choice([1, 3, 8, None]),
        words_per_tile=rng.choice([8, 24, 256]),
        least_streamed_baskets=rng.choice([64, 2048]),
        least_screened_items=rng.choice([1, 256]),
        words_worth_a_lookup=rng.choice([1, 4096]),
        least_counts_per_thread=rng.choice([16, 1 << 16]),
    )
    costs = rng.choice([Costs(), Costs(per_tally=1e-15, listing_per_lifted_row=0)])
    return Plan(sql_batches=rng.choice([0, 1, 2, 3, 5]), sizes=sizes, costs=costs)


@pytest.mark.parametrize("where", SEGMENTS)
def test_every_counter_equals_a_plain_count(db, where):
    rng, least = random.Random(where), max(db.count([], where=where) // 100, 2)
    expected = plain_counts(db, where, least)
    assert len(expected) > 100
    for counting in ("sql", "memory", "auto", "auto", "auto"):
        db._plan = random_plan(rng)
        run = db.mine(
            min_count=least,
            min_confidence=0.4,
            itemsets="frequent",
            rules="strong",
            max_length=3,
            where=where,
            counting=counting,
            memory_budget=rng.choice([20_000, 60_000, None, None]),
            threads=rng.choice([1, 3]),
        )
        assert itemsets_of(run) == expected, run.info["plan"]
        for (antecedent, consequent), (count, antecedent_count) in rules_of(run).items():
            assert antecedent_count == expected.get(antecedent) or len(antecedent) > 3
            assert count == expected.get(antecedent | consequent, count)


def batches(db, run):
    query = (
        f"SELECT counted_in, counts FROM gmine.batches WHERE run_id = {run.id} ORDER BY batch_id"
    )
    return db.sql(query).fetchall()


@pytest.mark.parametrize("switch", [0, 1, 2, 3])
def test_the_plan_sets_the_switch_and_is_stored(db, switch):
    db._plan = Plan(sql_batches=switch)
    run = db.mine(min_support=0.005)
    survey, *places = (place for place, _ in batches(db, run))
    assert places == ["sql"] * switch + ["memory"] * (len(places) - switch) and "memory" in places
    (stored,) = db.sql(f"SELECT plan FROM gmine.runs WHERE run_id = {run.id}").fetchall()[0]
    assert json.loads(stored)["sql_batches"] == switch and survey == "sql"


def test_a_cold_process_keeps_a_small_job_in_sql_and_not_a_large_one(db):
    db._plan = Plan(kernels_loaded=False)
    small, large = db.mine(min_support=0.2), db.mine(min_count=1)
    assert {place for place, _ in batches(db, small)} == {"sql"}
    assert batches(db, large)[-1][0] == "memory"


@pytest.mark.parametrize("batch_size", [None, 7])
def test_the_pair_screen_engages_and_changes_nothing(db, batch_size):
    costs = Costs(per_tally=1e-15, listing_per_lifted_row=0)
    runs = []
    for least in (1, 10**9):
        db._plan = Plan(sizes=Sizes(least_screened_items=least), costs=costs)
        runs.append(db.mine(min_count=40, counting="memory", batch_size=batch_size))
    assert itemsets_of(runs[0]) == itemsets_of(runs[1])
    assert batches(db, runs[0]) != batches(db, runs[1])


def test_a_small_segment_of_large_data():
    db = gmine_sql.connect()
    rows = """
        SELECT range // 5 AS basket, 'p' || (hash(range) % 12) AS item, (range // 5) % 170 AS store
        FROM range(1500000)
    """
    db.load_transactions(db.sql(rows), keep="store")
    db._plan = Plan(kernels_loaded=False)
    found = itemsets_of(db.mine(min_support=0.1, where="store = 3", itemsets="frequent"))
    assert (len(found), found[frozenset(["p7"])]) == (70, 591)


def test_no_memory_limit():
    db = gmine_sql.connect()
    db.sql("SET memory_limit = '-1'")
    db.load_transactions([["tea", "jam"], ["tea"]])
    assert itemsets_of(db.mine(min_count=2)) == {frozenset(["tea"]): 2}
