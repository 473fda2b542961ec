"""Upserts and deletes: what remains is mined as if it had been loaded afresh."""

import random

import duckdb
import pandas as pd
import pytest

import gmine_sql
from gmine_sql import DatabaseError, InputError, OptionError
from tests.helpers import SHARED, itemsets_of, loaded, needs_shared, rules_of
from tests.loading import contents

COLUMNS = ["basket", "item", "price", "week", "store", "who"]
OPTIONS = {"basket": "basket", "item": "item", "value": "price", "customer": "who"}
OPTIONS["keep"] = ["week", "store"]
EDGES = [(f"p{item}", f"group {item % 3}") for item in range(9)]


def load(db, rows, if_exists="fail", **options):
    frame = pd.DataFrame(rows, columns=COLUMNS).astype({"price": float, "store": "string"})
    return db.load_transactions(frame, if_exists=if_exists, **OPTIONS, **options)


def rows_of(baskets):
    return [row for rows in baskets.values() for row in rows]


def basket(draw, key, week):
    """Its rows. p0 and p1 go together, and each week has an item of its own."""
    items = {f"p{draw.randrange(2, 12)}" for _ in range(draw.randrange(4))}
    items |= draw.choice([{"p0", "p1"}, {"p0", "p1"}, {"p0"}, {f"new {week}"}, set(), set()])
    kept = week, draw.choice(["north", "south", None]), draw.randrange(200)
    prices = [0.5, 1.25, 4.0, None]
    return [(key, item, draw.choice(prices), *kept) for item in sorted(items) or [None]]


def version(db):
    return db.sql("SELECT data_version FROM gmine.gmine_dataset").fetchall()[0][0]


def table(relation):
    """The rows in a fixed order, without the ids of runs, rules and items."""
    rows = relation.select("COLUMNS(lambda name: NOT suffix(name, '_id'))").fetchall()
    rounded = ([round(c, 8) if isinstance(c, float) else c for c in row] for row in rows)
    return sorted(rounded, key=repr)


def answers(db, **options):
    where = options.get("where")
    run = db.mine(min_count=12, min_confidence=0.5, **options)
    return {
        "itemsets": itemsets_of(run),
        "rules": rules_of(run),
        "findings": table(run.findings),
        "affinities": table(db.affinities("p0", where=where)),
        "score": table(db.score([(["p0"], ["p1"])], by="week", where=where)),
        "profile": str(db.profile(where=where)),
        "count": db.count(["group 0", "p1"], where=where),
    }


def stored(db):
    return [
        table(db.sql(query))
        for query in (
            "SELECT basket, item, value FROM gmine.transactions",
            "FROM gmine.items",
            "FROM gmine.sold_items JOIN gmine.item_names USING (item_id)",
            "SELECT basket, week, store, who FROM gmine.basket_rows "
            "FULL JOIN gmine.basket_attributes USING (basket_no)",
        )
    ]


@pytest.mark.parametrize(
    "seed, options",
    list(
        enumerate(
            [
                {"counting": "sql"},
                {"counting": "memory"},
                {"counting": "sql", "where": "store = 'north'"},
                {"counting": "memory", "where": "store = 'north'"},
                {"memory_budget": "20KB", "adjust_for": ["store"]},
            ]
        )
    ),
)
def test_any_sequence_of_changes_equals_a_fresh_load(seed, options):
    draw, baskets = random.Random(seed), {}
    changed, fresh = gmine_sql.connect(), gmine_sql.connect()
    for db in (changed, fresh):
        db.load_taxonomy(EDGES)
    for week in range(4):
        new = {key: basket(draw, key, week) for key in range(week * 1000, week * 1000 + 700)}
        load(changed, rows_of(new), draw.choice(["append", "upsert"]))
        baskets |= new
        for step in draw.sample(["upsert", "scattered", "window"], 3):
            if step == "upsert":
                again = {key: baskets[key] for key in draw.sample(sorted(baskets), 60)}
                again |= {key: basket(draw, key, week) for key in list(again)[:40]}
                load(changed, rows_of(again), "upsert")
                baskets |= again
                continue
            rest = draw.randrange(9)
            where, goes = f"week < {week - 1}", [k for k in baskets if baskets[k][0][3] < week - 1]
            if step == "scattered":
                where, goes = f"basket::INT % 9 = {rest}", [k for k in baskets if k % 9 == rest]
            assert changed.delete_baskets(where) == len(goes)
            baskets = {key: baskets[key] for key in baskets.keys() - goes}
    load(fresh, rows_of(baskets))
    assert stored(changed) == stored(fresh)
    expected = answers(fresh, **options)
    assert expected["findings"]
    assert answers(changed, **options) == expected


