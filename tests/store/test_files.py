"""Database files: opening, sharing and outliving this version."""

import subprocess
import sys

import duckdb
import pytest

import gmine_sql
from gmine_sql import DatabaseError
from tests.helpers import itemsets_of, loaded
from tests.loading import CSV, SHOP, baskets_of, written


@pytest.fixture
def path(tmp_path):
    """A closed database with one run. Its name is also that of its schema."""
    path = tmp_path / "gmine.duckdb"
    with loaded(SHOP, [("tea", "drink")], database=path) as db:
        db.mine(min_count=1, min_confidence=0.5)
    return path


def test_a_locked_file(path):
    hold = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, path], **pipes) as holder:
        holder.stdout.readline()
        for read_only in (False, True):
            with pytest.raises(DatabaseError, match="locked by another process"):
                gmine_sql.connect(path, read_only=read_only)
        holder.communicate(b"\n")


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    with pytest.raises(DatabaseError, match="not a DuckDB database"):
        gmine_sql.connect(written(tmp_path, CSV))
    assert (tmp_path / "sales.csv").read_text() == CSV


def test_a_damaged_file_a_folder_and_a_missing_folder(path):
    path.write_bytes(path.read_bytes()[:9000])
    for each in (path, path.parent, path.parent / "no" / "a.duckdb"):
        with pytest.raises(DatabaseError, match=r"Cannot (open|create)"):
            gmine_sql.connect(each)


@pytest.mark.parametrize("name", ["a\\b.duckdb", "why?/b.duckdb"])
def test_a_path_that_duckdb_would_misread(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    with pytest.raises(DatabaseError, match="Choose another path"):
        gmine_sql.connect(tmp_path / name)


def test_a_newer_format(path):
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE gmine.gmine.gmine_dataset SET format_version = 3")
    with pytest.raises(DatabaseError, match=r"format version 3.*Upgrade"):
        gmine_sql.connect(path)


def test_read_only(path):
    before = path.read_bytes()
    with gmine_sql.connect(path, read_only=True) as db:
        assert len(itemsets_of(db.run())) == 2
        assert db.run().is_frequent("drink") and db.count("drink") == 2
        with pytest.raises(DatabaseError, match="read_only=True"):
            db.mine(min_count=1)
    with pytest.raises(DatabaseError, match="no gmine_sql data"):
        gmine_sql.connect(path, schema="other", read_only=True)
    with pytest.raises(DatabaseError, match="no database"):
        gmine_sql.connect(path.with_name("missing.duckdb"), read_only=True)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_closed_database_says_so(path):
    with gmine_sql.connect(path) as db:
        run = db.run()
    with pytest.raises(DatabaseError, match="closed"):
        run.is_frequent("tea")


def test_a_created_file_is_one_for_duckdb_1_5(path):
    query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'gmine'"
    with duckdb.connect(path) as connection:
        assert connection.execute(query).fetchall() == [("v1.5.0+",)]


def test_an_empty_file_becomes_a_database(tmp_path):
    path = written(tmp_path, "", "made-by-mktemp")
    loaded(SHOP, database=path).close()
    assert baskets_of(gmine_sql.connect(path)) == SHOP


@pytest.mark.parametrize(("file", "schema"), [("shop", 'my "best"'), ('a"b', "gmine")])
def test_double_quotes_in_the_names_of_file_and_schema(tmp_path, file, schema):
    path = tmp_path / f"{file}.duckdb"
    for run_id in (1, 2):
        with gmine_sql.connect(path, schema=schema) as db:
            db.load_transactions([["tea", "jam"]], if_exists="replace")
            assert db.mine(min_count=1).info["run_id"] == run_id
            assert not db.sql("FROM duckdb_views() WHERE view_name LIKE 'next_run%'").fetchall()
