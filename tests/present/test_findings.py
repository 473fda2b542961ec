"""How a run shows its findings: `findings`, `top_rules` and the summary."""

import csv
import random
import re

import pytest

import gmine_sql
from tests.helpers import loaded

PLANTED = [
    {"Beer", "Crisps"},
    {"Pasta", "Sauces"},
    {"red wine", "brie"},
    {"Cereal", "Milk"},
    {"ground coffee", "Pastries"},
    {"Soft drinks", "Ice cream"},
    {"Soft drinks", "Biscuits"},
]


SENTENCE = re.compile(
    r"(\d+) of (\d+) baskets with (.+) also have (.+) \((\d+)%\); "
    r"baskets of like size would give ([\d.]+), so ([\d.]+) times as many"
)


def gists(relation):
    return [{*left, *right} for left, right in relation.select("antecedent, consequent").fetchall()]


@pytest.mark.parametrize("rules", ["essential", "strong"])
def test_the_planted_links_are_the_findings_each_once(shop, rules):
    run = shop.mine(min_support=0.05, min_confidence=0.6, rules=rules)
    assert sorted(map(sorted, gists(run.findings))) == sorted(map(sorted, PLANTED))
    assert run.findings.select("rank").fetchall() == [(rank,) for rank in range(1, 8)]


def test_top_rules_are_the_first_findings_with_the_columns_of_rules(shop):
    run = shop.mine(min_support=0.03, min_confidence=0.5)
    top = run.top_rules(3)
    assert top.columns[: len(run.rules.columns)] == run.rules.columns
    assert top.select(*run.findings.columns).fetchall() == run.findings.fetchall()[:3]


def test_the_figures_of_a_sentence_agree_with_each_other_and_the_baskets(shop):
    run = shop.mine(min_support=0.05, min_confidence=0.6, run_name="spring")
    text = str(run)
    assert "(spring): 500 baskets, support 0.05 (at least 25 baskets), confidence 0.6" in text
    assert "39 maximal itemsets and 38 essential rules" in text
    sentences = SENTENCE.findall(text)
    assert len(sentences) == len(PLANTED)
    for both, baskets, left, right, percent, expected, lift in sentences:
        assert (int(both), int(baskets)) == (shop.count([left, right]), shop.count(left))
        assert int(percent) == round(100 * int(both) / int(baskets))
        assert float(lift) == pytest.approx(int(both) / float(expected), abs=0.08)
    assert "Findings (the first 2 of 7)" in str(run.summary(2))
    assert "45 of 52 baskets with Milk also have Cereal" in run._repr_html_()


def test_findings_are_exported_in_order(shop, tmp_path):
    path = shop.mine(min_support=0.05, min_confidence=0.6).export(tmp_path / "f.csv", "findings")
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert [row["rank"] for row in rows] == list("1234567")
    with pytest.raises(gmine_sql.OptionError, match="min_confidence"):
        shop.mine(min_support=0.05).export(path, "findings")


def test_what_only_the_taxonomy_says_is_no_finding():
    baskets = [["lager"]] * 9 + [["stout"]] + [["milk"]] * 10
    db = loaded(baskets, [("lager", "beer"), ("stout", "beer")])
    run = db.mine(min_count=5, min_confidence=0.8)
    assert run.info["rule_count"] == 1
    assert run.top_rules().fetchall() == []
    assert "No findings. Each strong rule restates the taxonomy" in str(run)


def test_rules_that_basket_size_explains_are_not_shown():
    draw = random.Random(0)
    baskets = [draw.sample("abcdefghijkl", draw.choice([1, 9])) for _ in range(600)]
    run = loaded(baskets).mine(min_support=0.2, min_confidence=0.6, max_length=2)
    assert run.rules.aggregate("min(lift)").fetchall()[0][0] > 1.2
    assert re.search(r"No findings. Of \d+ strong rules tested, none .* basket size", str(run))
    assert "→" not in str(run)


def test_the_advised_confidence_shows_a_finding(shop):
    text = str(shop.mine(min_support=0.05, min_confidence=0.99))
    advised = re.search(r"7 pairs go together below .* A confidence of ([\d.]+) would", text)[1]
    run = shop.mine(min_support=0.05, min_confidence=float(advised))
    assert {"red wine", "brie"} in gists(run.findings)
    assert "more pairs go together" in str(run)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"min_support": 0.05}, "Most frequent maximal itemsets"),
        ({"min_support": 0.99}, "Nothing is frequent"),
        ({"min_support": 0.3, "min_confidence": 1}, "No rule is strong enough"),
    ],
)
def test_a_summary_with_no_rules_says_why(shop, options, expected):
    assert expected in str(shop.mine(**options))


def test_a_run_from_before_findings_says_how_to_get_them(tmp_path):
    db = loaded([["a", "b"]] * 5)
    db.mine(min_count=1, min_confidence=0.5)
    db.sql("UPDATE gmine.run_rows SET search_for_findings = NULL")
    assert "mine again with the same options" in str(db.run())
    with pytest.raises(gmine_sql.DatabaseError, match="mine again"):
        db.run().export(tmp_path / "findings.csv", "findings")


def test_names_stay_text_in_a_terminal_and_a_notebook():
    baskets = [["a\x1b[2J\nb", "<img src=x>"]] * 30 + [["c", "d"]] * 30
    run = loaded(baskets).mine(min_count=5, min_confidence=1)
    assert "a\\x1b[2J\\nb" in str(run)
    assert "&lt;img src=x&gt;" in run._repr_html_()
    assert "<img" not in run._repr_html_()


def test_a_run_still_prints_once_its_database_is_closed():
    with loaded([["a"]]) as db:
        run = db.mine(min_count=1)
    assert str(run) == repr(run) == "<Run 1: 1 maximal itemset>"
    assert run._repr_html_() is None


def test_n_must_be_positive(shop):
    with pytest.raises(gmine_sql.OptionError, match="n must be"):
        shop.mine(min_support=0.5).top_rules(0)
