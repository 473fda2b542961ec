"""A caller's connection stays the caller's."""

import logging

import duckdb
import pandas as pd
import pytest

import gmine_sql
from gmine_sql import DatabaseError, GmineError, InputError, LimitError
from tests.helpers import itemsets_of, loaded, rules_of
from tests.loading import CSV, SHOP, baskets_of, contents, written

OBJECTS = """
    SELECT schema_name, table_name FROM duckdb_tables()
    UNION ALL SELECT schema_name, view_name FROM duckdb_views() WHERE NOT internal
    UNION ALL SELECT schema_name, function_name FROM duckdb_functions() WHERE NOT internal
"""
SALES = {"basket": [1, 1, 2], "item": ["a", "b", "a"], "store": ["x", "x", "y"]}


@pytest.fixture
def connection():
    """With an open transaction that has written a row."""
    connection = duckdb.connect()
    connection.execute("CREATE TABLE theirs (x INTEGER); BEGIN; INSERT INTO theirs VALUES (1)")
    return connection


def strays(connection):
    return connection.execute(f"FROM ({OBJECTS}) WHERE schema_name <> 'gmine'").fetchall()


def test_it_joins_the_transaction_and_sees_what_only_that_sees(connection):
    connection.execute("CREATE TEMP TABLE sales AS SELECT x AS basket, 'a' AS item FROM theirs")
    with gmine_sql.connect(connection) as db:
        db.load_transactions(db.sql("FROM sales"))
        assert itemsets_of(db.mine(min_count=1)) == {frozenset("a"): 1}
    connection.rollback()
    assert connection.execute(OBJECTS).fetchall() == [("main", "theirs")]
    assert connection.execute("FROM theirs").fetchall() == []
    db.load_transactions(SHOP)
    assert baskets_of(db) == SHOP


@pytest.mark.parametrize("counting", ["sql", "memory"])
def test_no_setting_changes_and_no_object_stays(tmp_path, counting):
    connection = duckdb.connect()
    settings = connection.execute("FROM duckdb_settings()").fetchall()
    db = gmine_sql.connect(connection)
    db.load_transactions(pd.DataFrame(SALES), keep="store")
    db.load_taxonomy(written(tmp_path, "child,parent\na,top\n"))
    db.mine(min_count=1, min_confidence=0.5, where="store = 'x'", counting=counting, threads=1)
    assert connection.execute("FROM duckdb_settings()").fetchall() == settings
    assert strays(connection) == []


def fail(progress):
    if progress.itemsets:
        raise ZeroDivisionError


def load(content, name="sales.csv", **options):
    return lambda db, folder: db.load_transactions(
        written(folder, content, name), if_exists="replace", **options
    )


def replace(source, **options):
    return lambda db, _: db.load_transactions(source, if_exists="replace", **options)