ROWS = [(1, "tea", 2.0, 1, "north", 7), (1, "jam", 3.0, 1, "north", 7), (2, "tea", None, 2, "x", 8)]


@pytest.mark.parametrize(
    "correction",
    [
        [(1, "tea", 2.0, 1, "north", 7)],
        [(1, None, None, 1, "north", 7)],
        [(1, "tea", 3.0, 1, "north", 7), (1, "jam", 2.0, 1, "north", 7)],
        [(1, "tea", None, 1, "north", 7), (1, "jam", 3.0, 1, "north", 7)],
        [(1, "tea", 2.0, 5, None, 9), (1, "jam", 3.0, 5, None, 9)],
    ],
    ids=["an item", "all items", "amounts", "a blank amount", "kept columns"],
)
def test_an_upsert_corrects_and_its_retry_changes_nothing(correction):
    db, fresh = gmine_sql.connect(), gmine_sql.connect()
    load(db, ROWS)
    load(fresh, correction + ROWS[2:])
    before = version(db)
    load(db, correction, "upsert")
    assert stored(db) == stored(fresh)
    assert version(db) == before + 1
    assert load(db, (correction + ROWS[2:])[::-1], "upsert").replaced == 0
    assert version(db) == before + 1


def test_the_summary_of_an_upsert():
    db = loaded({1: ["a"], 2: ["b"], 3: ["c"]})
    summary = db.load_transactions({1: ["a"], 2: ["c"], 4: ["a"]}, if_exists="upsert")
    assert (summary.baskets, summary.replaced, summary.total_baskets) == (3, 1, 4)
    assert "1 stored basket replaced" in str(summary)


@pytest.mark.parametrize("row", [(1, "tea", 9.0, 1, "north", 7), (1, "tea", 2.0, 1, "south", 7)])
def test_an_append_that_contradicts_is_told_of_upserts(row):
    db = gmine_sql.connect()
    load(db, ROWS)
    with pytest.raises(InputError, match='if_exists="upsert"'):
        load(db, [row], "append")


def test_a_keyless_upsert_needs_a_name_and_replaces_that_load():
    db = loaded({1: ["a"]})
    with pytest.raises(OptionError, match=r"basket=.*load_name="):
        db.load_transactions([["b"]], if_exists="upsert")
    db.load_transactions([["b"], ["c"]], if_exists="upsert", load_name="monday")
    db.load_transactions([["a"]], if_exists="upsert", load_name="monday")
    assert table(db.sql("SELECT basket, item FROM gmine.transactions")) == [
        ["1", "a"],
        ["monday:1", "a"],
    ]


@pytest.mark.parametrize("where", ["true", "basket = '1'"])
def test_stored_runs_stay_as_they_were(where):
    db = gmine_sql.connect()
    load(db, ROWS)
    db.mine(min_count=1, min_confidence=0.5, where="week = 1")
    views = [f"FROM gmine.{view}" for view in ("runs", "itemsets", "rules", "findings")]
    before = [db.sql(view).fetchall() for view in views]
    load(db, [(1, "rum", 1.0, 1, "north", 7)], "upsert")
    assert db.delete_baskets(where)
    assert [db.sql(view).fetchall() for view in views] == before


@pytest.mark.parametrize(
    "where",
    ["", None, "1", "week", "weak = 1", "week =", "store::INT = 1", "true; DROP TABLE mine"],
)
def test_a_bad_condition_loses_nothing_in_the_callers_transaction(where):
    connection = duckdb.connect().begin()
    connection.execute("CREATE TABLE mine AS SELECT '2' AS refunded")
    db = gmine_sql.connect(connection)
    load(db, ROWS)
    before = contents(db)
    with pytest.raises(OptionError, match="where"):
        db.delete_baskets(where)
    assert contents(db) == before
    assert db.delete_baskets("basket IN (SELECT refunded FROM mine)") == 1
    connection.commit()
    assert db.count("tea") == 1


def test_changes_are_taken_back_with_their_transaction():
    db = gmine_sql.connect()
    load(db, ROWS)
    before = contents(db)
    with pytest.raises(ZeroDivisionError), db.transaction():
        load(db, [(1, "rum", 1.0, 3, "north", 7), (3, "rum", 1.0, 3, "north", 7)], "upsert")
        db.delete_baskets("basket = '1'")
        raise ZeroDivisionError
    assert contents(db) == before


