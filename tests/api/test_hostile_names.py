"""Any name comes back as it went in."""

import csv
import json
import random
import re

import duckdb
import pandas as pd
import pytest

import gmine_sql
from gmine_sql.store.templates import identifier
from tests.helpers import itemsets_of
from tests.loading import SHOP, edges_of, keyed_baskets, read, written

PIECES = [
    *"'\"`%_*?[]{}\\$#,;|.:=>é🧀",
    *["''", ";--", "/*", "{g}", "{0}", "%s", "$run", "\\1", "a b", "select", "c0", "日本"],
]


def names(draw, count):
    """Distinct, even but for letter case and underscores."""
    return [
        "".join([*draw.choices(PIECES, k=2), f"n{i}", *draw.choices(PIECES, k=2)])
        for i in range(count)
    ]


def saved(kind, header, rows, path):
    frame = pd.DataFrame(rows, columns=header)
    if kind == "frame":
        return frame
    path = path.with_name(f"{path.name}.{kind}")
    if kind == "parquet":
        with path.open("wb") as file:
            frame.to_parquet(file)
    elif kind == "jsonl":
        path.write_text("\n".join(json.dumps(dict(zip(header, row))) for row in rows))
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
    return path


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["frame", "csv", "parquet", "jsonl"])
def test_names_of_everything(tmp_path, kind, seed):
    draw = random.Random(f"{kind}{seed}")
    a, b, top, first, second, store, schema, run_name, *columns = names(draw, 11)
    folder, file, sales, tree = (re.sub(r"[/\\]", "", name) for name in names(draw, 4))
    folder = tmp_path / folder.replace("?", "")
    folder.mkdir()
    rows = [(first, a, store), (first, b, store), (second, a, "other")]
    with gmine_sql.connect(folder / file, schema=schema) as db:
        basket, item, kept = columns
        source = saved(kind, columns, rows, folder / sales)
        for _ in range(2):
            db.load_transactions(source, basket=basket, item=item, keep=kept, if_exists="append")
        source = saved(kind, columns[:2], [(a, top), (b, top)], folder / tree)
        db.load_taxonomy(source, child=columns[0], parent=columns[1])
        where = f"{identifier(kept)} <> 'other'"
        db.mine(min_count=1, min_confidence=1, containing=top, where=where, run_name=run_name)
    with gmine_sql.connect(folder / file, schema=schema, read_only=True) as db:
        assert keyed_baskets(db, identifier(schema)) == {first: sorted([a, b]), second: [a]}
        assert edges_of(db, identifier(schema)) == {(a, top), (b, top)}
        assert itemsets_of(db.run(run_name)) == {frozenset([a, b]): 1}


@pytest.mark.parametrize("seed", range(4))
def test_names_in_keyless_sources_and_level_columns(tmp_path, seed):
    a, b, label, load_name, item, level = names(random.Random(seed), 6)
    lines = tmp_path / "lines.csv"
    with lines.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow([a, b])
    assert read(lines, format="baskets", delimiter=",") == [sorted([a, b])]
    db = gmine_sql.connect()
    db.load_transactions(pd.DataFrame({a: [1], b: [1]}), if_exists="append", load_name=load_name)
    db.load_taxonomy({item: [a], level: [label]}, item=item, levels=level)
    assert keyed_baskets(db) == {f"{load_name}:1": sorted([a, b])}
    assert db.count([label, b]) == 1


@pytest.mark.parametrize("name", ["s[1]", "s*", "s?", "{s1,s2}", "s\\1"])
def test_a_path_is_not_taken_for_a_pattern(tmp_path, name):
    for stem, item in [("s1", "wrong"), (name, "right")]:
        saved("parquet", ["basket", "item"], [(1, item)], tmp_path / stem)
        written(tmp_path, f"basket,item\n1,{item}\n", f"{stem}.csv")
    assert read(tmp_path / f"{name}.parquet") == read(tmp_path / f"{name}.csv") == [["right"]]


@pytest.mark.parametrize("schema", ["main", "memory", "temp", "Select", "a.b", " x "])
def test_schema_names_that_mean_something_to_duckdb(schema):
    db = gmine_sql.connect(duckdb.connect(), schema=schema)
    db.load_transactions(SHOP)
    assert len(itemsets_of(db.mine(min_count=1, min_confidence=0.5))) == 2
