"""Files of format 1 open whole, read-only too, and migrate whole or not at all."""

import gzip
import os
import signal
import subprocess
import sys

import duckdb
import pytest

import gmine_sql
from gmine_sql import DatabaseError
from gmine_sql.store import definition, migration
from gmine_sql.store.schema import search_overlay_first
from tests.helpers import FIXTURES, ROOT, itemsets_of, loaded, rules_of
from tests.loading import baskets_of, contents, edges_of

SOUTH = "store = 'south'"
RENAMED = {
    "technique_1": "look_aheads",
    "technique_2": "infrequent_items",
    "technique_3": "absorbed_items",
    "maxconf_pruning": "weak_consequents",
    "minconf_pruning": "rule_shortcuts",
    "implication_pruning": "implied_branches",
}
PRUTAX = ("prutax_subsets", "prutax_redundant", "prutax_parents")


@pytest.fixture
def path(tmp_path):
    """`format_1.md` says how the file was made."""
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((ROOT / "tests" / "format_1.duckdb.gz").read_bytes()))
    return path


@pytest.fixture(scope="module")
def fresh():
    """The same data and run, made by this version."""
    with loaded(FIXTURES / "fig1" / "baskets.csv", FIXTURES / "fig1" / "taxonomy.csv") as db:
        db.mine(min_count=2, min_confidence=0.6, run_name="paper")
        yield db


def version_of(connection):
    return connection.execute("SELECT format_version FROM gmine.gmine_dataset").fetchall()[0][0]


def stored(path):
    with duckdb.connect(path, read_only=True) as connection:
        return contents(connection)


def records(relation):
    return [dict(zip(relation.columns, row)) for row in relation.order("ALL").fetchall()]


def with_todays_names(run):
    """A row of format 1's `runs`, whose prunings were the default search's."""
    renamed = {new: run[old] for old, new in RENAMED.items()} | dict.fromkeys(RENAMED)
    return run | renamed | dict.fromkeys(PRUTAX if run["algorithm"] != "prutax" else ())


def check_every_read(db, fresh, folder):
    run, expected = db.run("paper"), fresh.run("paper")
    assert (baskets_of(db), edges_of(db)) == (baskets_of(fresh), edges_of(fresh))
    assert (db.runs.columns, db.runs.types) == (fresh.runs.columns, fresh.runs.types)
    assert run.info["plan"] is run.info["adjust_for"] is run.info["search_for_findings"] is None
    assert (itemsets_of(run), rules_of(run)) == (itemsets_of(expected), rules_of(expected))
    assert run.rules.columns == expected.rules.columns
    assert set(run.expand_rules()) == set(expected.expand_rules())
    assert set(run.expand_itemsets()) == set(expected.expand_itemsets())
    assert run.is_frequent("A") and run.implies(*next(run.expand_rules()))
    assert db.count("A", where=SOUTH) == 1
    assert str(db.profile()) == str(fresh.profile())
    assert run.top_rules().columns == expected.top_rules().columns
    assert str(run).startswith("Run 1 (paper): 6 baskets")
    offers = [each.recommend([["A"]]).select("item").fetchall() for each in (run, expected)]
    assert sorted(offers[0]) == sorted(offers[1])
    assert len(run.to_mlxtend()) == run.info["rule_count"]
    assert run.export(folder / "rules.csv").read_text().count("\n") == run.info["rule_count"] + 1
    assert "paper" in run.report(folder / "report.html").read_text(encoding="utf-8")


def test_it_migrates_and_takes_new_data_and_runs(path, fresh, tmp_path):
    with gmine_sql.connect(path) as db:
        check_every_read(db, fresh, tmp_path)
        again = db.mine(min_count=2, min_confidence=0.6)
        assert (again.id, rules_of(again)) == (2, rules_of(fresh.run()))
        more = [{"basket": 7, "item": "A", "store": "south"}]
        db.load_transactions(more, keep="store", if_exists="append")
        assert db.count("A", where=SOUTH) == 2
        db.mine(min_count=3, run_name="paper", if_exists="replace")
        for table in set(definition.tables()) - {"basket_attributes"}:
            here, there = (each.sql(f"FROM gmine.{table}") for each in (db, fresh))
            assert (here.columns, here.types) == (there.columns, there.types)


@pytest.mark.parametrize("view", ["runs", "rules", "itemsets", "items", "rule_baskets"])
def test_every_stored_value_survives(path, view):
    with duckdb.connect(path, read_only=True) as connection:
        before = records(connection.sql(f"FROM gmine.{view}"))
    with gmine_sql.connect(path) as db:
        after = records(db.sql(f"FROM gmine.{view}"))
    if view == "runs":
        before = [with_todays_names(row) for row in before]
    assert before and [{name: row[name] for name in before[0]} for row in after] == before


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("algorithm", ["classification", "prutax"])
def test_prunings_keep_their_values_under_their_true_names(path, algorithm, read_only):
    values = ", ".join(f"{name} = {no}" for no, name in enumerate([*RENAMED, *PRUTAX], 1))
    with duckdb.connect(path) as connection:
        connection.execute(f"UPDATE gmine.run_rows SET algorithm = '{algorithm}', {values}")
    with gmine_sql.connect(path, read_only=read_only) as db:
        info = db.run().info
        assert db.sql("FROM gmine.traces").fetchall() == []
    assert [info[name] for name in RENAMED.values()] == [1, 2, 3, 4, 5, 6]
    assert {info[name] for name in [*RENAMED, "scans", "frequencies"]} == {None}
    assert [info[name] for name in PRUTAX] == ([7, 8, 9] if algorithm == "prutax" else [None] * 3)


