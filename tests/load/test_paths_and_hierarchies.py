"""Taxonomies from a column of paths, and a second hierarchy beside the first."""

import random

import pytest

import gmine_sql
from gmine_sql import GmineError, InputError
from tests.helpers import itemsets_of, rules_of
from tests.loading import edges_of, written
from tests.oracle import Oracle

STEPS = [["Pets", "Birds", "Seed"], ["Pets", "Fish"], ["Garden", "Seed"], ["Pets"], []]
SKUS = ["k1", "k2", "k3", "k4", "k5"]
GOOGLE = ["Pets", "Pets > Birds", "Food, Drink", 'Food, Drink > Pizza, 12"; hot > Big']


def stored(source, **options):
    db = gmine_sql.connect()
    db.load_taxonomy(source, **options)
    return edges_of(db), set(
        db.sql("SELECT item, label, level, level_name FROM gmine.items").fetchall()
    )


def test_paths_give_what_level_columns_give():
    levels = {f"c_{i + 1}": [[*steps, None, None, None][i] for steps in STEPS] for i in (2, 1, 0)}
    expected = stored({"sku": SKUS} | levels, item="sku", levels=list(levels))
    assert ("k1", "[Pets > Birds > Seed]") in expected[0]
    for between, separator in (
        (" > ", ">"),
        (">", ">"),
        ("\u00a0> > ", ">"),
        ("/", "/"),
        ("->", "->"),
    ):
        for edge in "", between:
            paths = [edge + between.join(steps) + edge for steps in STEPS]
            assert stored({"sku": SKUS, "c": paths}, path="c", path_separator=separator) == expected
    lists = gmine_sql.connect().sql(f"SELECT unnest({SKUS}) AS sku, unnest({STEPS}) AS c")
    assert stored(lists, item="sku", path="c") == expected


def test_a_label_may_hold_the_usual_separator():
    by_levels = stored({"sku": [1], "a": ["Toys"], "b": ["> 5"]}, item="sku", levels=["b", "a"])
    assert stored({"sku": [1], "c": ["Toys/> 5"]}, path="c", path_separator="/")[0] == by_levels[0]


@pytest.mark.parametrize(
    ("between", "options", "message"),
    [
        (" > ", {}, "item='sku' and path='category'. "),
        ("/", {"item": "sku", "levels": "category"}, "path='category', with path_separator='/'"),
        ("/", {"path": "category"}, "path_separator='/'"),
        (" -> ", {"path": "category"}, "path_separator='->'"),
        (">", {"path": "aisle"}, "path: .* no column"),
        (">", {"path": "category", "levels": "sku"}, "item= and path="),
        (">", {"path": "category", "path_separator": ""}, "path_separator must"),
        (">", {"path_separator": "/"}, "steps of path="),
    ],
)
def test_errors_name_the_option(between, options, message):
    with pytest.raises(GmineError, match=message):
        stored({"sku": SKUS, "category": [between.join(steps) for steps in STEPS]}, **options)


def test_a_file_of_ids_and_paths(tmp_path):
    text = "# Version: 1\n" + "".join(f"{i} - {path}\n" for i, path in enumerate(GOOGLE))
    path = written(tmp_path, text, "taxonomy.txt")
    with pytest.raises(InputError, match="path=1"):
        stored(path)
    expected, _ = stored({"id": range(4), "path": GOOGLE}, path="path")
    for dash in " - ", "\u00a0\u2013 ":
        path = written(tmp_path, text.replace(" - ", dash))
        assert stored(path, path=1, header=False)[0] == expected
    with pytest.raises(InputError, match="'Toys' does not"):
        stored(written(tmp_path, text + "Toys\n"), path=1, header=False)


def test_a_file_of_bare_paths_has_only_categories(tmp_path):
    path = written(tmp_path, "\n".join(["# Version: 1", *GOOGLE]), "taxonomy.txt")
    db = gmine_sql.connect()
    summary = db.load_taxonomy(path, path=1, header=False)
    assert (summary.items, summary.roots, summary.duplicates) == (5, 2, 0)
    db.load_taxonomy({"sku": ["k1"], "path": ["Pets>Birds"]}, path="path", if_exists="append")
    db.load_transactions([["k1"], ["[Pets]"]])
    assert (db.count("Pets"), db.count("Birds")) == (2, 1)
    with pytest.raises(InputError, match="only categories"):
        db.load_transactions([["k1"]], if_exists="replace")
        db.load_taxonomy(path, path=1, header=False, if_exists="replace")


@pytest.mark.parametrize("counting", ["memory", "sql"])
@pytest.mark.parametrize("seed", range(3))
def test_a_second_hierarchy_against_the_oracle(seed, counting):
    rng = random.Random(seed)
    departments, brands = ["Other", "Other", "Food", "Food", None], ["Other", "Acme", "Other"]
    brands += rng.sample(["Acme", None], 2)
    products = {"sku": SKUS, "department": departments, "brand": brands}
    baskets = [rng.sample(SKUS, rng.randint(1, 3)) for _ in range(12)]
    db = gmine_sql.connect()
    db.load_transactions(baskets)
    db.load_taxonomy(products | {"name": [*"abcde"]}, item="sku", levels="department", label="name")
    for _ in range(2):
        db.load_taxonomy(products, item="sku", levels="brand", if_exists="append")

    names = {"Other": "[brand: Other]", "Acme": "[Acme]"}
    edges = [(sku, f"[{each}]") for sku, each in zip(SKUS, departments) if each]
    edges += [(sku, names[each]) for sku, each in zip(SKUS, brands) if each]
    assert edges_of(db) == set(edges)
    levels = dict(db.sql("SELECT item, level_name FROM gmine.items").fetchall())
    assert [levels[x] for x in ("k1", "[Other]", "[brand: Other]")] == [
        "sku",
        "department",
        "brand",
    ]
    assert db.count("a") == db.count("k1")
    oracle = Oracle(baskets, edges, 2, 0.6)
    run = db.mine(min_count=2, min_confidence=0.6, counting=counting)
    assert (itemsets_of(run), rules_of(run)) == (oracle.maximal, oracle.essential)
    by_brand = db.mine(min_count=1, levels="brand", itemsets="frequent")
    assert set().union(*itemsets_of(by_brand)) == set(names.values())


def test_later_products_join_the_right_hierarchy():
    db = gmine_sql.connect()
    db.load_taxonomy({"sku": ["a"], "department": ["Other"]}, levels="department")
    for sku, level, name in ("a", "brand", "Acme"), ("b", "brand", "Other"), ("c", "dept", "Other"):
        db.load_taxonomy({"sku": [sku], level: [name]}, levels=level, if_exists="append")
    assert edges_of(db) == {
        ("a", "[Other]"),
        ("a", "[Acme]"),
        ("b", "[brand: Other]"),
        ("c", "[Other]"),
    }
