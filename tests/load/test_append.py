"""Nightly jobs: appending, retrying and replacing."""

import random

import pandas as pd
import pytest

import gmine_sql
from gmine_sql import DatabaseError, InputError, OptionError
from tests.helpers import itemsets_of, loaded, rules_of
from tests.loading import baskets_of, contents, written

EDGES = [(item, f"group {item % 3}") for item in range(9)]


def results(db, **options):
    run = db.mine(min_count=3, min_confidence=0.6, **options)
    return run.info["baskets"], itemsets_of(run), rules_of(run)


@pytest.mark.parametrize("seed", range(4))
def test_appending_equals_a_fresh_load_and_a_retry_changes_nothing(seed):
    draw = random.Random(seed)
    rows = [(draw.randrange(30), draw.choice([*range(11), None])) for _ in range(120)]
    frame = pd.DataFrame([(*row, row[0] % 2) for row in rows], columns=["basket", "item", "store"])
    fresh, grown = gmine_sql.connect(), gmine_sql.connect()
    for db in (fresh, grown):
        db.load_taxonomy(EDGES)
    fresh.load_transactions(frame, keep="store")
    for part in (frame[:20], frame[10:70], frame[70:]):
        grown.load_transactions(part, keep="store", if_exists="append")
        before = contents(grown)
        grown.load_transactions(part, keep="store", if_exists="append")
        assert contents(grown) == before
    assert results(grown) == results(fresh)
    assert results(grown, where="store = 1") == results(fresh, where="store = 1")


def test_the_summary_of_an_append():
    db = loaded({1: ["a"], 2: ["b"]})
    summary = db.load_transactions({2: ["b", "c"], 3: ["a"]}, if_exists="append")
    assert (summary.baskets, summary.total_baskets, summary.duplicates) == (2, 3, 1)


def test_a_day_without_sales_changes_nothing(tmp_path):
    db = loaded({1: ["a"]})
    before = contents(db)
    assert db.load_transactions(written(tmp_path, "basket,item\n"), if_exists="append").rows == 0
    assert contents(db) == before


def test_a_keyless_source_is_appended_under_a_name():
    db = loaded([["a"]])
    with pytest.raises(OptionError, match="load_name="):
        db.load_transactions([["a"]], if_exists="append")
    db.load_transactions([["a"], ["b", "c"]], if_exists="append", load_name="monday")
    db.load_transactions([["a"]], if_exists="append", load_name="tuesday")
    before = contents(db)
    db.load_transactions([["a"], ["c", "b"]], if_exists="append", load_name="monday")
    assert contents(db) == before
    db.load_transactions([["d"]], if_exists="append", load_name="monday")
    assert baskets_of(db) == [["a"], ["a"], ["d"]]
    assert itemsets_of(db.mine(min_count=1)) == {frozenset("a"): 2, frozenset("d"): 1}


def test_a_named_load_replaces_its_kept_columns_too():
    db = gmine_sql.connect()
    for name, store in [("x", "north"), ("y", "north"), ("y", "south")]:
        frame = pd.DataFrame({"items": [["a"]], "store": store})
        db.load_transactions(frame, keep="store", if_exists="append", load_name=name)
    assert [db.count("a", where=f"store = '{each}'") for each in ("north", "south")] == [1, 1]


@pytest.mark.parametrize(
    ("first", "second", "where"),
    [
        ("9", "10", "x > 9"),
        ("1", "2.5", "x > 2"),
        ("7", "007", "x = '007'"),
        ("true", "2", "x = '2'"),
        ("", "2024-01-02", "month(x) = 1"),
        ("2024-01-02", "", "x IS NULL"),
        ("2024-01-02", "2024-01-02 10:30:00", "hour(x) = 10"),
        ("2024-01-02", "5", "x = '5'"),
    ],
)
def test_a_kept_column_takes_a_type_that_fits_all_loads(tmp_path, first, second, where):
    db = gmine_sql.connect()
    for key, value in enumerate([first, second, second]):
        path = written(tmp_path, f"basket,item,x\n{key},a,{value}\n")
        db.load_transactions(path, keep="x", if_exists="append")
    assert db.count("a", where=where) == 2


def test_a_kept_column_has_one_value_for_each_basket():
    db = gmine_sql.connect()
    north, south = ({"basket": 1, "item": "a", "store": store} for store in ("north", "south"))
    with pytest.raises(InputError, match="both 'north' and 'south'"):
        db.load_transactions([north, south], keep="store")
    db.load_transactions([north], keep="store")
    with pytest.raises(InputError, match="both 'north' and 'south'"):
        db.load_transactions([south], keep="store", if_exists="append")
    with pytest.raises(OptionError, match="same columns as before"):
        db.load_transactions([south], if_exists="append")


def test_replacing_the_data_leaves_runs_their_meaning():
    db = loaded([["a", "b"]], [("a", "top")])
    run = db.mine(min_count=1, min_confidence=1)
    before = itemsets_of(run), rules_of(run)
    db.drop_taxonomy()
    db.load_transactions([["c"]], if_exists="replace")
    assert db.sql("SELECT item FROM gmine.items").fetchall() == [("c",)]
    assert (itemsets_of(run), rules_of(run)) == before
    assert run.is_frequent(["top", "b"])


def test_a_retried_run_replaces_itself():
    db = loaded([["a", "b"], ["a"]])
    db.mine(min_count=1, min_confidence=0.5, run_name="nightly")
    with pytest.raises(DatabaseError, match='if_exists="replace"'):
        db.mine(min_count=2, run_name="nightly")
    run = db.mine(min_count=2, run_name="nightly", if_exists="replace")
    assert db.runs.select("run_id, run_name").fetchall() == [(run.id, "nightly")]
    assert db.sql("SELECT items FROM gmine.itemsets").fetchall() == [(["a"],)]
    db.mine(min_count=1)
    assert db.sql("SELECT items FROM gmine.latest_itemsets").fetchall() == [(["a", "b"],)]
    assert db.sql("FROM gmine.latest_rules").fetchall() == []