def test_the_list_of_format_1s_objects_is_the_files(path):
    with duckdb.connect(path, read_only=True) as connection:
        names = connection.execute("SELECT table_name FROM information_schema.tables").fetchall()
    assert {name for (name,) in names} | {"run_ids", "chi_square_p"} == {
        *migration.FORMAT_1_OBJECTS
    }


def test_read_only(path, fresh, tmp_path):
    before = path.read_bytes()
    with gmine_sql.connect(path, read_only=True) as db:
        with gmine_sql.connect(path, read_only=True) as second:
            check_every_read(second, fresh, tmp_path)
        search_overlay_first(db._session)
        assert db.sql("FROM gmine.findings").fetchall() == []
        assert db.sql("SELECT plan FROM gmine.runs").fetchall() == [(None,)]
        check_every_read(db, fresh, tmp_path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("in_transaction", [False, True])
@pytest.mark.parametrize("writable", [False, True])
def test_a_callers_connection_that_only_reads(path, fresh, tmp_path, writable, in_transaction):
    before = path.read_bytes()
    with duckdb.connect(path, read_only=not writable) as connection:
        if in_transaction:
            connection.begin()
        connection.execute("CREATE TEMP TABLE theirs AS SELECT 1")
        db = gmine_sql.connect(connection, read_only=writable)
        check_every_read(db, fresh, tmp_path)
        with pytest.raises(DatabaseError, match="read_only"):
            db.mine(min_count=2)
        connection.commit()
        assert connection.execute("FROM theirs").fetchall() == [(1,)]
    assert path.read_bytes() == before


def test_a_reader_follows_a_migration_by_another_connection(path):
    with duckdb.connect(path) as connection:
        reader = gmine_sql.connect(connection, read_only=True)
        run = reader.run()
        before = rules_of(run)
        gmine_sql.connect(connection.cursor()).mine(min_count=3, run_name="new")
        assert rules_of(run) == before
        assert reader.run().info["run_name"] == "new"


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_it_is_part_of_a_callers_transaction(path, fresh, ending):
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE theirs (x INTEGER); BEGIN; INSERT INTO theirs VALUES (1)")
        db = gmine_sql.connect(connection)
        run = db.run("paper")
        more = [{"basket": 1, "item": "Q", "store": "north"}, {"basket": 7, "item": "Q"}]
        db.load_transactions(more, keep="store", if_exists="append")
        db.mine(min_count=2)
        connection.execute(ending)
        kept = ending == "COMMIT"
        assert version_of(connection) == 1 + kept
        assert connection.execute("FROM theirs").fetchall() == [(1,)] * kept
        assert rules_of(run) == rules_of(fresh.run())
        assert len(db.runs.fetchall()) == 1 + kept


def test_a_users_table_under_a_new_name_is_kept(path):
    with duckdb.connect(path) as connection:
        connection.execute("CREATE VIEW gmine.findings AS SELECT 42")
    before = stored(path)
    with pytest.raises(DatabaseError, match=r"holds findings.*rename yours"):
        gmine_sql.connect(path)
    assert stored(path) == before
    with gmine_sql.connect(path, read_only=True) as db:
        assert db.run().info["run_name"] == "paper"
    with duckdb.connect(path) as connection:
        connection.execute("ALTER VIEW gmine.findings RENAME TO my_findings")
        assert gmine_sql.connect(connection).sql("FROM gmine.my_findings").fetchall() == [(42,)]


@pytest.mark.parametrize("read_only", [False, True])
def test_views_made_under_integer_division_are_repaired(path, read_only):
    with duckdb.connect(path) as connection:
        [(text,)] = connection.execute(
            "SELECT sql FROM duckdb_views() WHERE view_name = 'measured_itemset_rows'"
        ).fetchall()
        connection.execute("SET integer_division = true")
        connection.execute(text.replace("CREATE VIEW", "CREATE OR REPLACE VIEW"))
        assert connection.execute("SELECT max(support) FROM gmine.itemsets").fetchall() == [(0,)]
    with gmine_sql.connect(path, read_only=read_only) as db:
        rows = db.run().itemsets.select("count, support").fetchall()
    assert rows and all(support == count / 6 for count, support in rows)


KILLED = """
import logging, os, signal, sys
import gmine_sql

def watch(record):
    if sys.argv[2] in record.getMessage():
        os.kill(os.getpid(), signal.SIGKILL)

logger = logging.getLogger("gmine_sql.store.session")
logger.setLevel(logging.DEBUG)
logger.addFilter(watch)
db = gmine_sql.connect(sys.argv[1])
db.count("A")
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    ("moment", "version"), [("ADD COLUMN item_values", 1), ("COMMIT", 1), ("SELECT data_v", 2)]
)
def test_a_kill_leaves_one_format_or_the_other(path, fresh, tmp_path, moment, version):
    before = stored(path)
    done = subprocess.run([sys.executable, "-c", KILLED, path, moment], timeout=60, check=False)
    assert done.returncode == -signal.SIGKILL
    with duckdb.connect(path, read_only=True) as connection:
        assert version_of(connection) == version
    assert (stored(path) == before) == (version == 1)
    with gmine_sql.connect(path) as db:
        check_every_read(db, fresh, tmp_path)
