"""Independently computed answers on real data sets."""

import json

import pytest

import gmine_sql
from tests.helpers import SHARED, load_shared, needs_shared

pytestmark = needs_shared

EXPECTED = SHARED / "expected.jsonl"
LINES = list(map(json.loads, EXPECTED.read_text().splitlines())) if EXPECTED.exists() else []
SMALL = [line for line in LINES if line["frequent"]["rows"] < 15_000]


def name(line):
    return f"{line['data']}-{line['min_support']}"


def check(db, line, itemsets, rules=None, **options):
    if rules in line:
        options |= {"rules": rules, "min_confidence": line["min_confidence"]}
    run = db.mine(min_support=line["min_support"], itemsets=itemsets, **options)
    assert (run.info["baskets"], run.info["min_count"]) == (line["baskets"], line["min_count"])
    totals = run.itemsets.aggregate("count(*), sum(count)").fetchall()
    assert totals == [tuple(line[itemsets].values())]
    if rules in line:
        totals = run.rules.aggregate("count(*), sum(count), sum(antecedent_count)").fetchall()
        assert totals == [tuple(line[rules].values())]


@pytest.mark.parametrize("line", LINES, ids=name)
def test_default_settings(line):
    db = load_shared(gmine_sql.connect(), line["data"])
    check(db, line, "maximal", "essential")
    check(db, line, "closed", "strong")
    check(db, line, "frequent")
    check(db, line, "frequent", algorithm="prutax")


@pytest.mark.parametrize("line", SMALL, ids=name)
def test_sql_alone(line):
    db = load_shared(gmine_sql.connect(), line["data"])
    check(db, line, "maximal", "essential", counting="sql")
    assert db.sql("SELECT DISTINCT counted_in FROM gmine.batches").fetchall() == [("sql",)]


def test_baselines_and_a_small_budget():
    (line,) = (each for each in LINES if name(each) == "groceries-0.01")
    db = load_shared(gmine_sql.connect(), "groceries")
    check(db, line, "frequent", algorithm="cumulate")
    check(db, line, "frequent", algorithm="basic")
    check(db, line, "maximal", "essential", counting="memory", memory_budget="100kB")


def test_expansion_gives_every_frequent_set_and_strong_rule():
    (line,) = (each for each in LINES if name(each) == "groceries-0.01")
    run = load_shared(gmine_sql.connect(), "groceries").mine(min_support=0.01, min_confidence=0.6)
    assert len(set(run.expand_itemsets())) == line["frequent"]["rows"]
    assert len(set(run.expand_rules())) == line["strong"]["rows"]


@pytest.mark.parametrize(
    ("support", "confidence", "rules"), [(0.001, 0.5, 5668), (0.005, 0.5, 120), (0.006, 0.25, 463)]
)
def test_published_groceries_rule_counts(support, confidence, rules):
    db = gmine_sql.connect()
    db.load_transactions(SHARED / "groceries" / "baskets.parquet")
    run = db.mine(min_support=support, min_confidence=confidence, rules="strong", max_consequent=1)
    assert run.info["rule_count"] == rules
