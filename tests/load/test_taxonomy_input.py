"""Both forms of a taxonomy, from every kind of source."""

import json

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import gmine_sql
from gmine_sql import InputError, OptionError
from tests.loading import edges_of, written

EDGES = [("007", "films"), ("milk", "dairy"), ("milk", "drinks"), ("dairy", "food")]
COLUMNS = {"child": [child for child, _ in EDGES], "parent": [parent for _, parent in EDGES]}
LINES = "".join(f"{child},{parent}\n" for child, parent in EDGES)
PRODUCTS = {
    "sku": [1, 2, 3, 4, 5],
    "type": ["OTHER", "OTHER", None, "TEA", None],
    "department": ["FOOD", "TEA", "FOOD", "TEA", None],
}
PATHS = {
    ("1", "[FOOD > OTHER]"),
    ("2", "[TEA > OTHER]"),
    ("3", "[FOOD]"),
    ("4", "[TEA > TEA]"),
    ("[FOOD > OTHER]", "[FOOD]"),
    ("[TEA > OTHER]", "[TEA]"),
    ("[TEA > TEA]", "[TEA]"),
}
LEVELS = {"item": "sku", "levels": ["type", "department"]}


def read(source, **options):
    db = gmine_sql.connect()
    db.load_taxonomy(source, **options)
    return edges_of(db)


def sources(columns, folder):
    frame = pd.DataFrame(columns)
    frame.to_parquet(folder / "t.parquet")
    frame.to_csv(folder / "t.csv.gz", index=False, sep=";")
    frame.to_json(folder / "t.jsonl", orient="records", lines=True)
    table = pa.table(columns)
    relation = duckdb.connect().from_arrow(table)
    rows = json.loads(frame.to_json(orient="records"))
    return [frame, table, pl.DataFrame(columns), relation, columns, rows, *folder.iterdir()]


def test_edges_from_every_source(tmp_path):
    for source in [EDGES, iter(EDGES), *sources(COLUMNS, tmp_path)]:
        assert read(source) == set(EDGES)
    assert read({"a": "top", "top": None}) == {("a", "top")}


def test_levels_from_every_source(tmp_path):
    for source in sources(PRODUCTS, tmp_path):
        assert read(source, **LEVELS) == PATHS


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffCatalogue,\r\n\r\n Child ,PARENT\r\n" + LINES + "food\n,\n",
        "item,category\n" + LINES,
        "name,category\n" + LINES,
        "category,parent\n" + LINES,
        "parent\tchild\n" + "".join(f"{parent}\t{child}\n" for child, parent in EDGES),
    ],
)
def test_edge_files(tmp_path, text):
    assert read(written(tmp_path, text)) == set(EDGES)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES + "page,website\nhome,page\n",
        "category,department\ndairy,food\n",
        "item,category,department\nmilk,dairy,food\n",
    ],
)
def test_columns_with_several_readings_must_be_named(tmp_path, text):
    with pytest.raises(InputError, match="child= and parent="):
        read(written(tmp_path, text))


def test_no_header(tmp_path):
    assert read(written(tmp_path, LINES), child=1, parent=2, header=False) == set(EDGES)


def test_a_unique_label_may_be_typed_for_its_category():
    db = gmine_sql.connect()
    db.load_transactions([[1], [2, 3], [4], [5]])
    db.load_taxonomy(PRODUCTS | {"name": [*"abcde"]}, **LEVELS, label="name")
    assert (db.count("FOOD"), db.count("[TEA > OTHER]"), db.count(["b", "c"])) == (2, 1, 1)
    with pytest.raises(OptionError, match=r"\[FOOD > OTHER\].*\[TEA > OTHER\]"):
        db.count("OTHER")


def test_two_paths_never_share_a_name():
    columns = {"sku": [1, 2], "type": ["b", None], "department": ["a", "a > b"]}
    parents = dict(read(columns, **LEVELS))
    assert parents["1"] == "[a > b]" != parents["2"]


def test_the_summary():
    db = gmine_sql.connect()
    db.load_transactions([["milk", "soap"]])
    summary = db.load_taxonomy([*EDGES, ("milk ", "dairy"), (None, "toys")])
    assert str(summary).splitlines() == [
        "Taxonomy: 6 g-items on 3 levels, under 3 roots",
        "  1 duplicate row merged",
        "  1 row left out: no child (such as 'toys')",
        "  1 item missing from the taxonomy (such as 'soap')",
    ]


def test_replace_append_and_drop():
    db = gmine_sql.connect()
    db.load_transactions([["milk"], ["007"]])
    db.load_taxonomy([("milk", "old")])
    db.load_taxonomy(EDGES[:2], if_exists="replace")
    for _ in range(2):
        db.load_taxonomy(EDGES[2:], if_exists="append")
    assert edges_of(db) == set(EDGES)
    assert db.count("food") == 1
    db.drop_taxonomy()
    assert sorted(db.sql("SELECT item FROM gmine.items").fetchall()) == [("007",), ("milk",)]
