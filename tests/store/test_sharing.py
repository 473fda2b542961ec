"""A file or a connection that other processes, threads and settings also act on."""

import multiprocessing
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pytest

import gmine_sql
from gmine_sql import DatabaseError, OptionError
from gmine_sql.store import session
from tests.helpers import ON_DUCKDB_1, itemsets_of, loaded

BASKETS = [["tea", "jam"], ["tea", "jam"], ["tea"], ["oats"]]
FREQUENT = {frozenset(["tea"]): 3, frozenset(["jam"]): 2, frozenset(["tea", "jam"]): 2}


def frequent(db, **options):
    return itemsets_of(db.mine(min_count=2, itemsets="frequent", **options))


def is_locked(path):
    opening = [sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", path]
    return "Could not set lock" in subprocess.run(opening, capture_output=True, text=True).stderr


@pytest.mark.parametrize("first", [gmine_sql.connect, duckdb.connect])
def test_a_second_connect_keeps_the_lock(tmp_path, first):
    path = tmp_path / "shop.duckdb"
    with first(path):
        gmine_sql.connect(path).close()
        assert is_locked(path)
    assert not is_locked(path)


@pytest.mark.parametrize("options", [{}, {"format": "baskets"}])
def test_a_pattern_that_takes_in_the_database_keeps_the_lock(tmp_path, options):
    (tmp_path / "sales.csv").write_text("basket,item\n1,tea\n")
    with gmine_sql.connect(path := tmp_path / "shop.duckdb") as db:
        with pytest.raises(gmine_sql.InputError, match="is an open database"):
            db.load_transactions(tmp_path / "*", **options)
        assert is_locked(path)


@pytest.mark.parametrize("setting", ["integer_division = true", "preserve_identifier_case = false"])
def test_parser_settings_reach_neither_the_views_nor_other_connections(tmp_path, setting):
    def supports(db):
        db.load_transactions(BASKETS, if_exists="replace")
        run = db.mine(min_count=2, itemsets="frequent")
        return sorted(support for (support,) in run.itemsets.select("support").fetchall())

    session._parsed.clear()
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute(f"SET {setting}")
        assert supports(gmine_sql.connect(connection)) == [0.5, 0.5, 0.75]
    for database in (tmp_path / "shop.duckdb", ":memory:"):
        with gmine_sql.connect(database) as db:
            assert supports(db) == [0.5, 0.5, 0.75]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_worker_is_refused(tmp_path):
    path = tmp_path / "shop.duckdb"
    with loaded(BASKETS, database=path) as db:
        run = db.mine(min_count=2)
        itemsets = run.itemsets

        def work():
            uses = [lambda: frequent(db), lambda: gmine_sql.connect(path)]
            for use in uses if ON_DUCKDB_1 else [*uses, itemsets.fetchall]:
                with pytest.raises(DatabaseError, match="forked"):
                    use()
            db.close()

        worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        worker.start()
        worker.join(30)
        assert worker.exitcode == 0
        assert frequent(db) == FREQUENT
    with gmine_sql.connect(path) as db:
        assert len(db.runs) == 2


@pytest.mark.skipif(not ON_DUCKDB_1, reason="from DuckDB 2.0 on, threads take turns")
def test_a_thread_is_refused_while_another_has_results():
    with loaded(BASKETS) as db:
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(frequent, db).result() == FREQUENT
            with pytest.raises(DatabaseError, match="Upgrade DuckDB"):
                frequent(db)
        assert frequent(db) == FREQUENT


@pytest.mark.skipif(ON_DUCKDB_1, reason="its relations cannot wait for a turn")
def test_threads_take_turns():
    def work(number):
        run = db.mine(min_count=2, min_confidence=0.5, itemsets="frequent", run_name=str(number))
        assert db.count(["tea", "jam"]) == 2
        assert len(run.rules) == len(run.rules.df()) > 0
        assert run.top_rules(1).fetchall() is not None
        assert db.sql(f"SELECT {number}").fetchall() == [(number,)]
        return itemsets_of(run)

    with loaded(BASKETS) as db, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [FREQUENT] * 12
        assert len(db.runs) == 12


@pytest.mark.parametrize("name", ["md:shop", "ducklake:x", "s3://bucket/shop.duckdb"])
def test_a_remote_name_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DatabaseError, match="local files only"):
        gmine_sql.connect(name)
    assert not list(tmp_path.iterdir())


def test_arrays_are_freed_before_the_commit():
    with loaded(BASKETS) as db, db.transaction():
        db._session.execute("CREATE TABLE numbers (n BIGINT)").fetchall()
        sent = []
        for _ in range(3):
            numbers = np.arange(1000)
            sent.append(weakref.ref(numbers))
            view = db._session.send("numbers", {"n": numbers})
            db._session.execute(f"INSERT INTO numbers FROM {view}").fetchall()
        assert [each() is None for each in sent] == [True, True, False]
        assert db._session.size_of("numbers") == 3000


@pytest.fixture
def in_transaction():
    """A database on a connection whose open transaction has made the temporary table `chosen`."""
    with duckdb.connect() as connection:
        connection.begin()
        connection.execute("CREATE TEMP TABLE chosen AS SELECT 1 AS store, 'north' AS region")
        db = gmine_sql.connect(connection)
        sales = "SELECT range AS basket, 'tea' AS item, range % 3 AS store FROM range(9)"
        db.load_transactions(db.sql(sales), keep="store")
        yield db
        assert connection.sql("SELECT store FROM chosen").fetchall() == [(1,)]


def test_where_sees_a_temporary_table(in_transaction):
    found = frequent(in_transaction, where="store IN (SELECT store FROM chosen)")
    assert found == {frozenset(["tea"]): 3}


@pytest.mark.parametrize("where", ["store IN (FROM missing)", "store IN (SELECT no FROM chosen)"])
def test_a_wrong_name_in_where_leaves_the_transaction_usable(in_transaction, where):
    with pytest.raises(OptionError, match="cannot be evaluated"):
        frequent(in_transaction, where=where)


def test_where_on_a_column_of_the_rows_says_to_filter_the_source():
    with loaded(BASKETS) as db, pytest.raises(OptionError, match="load with filter="):
        frequent(db, where="quantity > 0")
