"""Results show labels, no two g-items look the same, and what is shown can be typed back."""

import csv
import gzip
import json
import random

import pytest

import gmine_sql
from tests.helpers import ROOT

PRODUCTS = {
    "id": ["1365", "2", "3", "4", "brie", "6", "7up"],
    "name": [None, "Cola", "Cola", "brie", None, "=Tea", None],
    "type": ["Soda", "Soda", "Soda", "Other", "Dairy", "Other", "Soda"],
    "aisle": ["Drinks", "Drinks", "Drinks", "Dairy", "Dairy", "Drinks", "Drinks"],
}
SHOWN = {
    "1365": "1365 (Soda)",
    "2": "Cola (2)",
    "3": "Cola (3)",
    "4": "brie (id)",
    "brie": "brie",
    "6": "=Tea",
    "7up": "7up",
    "[Drinks]": "Drinks",
    "[Drinks > Soda]": "Soda",
    "[Drinks > Other]": "Other (Drinks)",
    "[Dairy]": "Dairy (aisle)",
    "[Dairy > Other]": "Other (Dairy)",
    "[Dairy > Dairy]": "Dairy (type)",
}


@pytest.fixture
def db():
    with gmine_sql.connect() as db:
        db.load_transactions([["1365", "2", "4"], ["3", "brie", "6"], ["7up"]] * 40)
        db.load_taxonomy(PRODUCTS, item="id", levels=["type", "aisle"], label="name")
        yield db


def labels(db, table):
    return dict(db.sql(f"SELECT item, label FROM gmine.{table}").fetchall())


@pytest.mark.parametrize("counting", ["sql", "memory"])
def test_each_view_shows_the_same_labels(db, counting):
    run = db.mine(min_count=10, min_confidence=0.9, run_name="nightly", counting=counting)
    assert labels(db, "items") == labels(db, "run_items") == SHOWN
    lists = [
        (run.itemsets, "items, labels"),
        (db.sql("FROM gmine.latest_rules"), "consequent, consequent_labels"),
    ]
    for rules in (run.rules, run.findings, run.top_rules()):
        lists += [(rules, f"{side}, {side}_labels") for side in ("antecedent", "consequent")]
    for relation, columns in lists:
        rows = relation.select(f"{columns}, run_name").fetchall()
        assert rows and rows == [
            (names, [SHOWN[x] for x in names], "nightly") for names, *_ in rows
        ]
    beside = db.affinities("Cola (2)").select("item, label").fetchall()
    assert beside and set(beside) <= set(SHOWN.items())


def test_what_is_shown_can_be_typed(db):
    run = db.mine(min_count=10)
    for name, label in SHOWN.items():
        assert db.count([label]) == db.count([name]) and run.is_frequent([label])
    assert db.mine(min_count=10, containing="1365 (Soda)").info["containing"] == ["1365"]
    assert db.score([(["Cola (2)"], ["Other (Dairy)"])]).select("count").fetchall() == [(40,)]
    with pytest.raises(gmine_sql.OptionError, match="label of several"):
        db.count(["Cola"])


def test_a_run_keeps_its_labels(db):
    run = db.mine(min_count=10)
    before = run.itemsets.order("itemset_id").fetchall()
    db.load_taxonomy({"child": ["1365"], "parent": ["Fizz"]}, if_exists="replace")
    assert labels(db, "items")["1365"] == "1365 (Fizz)"
    assert run.itemsets.order("itemset_id").fetchall() == before
    assert run.is_frequent(["1365 (Soda)", "Cola (2)"])


