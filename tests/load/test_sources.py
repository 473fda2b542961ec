"""Every kind of source gives the same baskets."""

import bz2
import gzip
import json
import lzma

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from mlxtend.preprocessing import TransactionEncoder

import gmine_sql
from gmine_sql import InputError
from tests.loading import CSV, ROWS, SHOP, baskets_of, keyed_baskets, read, written

LONG = {"basket": [key for key, _ in ROWS], "item": [item for _, item in ROWS]}
LISTS = {"basket": [1, 2, 3], "items": SHOP}
FORMS = pytest.mark.parametrize("columns", [LONG, LISTS], ids=["long", "lists"])


def records(columns):
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


def one_hot():
    encoder = TransactionEncoder().fit(SHOP)
    return pd.DataFrame(encoder.transform(SHOP), columns=encoder.columns_)


IN_MEMORY = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "pandas on arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas from arrow": lambda columns: pa.table(columns).to_pandas(),
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
    "arrow reader": lambda columns: pa.table(columns).to_reader(),
    "other connection": lambda columns: duckdb.connect().from_arrow(pa.table(columns)),
    "dict of columns": dict,
    "list of dicts": records,
    "generator of dicts": lambda columns: iter(records(columns)),
}


@FORMS
@pytest.mark.parametrize("kind", IN_MEMORY)
def test_tables_in_memory(kind, columns):
    """In an open transaction, where a source is read twice: first on the side."""
    db = gmine_sql.connect(duckdb.connect().begin())
    db.load_transactions(IN_MEMORY[kind](columns))
    assert keyed_baskets(db) == dict(zip("123", SHOP))


@FORMS
def test_relation_of_the_same_connection(columns):
    connection = duckdb.connect()
    connection.from_arrow(pa.table(columns)).create("sales")
    db = gmine_sql.connect(connection)
    db.load_transactions(db.sql("FROM sales"))
    assert baskets_of(db) == SHOP


@FORMS
@pytest.mark.parametrize("named", [False, True])
def test_parquet_and_json_lines(tmp_path, columns, named):
    names = {name: name for name in columns if named}
    pq.write_table(pa.table(columns), tmp_path / "sales.parquet")
    lines = "\n".join(map(json.dumps, records(columns)))
    assert read(tmp_path / "sales.parquet", **names) == SHOP
    assert read(written(tmp_path, lines, "sales.jsonl"), **names) == SHOP
    assert read(written(tmp_path, gzip.compress(lines.encode()), "s.ndjson.gz"), **names) == SHOP
    assert read(written(tmp_path, json.dumps(records(columns)), "sales.json"), **names) == SHOP


def test_json_values_keep_their_spelling(tmp_path):
    values = ["007", 7, 501.0, "2024-1-2", "1.10", None, 12345678901234567890]
    path = written(tmp_path, json.dumps({"basket": 1, "items": values}), "sales.jsonl")
    assert read(path) == [["007", "1.10", "12345678901234567890", "2024-1-2", "501", "7"]]


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, module):
    packed = module.compress(CSV.encode())
    assert read(written(tmp_path, packed, f"sales.csv.{suffix}")) == SHOP
    with pytest.raises(InputError, match="Cannot read"):
        read(written(tmp_path, packed[:-12], f"cut.csv.{suffix}"))


def test_zstandard(tmp_path):
    duckdb.connect().from_arrow(pa.table(LONG)).write_csv(str(tmp_path / "sales.csv.zst"))
    assert read(tmp_path / "sales.csv.zst") == SHOP


def test_several_parquet_files(tmp_path):
    folder = tmp_path / "item=z"
    (folder / "_temporary").mkdir(parents=True)
    pq.write_table(pa.table(LONG)[:3], folder / "a.parquet")
    pq.write_table(pa.table(LONG)[3:].select(["item", "basket"]), folder / "b.parquet")
    pq.write_table(pa.table({"basket": [9], "item": ["x"]}), folder / "_temporary" / "c.parquet")
    files = sorted(folder.glob("*.parquet"))
    for source in (folder, files, folder / "*.parquet", folder.glob("*.parquet")):
        assert read(source) == SHOP


@pytest.mark.parametrize(
    "source",
    [SHOP, map(set, SHOP), tuple(map(tuple, SHOP)), dict(zip("abc", SHOP)), pd.Series(SHOP)],
    ids=["lists", "sets", "tuples", "dict", "series"],
)
def test_collections_of_baskets(source):
    assert read(source) == SHOP


