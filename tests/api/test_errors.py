"""A user's mistake gets one clear error, and changes nothing."""

import io

import pytest

import gmine_sql
from gmine_sql import DatabaseError, InputError, OptionError
from tests.helpers import FIXTURES, loaded
from tests.loading import SHOP, contents

SALES = FIXTURES / "fig1" / "baskets.csv"
RING = [(i, (i + 1) % 150) for i in range(150)]


def refused(call, error, message):
    db = loaded(SHOP, [("tea", "drink")])
    before = contents(db)
    with pytest.raises(error, match=message):
        call(db)
    assert contents(db) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one of"),
        ({"min_support": 0.1, "min_count": 1}, "exactly one of"),
        ({"min_support": 0}, "above 0"),
        ({"min_support": 5}, "For 5%, pass 0.05"),
        ({"min_support": float("nan")}, "above 0"),
        ({"min_count": 1.5}, "whole number"),
        ({"min_count": 1, "min_confidence": "high"}, "min_confidence"),
        ({"min_count": 1, "exclude": "Tea"}, "Did you mean 'tea'"),
        ({"min_count": 1, "where": "store = 1"}, "keep="),
    ],
)
def test_mine(options, message):
    refused(lambda db: db.mine(**options), OptionError, message)


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        (SHOP, {"if_exists": "fail"}, DatabaseError, 'if_exists="append" or if_exists="upsert"'),
        (SHOP, {"if_exists": "merge"}, OptionError, "if_exists must be"),
        (SHOP, {"item": "sku"}, OptionError, "no columns"),
        (SHOP, {"format": "spmf"}, OptionError, "format="),
        (SALES, {"item": "sku"}, InputError, r"no column 'sku'. It has \['basket', 'item'\]"),
        (SALES, {"basket": "item", "item": "item"}, OptionError, "both basket and item"),
        (SALES, {"items": "item"}, InputError, "item_separator="),
        (SALES, {"item_separator": ";"}, OptionError, "items="),
        (SALES, {"format": "xml"}, OptionError, "format must be"),
        (SALES, {"encoding": "klingon"}, OptionError, "encoding"),
        (SALES, {"delimiter": "::"}, OptionError, "one character"),
        (SALES, {"load_name": "monday"}, OptionError, "has keys"),
        (SALES, {}, InputError, r"matches no item.*'A'.*'drink'"),
        ("nowhere.csv", {}, InputError, "no file nowhere.csv"),
        (["milk", "tea"], {}, InputError, "a list for each basket"),
        ([], {}, InputError, "empty"),
        (42, {}, InputError, "Cannot read this int"),
        (io.StringIO("a,b"), {}, InputError, "Pass its path"),
        ([{"basket": None, "item": "tea"}], {}, InputError, "no row with a basket key"),
    ],
)
def test_load_transactions(source, options, error, message):
    options = {"if_exists": "replace"} | options
    refused(lambda db: db.load_transactions(source, **options), error, message)


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ([("tea", "x")], {"if_exists": "fail"}, DatabaseError, "already loaded"),
        ([("tea", "x"), ("x", "y"), ("y", "x")], {}, InputError, "cycle: 'y' → 'x' → 'y'"),
        ([("tea", "tea")], {}, InputError, "cycle: 'tea' → 'tea'"),
        (RING, {}, InputError, "cycle"),
        ([("drink", "tea")], {"if_exists": "append"}, InputError, "cycle"),
        ([("soap", "care")], {}, InputError, "matches no item"),
        ([("tea", "x", "y")], {}, InputError, r"not a \(child, parent\) pair"),
        (SALES, {"child": "item", "parent": "up"}, InputError, "no column 'up'"),
        (SALES, {"child": "item", "levels": ["basket"]}, OptionError, "child= and parent="),
    ],
)
def test_load_taxonomy(source, options, error, message):
    options = {"if_exists": "replace"} | options
    refused(lambda db: db.load_taxonomy(source, **options), error, message)


def test_mining_before_loading():
    with pytest.raises(DatabaseError, match="load_transactions"):
        gmine_sql.connect().mine(min_count=1)


def test_nothing_frequent_is_no_error():
    run = loaded(SHOP).mine(min_support=1, min_confidence=0.5)
    assert run.itemsets.fetchall() == run.rules.fetchall() == []