def test_exports_have_labels_and_no_formula(db, tmp_path):
    run = db.mine(min_count=10, run_name="=1+1")
    with run.export(tmp_path / "sets.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert ["=Tea", "Cola (3)", "brie"] in [sorted(json.loads(row["labels"])) for row in rows]
    assert {row["run_name"] for row in rows} == {"'=1+1"}
    assert {"Cola (3)", "=Tea", "brie"} in run.to_mlxtend()["itemsets"].tolist()
    assert {"3", "6", "brie"} in run.to_mlxtend(labels=False)["itemsets"].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_names_that_mimic_labels_stay_apart(seed):
    rng = random.Random(seed)
    texts = ["a", "b", "1", "2"]
    texts += [f"{one} ({other})" for one in texts for other in texts] + ["a (b) (1)", "1 (a (b))"]
    names = rng.sample(texts, 14)
    given = {name: rng.choice([None, rng.choice(texts[:4]), rng.choice(texts)]) for name in names}
    edges = [
        (name, above)
        for i, name in enumerate(names[3:])
        for above in rng.sample(names[: 3 + i // 4], 2)
    ]
    children, parents = map(list, zip(*edges))
    taxonomy = {"child": children, "parent": parents, "label": [given[x] for x in children]}
    with gmine_sql.connect() as db:
        db.load_transactions([[name] for name in names + names[-3:]])
        db.load_taxonomy(taxonomy, child="child", parent="parent", label="label")
        shown = labels(db, "items")
        assert len(set(shown.values())) == len(names)
        db.mine(min_count=2, counting="sql")
        assert labels(db, "run_items").items() <= shown.items()
        found = db.mine(min_count=1, exclude=list(shown.values())[::2], counting="sql")
        assert sorted(found.info["exclude"]) == sorted(list(shown)[::2])


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize(("format", "run_name"), [(1, "paper"), (2, "shop")])
def test_older_files_have_distinct_labels(tmp_path, format, run_name, read_only):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((ROOT / "tests" / f"format_{format}.duckdb.gz").read_bytes()))
    with gmine_sql.connect(path, read_only=read_only) as db:
        rows = (
            db.run(run_name)
            .itemsets.select("unnest(items), unnest(labels), run_name")
            .distinct()
            .fetchall()
        )
        assert len(rows) == len({label for _, label, _ in rows}) > 0
        assert all(db.count([label]) == db.count([item]) for item, label, _ in rows[:3])
        assert all(labels(db, "items").values())


def test_labels_need_no_hierarchy_and_attributes_stay_as_they_are():
    sales = {
        "b": [1, 1, 1],
        "sku": [101, 102, 103],
        "name": ["Tea", "Tea", "Jam"],
        "week": [2027] * 3,
    }
    with gmine_sql.connect() as db:
        db.load_transactions(sales, basket="b", item="sku", label="name", attributes="week")
        shown = [(["Tea (101)", "Tea (102)", "Jam", "week=2027"],)]
        assert db.mine(min_count=1).itemsets.select("labels").fetchall() == shown
        db.load_taxonomy({"child": ["week=2027"], "parent": ["time"]})
        assert db.mine(min_count=1).itemsets.select("labels").fetchall() == shown


def test_recommend_reads_labels_in_the_shapes_that_loading_reads(tmp_path):
    sales = {
        "b": [*range(40)],
        "sku": [1, 2] * 20,
        "name": ["Tea", "Jam"] * 20,
        "hot": ["y", "n"] * 20,
    }
    new = {
        "b": [1, 2, 3],
        "one": ["Tea", "Jam", "Jam"],
        "two": [None, "x", "x"],
        "hot": ["n", "y", "y"],
    }
    with gmine_sql.connect() as db:
        db.load_transactions(sales, basket="b", item="sku", label="name", attributes="hot")
        run = db.mine(min_count=5, min_confidence=0.9)
        offers = run.recommend(new, basket="b", items=["one", "two"], filter="b < 3", level="hot")
        assert offers.select("basket, label").fetchall() == [("1", "hot=y"), ("2", "hot=n")]
        offers = run.recommend(new, basket="b", attributes="hot", filter="b < 3")
        assert offers.select("basket, label").fetchall() == [("1", "Jam"), ("2", "Tea")]
        book = pytest.importorskip("openpyxl").Workbook()
        sheet = book.create_sheet("new")
        for row in (["basket", "item"], [1, "Tea"]):
            sheet.append(row)
        book.save(tmp_path / "new.xlsx")
        offers = run.recommend(tmp_path / "new.xlsx", sheet="new", level="hot")
        assert offers.select("label").fetchall() == [("hot=y",)]
