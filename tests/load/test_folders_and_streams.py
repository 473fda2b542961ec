"""Folders of Parquet files, streams, and connections with settings of their own."""

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gmine_sql
from gmine_sql import InputError
from tests.loading import CSV, SHOP, baskets_of, keyed_baskets, read, written


def parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)
    return path


@pytest.mark.parametrize(
    ("log", "reader"),
    [("_delta_log/0.json", "delta_scan"), ("metadata/v1.metadata.json", "iceberg_scan")],
)
def test_a_table_with_a_log_is_refused(tmp_path, log, reader):
    file = parquet(tmp_path / "data/day=1/a.parquet", basket=[1], item=["deleted"])
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).touch()
    for source in (tmp_path, tmp_path / "data", tmp_path / "**/*.parquet", [file]):
        with pytest.raises(InputError, match=reader):
            read(source)


def test_every_depth_and_every_ending(tmp_path):
    names = ["a.parquet", "x/b.parquet", "x/y/c.parquet", "d.pq", "e.PARQUET", "_tmp/f.parquet"]
    for name in names:
        parquet(tmp_path / name, basket=[1], item=[name.split("/")[-1][0]])
    assert read(tmp_path / "**/*.parquet") == [[*"abc"]]
    assert read(tmp_path) == read(tmp_path / "**") == [[*"abcde"]]


def test_partitions_are_columns(tmp_path):
    files = [
        parquet(tmp_path / "run=9/store=1/town=St%20Ives/a.parquet", receipt=[1, 1], sku=[*"ab"]),
        parquet(tmp_path / "run=9/store=10/town=007/a.parquet", sku=["c"], receipt=[1]),
        parquet(tmp_path / "run=9/store=2/town=NULL/a.parquet", receipt=[1], sku=["d"]),
    ]
    for source in (tmp_path, tmp_path / "*/*/*/*.parquet", files[::-1]):
        db = gmine_sql.connect(duckdb.connect().begin())
        with pytest.raises(InputError, match="several partitions"):
            db.load_transactions(source)
        db.load_transactions(source, basket=["store", "receipt"], keep=["store", "town"])
        assert baskets_of(db) == [["a", "b"], ["c"], ["d"]]
        assert db.count("c", where="store > 9 AND town = '007'") == 1
        assert db.count("a", where="town = 'St Ives'") == db.count("d", where="town IS NULL") == 1
    assert read(tmp_path, basket="receipt") == [[*"abcd"]]
    assert read(files[0], basket=["store", "receipt"]) == [["a", "b"]]


def test_long_keys_survive_a_file_of_floats(tmp_path):
    parquet(tmp_path / "a.parquet", basket=[2**53, 2**53 + 1, 7], item=[*"abc"])
    parquet(tmp_path / "b.parquet", basket=[7.0], item=["d"])
    db = gmine_sql.connect()
    db.load_transactions(tmp_path)
    assert keyed_baskets(db) == {str(2**53): ["a"], str(2**53 + 1): ["b"], "7": ["c", "d"]}
    with pytest.raises(InputError, match="rounded"):
        read(pd.DataFrame({"basket": [2.0**60], "item": ["a"]}))


def test_a_collation_merges_nothing():
    db = gmine_sql.connect(duckdb.connect())
    db.sql("CREATE TABLE sales (b VARCHAR COLLATE NOCASE, i VARCHAR COLLATE NOCASE)")
    db.sql("INSERT INTO sales VALUES ('k', 'milk'), ('K', 'Milk')")
    for columns in ("b AS basket, i AS item", "b AS basket, [i] AS items"):
        db.load_transactions(db.sql(f"SELECT {columns} FROM sales"), if_exists="replace")
        assert keyed_baskets(db) == {"k": ["milk"], "K": ["Milk"]}
    assert db.load_taxonomy(db.sql("SELECT i AS child, b AS parent FROM sales")).items == 4


def test_a_remote_path_is_refused_by_name():
    with pytest.raises(InputError, match=r"must be local.*s3://.*relation"):
        read("s3://bucket/sales.parquet")


class OneShot:
    def __init__(self, table):
        self.reader = table.to_reader()

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize("kind", ["stream", "own relation", "other relation"])
def test_a_stream_that_gives_its_rows_once(kind):
    table = pa.table({"a": [1, 0], "b": [1, 1]})
    connection = duckdb.connect().begin()
    owner = connection if kind == "own relation" else duckdb.connect()
    db = gmine_sql.connect(connection)
    db.load_transactions(
        OneShot(table) if kind == "stream" else owner.from_arrow(table.to_reader())
    )
    assert baskets_of(db) == [["a", "b"], ["b"]]


def test_allowed_directories(tmp_path):
    allowed = tmp_path / "allowed"
    allowed.mkdir()
    connection = duckdb.connect(config={"temp_directory": str(tmp_path / "spill")})
    connection.execute(
        f"SET allowed_directories = ['{allowed}']; SET enable_external_access = false"
    )
    db = gmine_sql.connect(connection.begin())
    with pytest.raises(InputError, match="Permission"):
        db.load_transactions(written(tmp_path, CSV))
    db.load_transactions(written(allowed, CSV))
    assert baskets_of(db) == SHOP
    assert [path.name for path in allowed.iterdir()] == ["sales.csv"]
