"""`score` against counts taken from the definitions."""

import datetime
import random

import pandas as pd
import polars as pl
import pytest

import gmine_sql
from gmine_sql.count.plan import Plan
from gmine_sql.errors import OptionError

EDGES = [("tea", "drinks"), ("kefir", "drinks"), ("kefir", "dairy"), ("brie", "dairy")]
EDGES += [("unsold", "dairy")]
RULES = [
    (["tea"], ["jam"]),
    (["drinks", "jam"], ["dairy"]),
    (["kefir"], ["dairy", "drinks"]),
    (["tea", "drinks"], ["tea"]),
    (["unsold"], ["tea"]),
    (["tea"], ["unsold"]),
    ([], ["brie"]),
]
DAYS = [datetime.date(2024, 1, 5), datetime.date(2024, 2, 5), None]
PLANS = [Plan(counting="sql"), Plan(counting="memory"), Plan(counting="memory", memory_budget=4096)]


def sales():
    draw = random.Random(1)
    names = ["tea", "kefir", "brie", "jam"]
    return [(draw.choice(DAYS), draw.sample(names, draw.randint(1, 3))) for _ in range(1500)]


def load(db):
    rows = [(no, day, item) for no, (day, items) in enumerate(sales()) for item in items]
    frame = pl.DataFrame(rows, ["no", "day", "item"], orient="row")
    db.load_transactions(frame, basket="no", item="item", keep=["day"])
    db.load_taxonomy(EDGES)
    return db


@pytest.fixture
def db():
    with gmine_sql.connect() as db:
        yield load(db)


def holding(baskets, names):
    held = ({*items, *(up for item, up in EDGES if item in items)} for items in baskets)
    return sum(each >= set(names) for each in held)


def expected_row(left, right, segment, baskets):
    count, a, c = (holding(baskets, names) for names in (left + right, left, right))
    strata = [[each for each in baskets if len(each) == size] for size in (1, 2, 3)]
    chance = sum(holding(each, left) * holding(each, right) / len(each) for each in strata)
    ratios = [(count, a), (count * len(baskets), a * c), (count, chance)]
    figures = [pytest.approx(top / bottom) if bottom else None for top, bottom in ratios]
    return left, right, segment, len(baskets), count, a, c, *figures


@pytest.mark.parametrize("plan", PLANS)
def test_every_rule_has_exact_figures_in_every_segment(db, plan, monkeypatch):
    monkeypatch.setattr("gmine_sql.findings.scores.CELLS_AT_A_TIME", 30)
    db._plan = plan
    by_day = {day: [items for each, items in sales() if each == day] for day in DAYS}
    expected = [expected_row(*rule, *segment) for rule in RULES for segment in by_day.items()]
    assert db.score(RULES, by="day").fetchall() == expected
    february = [expected_row(*rule, None, by_day[DAYS[1]]) for rule in RULES]
    assert db.score(RULES, where="month(day) = 2").fetchall() == february


def test_rules_come_in_many_forms(db, tmp_path):
    run = db.mine(min_support=0.05, min_confidence=0.5)
    stored = run.rules.select("antecedent, consequent, count, antecedent_count").fetchall()
    run.rules.write_parquet(str(tmp_path / "rules.parquet"))
    frames = run.rules.df(), run.rules.pl(), run.rules.pl().lazy(), run.rules.pl().to_dicts()
    assert stored
    for rules in run.rules, *frames, tmp_path / "rules.parquet", run.export(tmp_path / "rules.csv"):
        scored = db.score(rules).select("antecedent, consequent, count, antecedent_count")
        assert sorted(scored.fetchall()) == sorted(stored)
    assert len(db.score(run.findings)) == len(run.findings)
    single = pd.DataFrame({"antecedent": ["tea"], "consequent": ["jam"]})
    assert db.score(single).fetchall() == db.score([("tea", "jam")]).fetchall()


def test_no_rules_give_no_rows(db):
    assert db.score([], by="day").fetchall() == []


def test_a_read_only_file_is_scored(tmp_path):
    load(gmine_sql.connect(tmp_path / "shop.duckdb")).close()
    with gmine_sql.connect(tmp_path / "shop.duckdb", read_only=True) as db:
        scores = db.score(RULES[:1], by="month(day)")
        assert scores.select("segment").fetchall() == [(1,), (2,), (None,)]


@pytest.mark.parametrize(
    ("rules", "by", "message"),
    [
        ([("tee", "jam")], None, "no item or category 'tee'"),
        (("tea", "jam"), None, "list of such pairs"),
        ([("tea", [])], None, "rule 1 lacks a side"),
        (pd.DataFrame({"antecedent": ["tea"]}), None, "got the columns"),
        (RULES, "store", "by='store' cannot be evaluated"),
        (RULES, ["day"], "by must be text"),
    ],
)
def test_bad_input_is_named(db, rules, by, message):
    with pytest.raises(OptionError, match=message):
        db.score(rules, by=by)