FAILURES = {
    "missing file": replace("nowhere.csv"),
    "ragged file": load(CSV + "1,a\n" * 5000 + "1,a,b\n"),
    "open quote": load(CSV + '1,"a\n'),
    "encoding": load(b"basket,item\n1,\xe8\n"),
    "missing column": load(CSV, item="sku"),
    "not parquet": load(CSV, "sales.parquet"),
    "not json": load("{]", "sales.jsonl"),
    "json object": load('{"basket": 1, "item": {"a": 1}}', "sales.jsonl", item="item"),
    "not spmf": load("a b\n", format="spmf"),
    "not one-hot": load(CSV, format="onehot"),
    "frame not one-hot": replace(pd.DataFrame(SALES), format="onehot"),
    "frame of odd type": replace(pd.DataFrame({"basket": [1], "item": [1j]})),
    "relation not one-hot": lambda db, _: replace(db.sql("FROM theirs, range(3)"))(db, _),
    "other relation": replace(duckdb.connect().sql("SELECT 1 AS basket, 'x'::INT AS item")),
    "no item matches": replace([["z"]]),
    "cycle": lambda db, _: db.load_taxonomy([("top", "a")], if_exists="append"),
    "ragged taxonomy": lambda db, folder: db.load_taxonomy(
        written(folder, "child,parent\na,b,c\n"), if_exists="replace"
    ),
    "already loaded": lambda db, _: db.load_transactions(SHOP),
    "threshold": lambda db, _: db.mine(min_support=5),
    "unknown item": lambda db, _: db.mine(min_count=1, exclude="z"),
    "where syntax": lambda db, _: db.mine(min_count=1, where="store ="),
    "where column": lambda db, _: db.mine(min_count=1, where="week = 1"),
    "where cast": lambda db, _: db.mine(min_count=1, where="store > 1 OR store::INT = 1"),
    "where statement": lambda db, _: db.mine(min_count=1, where="true); DROP TABLE theirs; --"),
    "pattern limit": lambda db, _: db.mine(
        min_count=1, itemsets="frequent", max_patterns=2, run_name="old", if_exists="replace"
    ),
    "callback": lambda db, _: db.mine(min_count=1, min_confidence=0.5, progress=fail),
    "unknown run": lambda db, _: db.drop_run(99),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_changes_nothing_and_leaves_the_transaction_usable(connection, tmp_path, failure):
    db = gmine_sql.connect(connection)
    db.load_transactions(SALES, keep="store")
    db.load_taxonomy([("a", "top")])
    db.mine(min_count=1, run_name="old")
    before = contents(db)
    with pytest.raises(ZeroDivisionError if failure == "callback" else GmineError):
        FAILURES[failure](db, tmp_path)
    connection.commit()
    assert connection.execute("FROM theirs").fetchall() == [(1,)]
    assert contents(db) == before
    assert strays(connection) == [("main", "theirs")]


def test_an_abort_that_cannot_be_avoided_is_reported(connection):
    db = gmine_sql.connect(connection)
    with pytest.raises(InputError, match="transaction is lost"):
        db.load_transactions(db.sql("SELECT x AS basket, ('a' || x)::INT AS item FROM theirs"))
    with pytest.raises(DatabaseError, match="aborted"):
        db.load_transactions(SHOP)
    connection.rollback()
    db.load_transactions(SHOP)
    assert strays(connection) == [("main", "theirs")]


@pytest.mark.parametrize("name", ["rules", "RUNS", "basket_rows", "gmine_dataset"])
def test_their_tables_are_never_overwritten(connection, name):
    connection.execute(f"CREATE SCHEMA gmine; CREATE TABLE gmine.{name} AS SELECT 42")
    with pytest.raises(DatabaseError, match="schema="):
        gmine_sql.connect(connection)
    assert connection.execute(f"FROM gmine.{name}").fetchall() == [(42,)]


def test_it_shares_a_schema_with_tables_of_other_names(connection):
    db = loaded(SHOP, database=connection, schema="main")
    assert db.count("tea") == 2
    assert connection.execute("FROM theirs").fetchall() == [(1,)]


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE runs AS SELECT 1; CREATE TABLE item_names AS SELECT 1",
        "CREATE TEMP TABLE runs AS SELECT 1; CREATE TEMP TABLE items AS SELECT 1",
        "ATTACH ':memory:' AS other; USE other",
        "SET preserve_insertion_order = false",
        "SET integer_division = true",
        "SET arrow_large_buffer_size = true",
        "SET arrow_output_version = '1.5'; SET arrow_output_list_view = true",
    ],
)
def test_their_names_and_settings_do_not_change_the_answer(statement):
    def answer(statement):
        connection = duckdb.connect()
        db = gmine_sql.connect(connection)
        connection.execute(statement)
        db.load_transactions([*SHOP, ["Tea", "milk", "Tea"]])
        db.load_taxonomy([("milk", "drink"), ("tea", "drink")], match="exact")
        run = db.mine(min_count=1, min_confidence=0.5, counting="memory")
        in_sql = db.mine(min_count=1, min_confidence=0.5, counting="sql")
        assert rules_of(in_sql) == rules_of(run)
        rules = run.rules.select("antecedent, consequent, support, confidence, lift")
        return itemsets_of(run), sorted(rules.fetchall())

    assert answer(statement) == answer("SELECT 1")


@pytest.mark.parametrize("setting", ["default_order = 'DESC'", "default_collation = 'nocase'"])
def test_settings_that_would_change_the_answer_are_refused(connection, setting):
    db = gmine_sql.connect(connection)
    connection.execute(f"SET {setting}")
    with pytest.raises(DatabaseError, match=setting.split()[0]):
        db.load_transactions(SHOP)
    assert connection.execute("FROM theirs").fetchall() == [(1,)]


def test_a_block_is_stored_whole_or_not_at_all():
    db = gmine_sql.connect()
    empty = contents(db)
    with pytest.raises(FileNotFoundError), db.transaction():
        db.load_transactions(SHOP)
        db.mine(min_count=1)
        raise FileNotFoundError
    assert contents(db) == empty
    with db.transaction():
        db.load_transactions(SHOP)
        db.mine(min_count=1)
    assert db.run().info["baskets"] == 3


def test_a_run_that_fails_inside_a_block_leaves_no_rows():
    db, expected = gmine_sql.connect(), loaded(SHOP)
    with db.transaction():
        db.load_transactions(SHOP)
        with pytest.raises(LimitError):
            db.mine(min_count=1, max_patterns=1)
    assert contents(db) == contents(expected)


def test_a_caught_error_that_aborts_the_block_is_raised_at_its_end(tmp_path):
    db = gmine_sql.connect()
    empty = contents(db)
    with pytest.raises(DatabaseError, match="Nothing was changed"), db.transaction():
        db.load_transactions(SHOP)
        with pytest.raises(InputError):
            db.load_taxonomy(written(tmp_path, "child,parent\na,b,c\n"))
    assert contents(db) == empty


def test_half_a_block_cannot_be_committed_by_the_caller(connection):
    db = gmine_sql.connect(connection)
    with pytest.raises(LimitError, match="transaction is lost"), db.transaction():
        db.load_transactions(SHOP)
        db.mine(min_count=1, max_patterns=1)
    connection.commit()
    assert connection.execute(OBJECTS).fetchall() == [("main", "theirs")]


def test_it_logs_and_reports_progress_but_prints_nothing(tmp_path, capfd, caplog):
    seen = []
    with caplog.at_level(logging.INFO, "gmine_sql"):
        db = loaded(written(tmp_path, CSV), [("tea", "drink")], database=tmp_path / "a.duckdb")
        run = db.mine(min_count=1, min_confidence=0.5, progress=seen.append)
    assert capfd.readouterr() == ("", "")
    assert "3 baskets" in caplog.text
    assert (seen[-1].waiting, seen[-1].rules) == (0, run.info["rule_count"])