ONE_HOT = {
    "flags": lambda frame: frame,
    "sparse": lambda frame: frame.astype(pd.SparseDtype(bool, False)),
    "zeros and ones": lambda frame: frame.astype(int),
    "sparse ones": lambda frame: frame.astype(int).astype(pd.SparseDtype(int, 0)),
    "ones and NaN": lambda frame: frame.astype(float).replace(0, np.nan),
    "nullable": lambda frame: frame.astype("boolean").where(frame),
    "polars": pl.from_pandas,
}


@pytest.mark.parametrize("kind", ONE_HOT)
def test_one_hot_frames(kind):
    assert read(ONE_HOT[kind](one_hot())) == SHOP


def test_one_hot_with_keys_and_in_a_file(tmp_path):
    frame = one_hot().set_axis(pd.Index(["a", "b", "c"], name="order"))
    frame.to_csv(tmp_path / "flags.csv")
    for source in (frame, tmp_path / "flags.csv"):
        db = gmine_sql.connect()
        db.load_transactions(source, basket="order", format="onehot")
        assert keyed_baskets(db) == dict(zip("abc", SHOP))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (one_hot().astype(int) * 2, "holds 2"),
        (one_hot().to_numpy(int), "no item names"),
        (one_hot().to_numpy().tolist(), "no item names"),
        ([[("milk", 2)], [("tea", 1)]], "stands where one item should"),
        ([["milk"], "tea"], "not a list of items"),
        ({"basket": [1, 2], "item": ["a"]}, "differ in length"),
        (pd.DataFrame({"basket": [1], "items": ["a;b"]}), "item_separator="),
        (pd.DataFrame({"a": ["x"], "b": ["y"], "c": ["z"]}), "basket= and item="),
    ],
)
def test_what_could_be_misread_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        read(source)


def test_a_separator_splits_text():
    frame = pd.DataFrame({"bought": [" | ".join(basket) for basket in SHOP]})
    assert read(frame, items="bought", item_separator="|") == SHOP


def test_compound_keys_do_not_run_together():
    frame = pd.DataFrame({"store": ["1", "11", "1", None], "till": [11, 1, 11, 1], "x": [*"abcd"]})
    assert read(frame, basket=["store", "till"]) == [["a", "c"], ["b"]]


def test_a_mixed_pandas_column_is_not_typed_by_a_sample():
    items = [501] * 5000 + [501.0, "007", 7, 1.5, " NA ", None, np.nan, pd.NA, ""]
    frame = pd.DataFrame({"basket": 1, "item": pd.Series(items, dtype=object)})
    assert read(frame) == [["007", "1.5", "501", "7", "NA"]]


def test_pandas_lists_that_start_late():
    frame = pd.DataFrame({"items": [None] * 3000 + [[]] * 3000 + [[1, "a", 2.0], "b"]})
    assert read(frame) == [["1", "2", "a"], ["b"]]


@pytest.mark.parametrize("dtype", ["int64", "float64", "float32", "Int64", "category", "str"])
def test_a_number_is_one_item_in_any_type(dtype):
    frame = pd.DataFrame({"basket": [1.0, 1.0], "item": pd.Series([501, 7]).astype(dtype)})
    assert read(frame) == [["501", "7"]]


def test_empty_baskets_count_in_the_denominator():
    for source in ([["a"], [], None, [None]], pa.table({"items": [["a"], [], None, [" "]]})):
        db = gmine_sql.connect()
        assert db.load_transactions(source).baskets == 4
        assert db.mine(min_count=1).itemsets.select("support").fetchall() == [(0.25,)]


def test_the_summary_says_what_was_left_out():
    rows = [(1, "a"), (1, " a"), (1, "b"), (None, "c"), (" ", "d"), (2, None), (3, "z")]
    db = gmine_sql.connect()
    db.load_taxonomy([("a", "top"), ("b", "top")])
    summary = db.load_transactions(pd.DataFrame(rows, columns=["basket", "item"]))
    assert baskets_of(db) == [["a", "b"], ["z"]]
    assert str(summary).splitlines() == [
        "Read 7 rows: 3 baskets of 3 items",
        "  1 duplicate row merged",
        "  2 rows left out: no basket key (such as 'c', 'd')",
        "  1 row left out: no item (such as '2')",
        "  1 item missing from the taxonomy (such as 'z')",
    ]
