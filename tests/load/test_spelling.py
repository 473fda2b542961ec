"""Names that were meant to match, and all but do."""

import pytest

import gmine_sql
from gmine_sql import InputError
from tests.loading import baskets_of, contents, edges_of, written

NEAR = [
    ("Milk", "milk"),
    ("501.0", "501"),
    ("501", "501.0"),
    ("cre\u0300me", "crème"),
    ("whole\u00a0milk", "whole milk"),
    ("baker’s", "baker's"),
    ("ＴＥＡ", "tea"),
]


def loads(db, sold, listed, taxonomy_first):
    """The load that comes second, with the first one done."""
    steps = [
        lambda **options: db.load_transactions([[sold, "x"], [sold, listed]], **options),
        lambda **options: db.load_taxonomy([(listed, "top"), ("x", "other")], **options),
    ]
    steps[taxonomy_first]()
    return steps[not taxonomy_first]


@pytest.mark.parametrize("taxonomy_first", [False, True])
@pytest.mark.parametrize(("sold", "listed"), NEAR)
def test_a_near_miss_is_an_error_that_loose_matching_settles(sold, listed, taxonomy_first):
    db = gmine_sql.connect()
    load = loads(db, sold, listed, taxonomy_first)
    before = contents(db)
    with pytest.raises(InputError, match='match="loose"') as caught:
        load()
    assert repr(sold) in str(caught.value) and repr(listed) in str(caught.value)
    assert contents(db) == before
    assert load(match="loose").missing_from_taxonomy == 0
    assert baskets_of(db) == [[listed], [listed, "x"]]
    assert db.mine(min_count=2).itemsets.select("items, count").fetchall() == [([listed], 2)]


@pytest.mark.parametrize("taxonomy_first", [False, True])
def test_exact_matching_keeps_them_apart(taxonomy_first):
    db = gmine_sql.connect()
    assert loads(db, "Milk", "milk", taxonomy_first)(match="exact").missing_examples == ["Milk"]
    assert db.count("top") == 1


def test_leading_zeros_are_no_near_miss():
    db = gmine_sql.connect()
    assert loads(db, "007", "7", True)().missing_examples == ["007"]


def test_loose_matching_does_not_choose_between_two_spellings():
    db = gmine_sql.connect()
    db.load_taxonomy([("milk", "a"), ("MILK", "b")])
    with pytest.raises(InputError, match="'MILK' and 'milk'"):
        db.load_transactions([["Milk"]], match="loose")


def test_parents_that_pandas_saved_as_floats(tmp_path):
    db, path = gmine_sql.connect(), written(tmp_path, "child,parent\n1,10.0\n10,20.0\n20,\n")
    with pytest.raises(InputError, match=r"'10\.0' is spelled '10'"):
        db.load_taxonomy(path)
    db.load_taxonomy(path, match="loose")
    assert edges_of(db) == {("1", "10"), ("10", "20")}


def test_appended_ids_that_pandas_saved_as_floats(tmp_path):
    db, path = gmine_sql.connect(), written(tmp_path, "basket,item\n2,501.0\n")
    db.load_transactions({1: [501]})
    with pytest.raises(InputError, match="already loaded"):
        db.load_transactions(path, if_exists="append")
    db.load_transactions(path, if_exists="append", match="loose")
    assert db.count(501) == 2


def test_the_summary_shows_lookalikes_within_one_source(tmp_path):
    db = gmine_sql.connect()
    summary = db.load_transactions(written(tmp_path, "eggs,tea\nEGGS\n"), format="baskets")
    assert summary.lookalikes == [["EGGS", "eggs"]]
    products = {"sku": ["eggs", "EGGS"], "aisle": ["Dairy", "DAIRY"]}
    summary = db.load_taxonomy(products, item="sku", levels="aisle")
    assert "several ways, kept apart (such as '[DAIRY]', '[Dairy]')" in str(summary)
    edges = written(tmp_path, "child,parent\neggs,Dairy\nEGGS,dairy\n")
    assert db.load_taxonomy(edges, if_exists="replace").lookalikes == [["Dairy", "dairy"]]