def test_a_delete_that_meets_no_basket_changes_nothing():
    db = gmine_sql.connect()
    load(db, ROWS)
    before = contents(db)
    assert db.delete_baskets("week > 2 OR NULL") == 0
    assert contents(db) == before


def test_deleting_everything_leaves_a_database_as_before_its_first_load():
    db = gmine_sql.connect()
    db.load_taxonomy([("tea", "drink")])
    load(db, ROWS)
    assert db.delete_baskets("week > 0") == 2
    assert db.delete_baskets("week > 0") == 0
    with pytest.raises(DatabaseError, match="No transactions"):
        db.mine(min_count=1)
    assert load(db, [], "upsert").total_baskets == 0
    db.load_transactions({1: ["tea"]}, if_exists="append")
    db.load_transactions({2: ["tea"]}, if_exists="append")
    assert db.count("drink") == 2


def test_a_kept_column_may_be_called_basket():
    db = gmine_sql.connect()
    db.load_transactions(
        pd.DataFrame(ROWS, columns=COLUMNS), basket="basket", item="item", keep="basket"
    )
    assert db.delete_baskets("basket < 2") == 1


def test_a_basket_that_outlives_the_window_does_not_stretch_the_numbers():
    db = loaded({"old": ["a"]})
    for night in range(8):
        db.load_transactions({f"{night}-{no}": ["a"] for no in range(50)}, if_exists="append")
        db.delete_baskets(f"basket LIKE '{night - 2}-%'")
    numbers = db.sql("SELECT max(basket_no) - min(basket_no) + 1 FROM gmine.basket_rows")
    assert numbers.fetchall() == [(db.count("a"),)] == [(101,)]


@needs_shared
def test_a_window_on_real_receipts():
    path = SHARED / "foodmart"
    sales = pd.read_parquet(path / "baskets.parquet")
    sales["week"] = sales.basket_id.rank(method="dense").astype(int) // 5000
    corrected = sales[(sales.week == 2) & (sales.index % 3 == 0)]
    remaining = sales[(sales.week > 0) & ~sales.basket_id.isin(corrected.basket_id)]
    changed, fresh = gmine_sql.connect(), gmine_sql.connect()
    for part in (sales[sales.week < 3], sales[sales.week >= 3], corrected):
        changed.load_transactions(part, keep="week", if_exists="upsert")
    changed.delete_baskets("week = 0")
    fresh.load_transactions(pd.concat([remaining, corrected]), keep="week")
    found = []
    for db in (changed, fresh):
        db.load_taxonomy(path / "taxonomy.parquet")
        run = db.mine(min_support=0.02, min_confidence=0.6)
        found.append((itemsets_of(run), rules_of(run), table(run.findings)))
    assert found[0] == found[1]
    assert found[0][1]


@pytest.mark.xdist_group("spark")
def test_baskets_in_spark_cannot_be_corrected(spark):
    db, frame = gmine_sql.connect(spark=spark), spark.sql("SELECT 1 AS basket, 'a' AS item")
    with pytest.raises(InputError, match="has no rows"):
        db.load_transactions(frame.limit(0))
    db.load_transactions(frame)
    for source in (frame, {1: ["b"]}):
        with pytest.raises(OptionError, match=r'in Spark.*"replace"'):
            db.load_transactions(source, if_exists="upsert")
    with pytest.raises(OptionError, match=r'in Spark.*"replace"'):
        db.delete_baskets("true")
    with pytest.raises(OptionError, match="cannot be appended or upserted"):
        loaded({1: ["b"]}, spark=spark).load_transactions(frame, if_exists="upsert")


def test_baskets_with_gaps_pass_through_a_tight_budget():
    draw = random.Random(0)
    baskets = {key: draw.sample(range(40), 8) for key in range(30_000)}
    changed = loaded(baskets)
    changed.delete_baskets("basket::INT < 3000 OR basket::INT % 7 = 0")
    fresh = loaded({key: items for key, items in baskets.items() if key >= 3000 and key % 7})
    options = {"min_support": 0.036, "itemsets": "frequent"}
    run = changed.mine(counting="memory", memory_budget="100KB", **options)
    assert itemsets_of(run) == itemsets_of(fresh.mine(counting="memory", **options))
