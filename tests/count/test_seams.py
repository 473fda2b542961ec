"""Every counter against a plain SQL count, with small sizes that put many seams in little data."""

import json
import random
import re
import threading
from dataclasses import replace

import pytest

import gmine_sql
from gmine_sql.count.costs import Costs, Sizes
from gmine_sql.count.counting import Counting
from gmine_sql.count.plan import Plan
from gmine_sql.count.recording import RecordingCounter
from tests.helpers import itemsets_of, rules_of

BASKETS = 9000
TALLIES = Costs(per_tally=1e-15, listing_per_extended_row=0)
JOINS = Costs(sql_per_joined_pair=0, sql_per_word=1)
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
    costs = rng.choice(
        [Costs(), TALLIES, replace(TALLIES, sql_per_joined_pair=0, sql_per_word=1e-6)]
    )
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
    runs = []
    for least in (1, 10**9):
        db._plan = Plan(sizes=Sizes(least_screened_items=least), costs=TALLIES)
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


@pytest.mark.parametrize("where", [None, "store < 40"])
@pytest.mark.parametrize(
    ("counting", "costs", "budget"),
    [
        ("memory", replace(TALLIES, bitmaps_per_word=1), None),
        ("memory", replace(TALLIES, memory_per_word=0, memory_per_count=1), 700_000),
        ("memory", Costs(memory_per_count=1, bitmaps_per_word=0, bitmaps_per_extended_row=0), None),
        ("sql", JOINS, None),
        ("sql", JOINS, 2000),
    ],
    ids=["lists", "few pairs fit", "lists and bitmaps", "self-join", "no pairs fit"],
)
def test_sparse_counters_equal_a_plain_count(db, where, counting, costs, budget):
    db._plan = Plan(sizes=Sizes(least_screened_items=1), costs=costs)
    expected = plain_counts(db, where, 20)
    options = {"min_count": 20, "where": where, "counting": counting, "memory_budget": budget}
    run = db.mine(itemsets="frequent", max_length=3, min_confidence=0.3, rules="strong", **options)
    assert itemsets_of(run) == expected
    for (antecedent, consequent), (count, antecedent_count) in rules_of(run).items():
        assert antecedent_count == expected.get(antecedent, antecedent_count)
        assert count == expected.get(antecedent | consequent, count)
    joins = f"SELECT count(*) FROM gmine.batches WHERE run_id = {run.id} AND sql LIKE '%placed%'"
    assert bool(db.sql(joins).fetchall()[0][0]) == (counting == "sql" and not budget)


@pytest.mark.parametrize("budget", [None, 400_000, 150_000, 40_000])
def test_many_rare_items_in_less_room_than_their_bitmaps(budget):
    db = gmine_sql.connect()
    rows = "SELECT range // 4 AS basket, 'p' || (hash(range) % 900) AS item FROM range(24000)"
    db.load_transactions(db.sql(rows))
    db._plan = Plan(kernels_loaded=True, sizes=Sizes(least_streamed_baskets=64))
    pairs = db.sql(f"""
        SELECT one.item, other.item, count(DISTINCT basket) AS baskets
        FROM ({rows}) AS one JOIN ({rows}) AS other USING (basket)
        WHERE one.item < other.item GROUP BY ALL HAVING baskets > 1
    """).fetchall()
    found = itemsets_of(db.mine(min_count=2, max_length=2, memory_budget=budget))
    expected = {frozenset(pair): count for *pair, count in pairs}
    assert {each: count for each, count in found.items() if len(each) == 2} == expected != {}
    assert not any(each < pair for each in found if len(each) == 1 for pair in expected)


@pytest.mark.parametrize("options", [{}, {"exclude": "c1"}, {"memory_budget": 20_000}], ids=str)
def test_whole_baskets_are_what_the_tree_finds_at_a_count_of_one(db, options):
    runs = []
    for least in (1, 10**9):
        db._plan = Plan(sizes=Sizes(least_screened_items=least, least_rows_per_slab=3000))
        runs.append(db.mine(min_count=1, where="store < 60", counting="memory", **options))
    assert itemsets_of(runs[0]) == itemsets_of(runs[1])
    assert runs[0].info["false_positives"] == 0 < runs[1].info["false_positives"]


@pytest.mark.parametrize("k", [1, 30, 400, 3000])
def test_top_k_starts_again_higher_up(db, k):
    db._plan = Plan(sizes=Sizes(spare_itemsets_for_top_k=0))
    counts = itemsets_of(db.mine(min_count=2, itemsets="frequent", max_length=3)).values()
    run = db.mine(top_k=k, itemsets="frequent", max_length=3)
    assert run.info["min_count"] == sorted(counts)[-k]


@pytest.mark.parametrize("form", ["maximal", "closed", "frequent"])
def test_the_forecast_refuses_only_what_cannot_be_stored(db, form):
    db._plan = Plan(sizes=Sizes(nodes_before_forecast=0))
    options = {"min_count": 2, "itemsets": form, "counting": "memory"}
    info = db.mine(**options).info
    size = info["itemset_count"] + info["false_positives"]
    assert db.mine(max_patterns=size, **options).info["itemset_count"] == info["itemset_count"]
    with pytest.raises(gmine_sql.LimitError, match=r"containing= or max_length=") as refusal:
        db.mine(max_patterns=size // 3, **options)
    forecast = re.search(r"about ([\d,]+)", str(refusal.value))[1]
    assert int(forecast.replace(",", "")) == pytest.approx(size, rel=0.25)


def test_only_the_calling_thread_screens_pairs(db, monkeypatch):
    """The known pairs allow one writer, and the searches for consequents run on other threads."""
    threads, screen = set(), Counting.screen

    def watched(*arguments):
        threads.add(threading.current_thread())
        return screen(*arguments)

    monkeypatch.setattr(Counting, "screen", watched)
    db._plan = Plan(sizes=Sizes(least_screened_items=1, least_counts_per_thread=16))
    runs = [db.mine(min_count=5, min_confidence=0.3, counting="memory", threads=n) for n in (1, 3)]
    assert threads == {threading.current_thread()}
    assert rules_of(runs[0]) == rules_of(runs[1]) != {}


def test_the_batches_of_other_threads_are_recorded_by_the_calling_thread(db, monkeypatch):
    counted, reported, count = [], [], RecordingCounter._count

    def watched(counter, batch):
        counted.append((threading.current_thread(), len(batch)))
        return count(counter, batch)

    def progress(_):
        reported.append(threading.current_thread())

    monkeypatch.setattr(RecordingCounter, "_count", watched)
    db._plan = Plan(sizes=Sizes(least_counts_per_thread=16, least_screened_items=10**9))
    run = db.mine(min_count=2, counting="memory", threads=3, progress=progress)
    threads, nodes = zip(*counted)
    assert set(threads) > set(reported) == {threading.current_thread()}
    recorded = f"SELECT sum(nodes) FROM gmine.batches WHERE run_id = {run.id} AND counts > 0"
    assert db.sql(recorded).fetchall() == [(sum(nodes),)]
