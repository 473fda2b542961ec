"""The measures that the `rules` view works out in SQL."""

import math
import random
import statistics
from itertools import combinations

import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules

from tests.helpers import ROOT, loaded

ITEMS = list("abcdef")


def flat_run(seed):
    """101 baskets, so that no pattern sits exactly on a threshold."""
    rng = random.Random(seed)
    baskets = [[x for x in ITEMS[:-1] if rng.random() < 0.5] for _ in range(101)]
    baskets = [[*basket, "f"] if {"a", "b"} & set(basket) else basket for basket in baskets]
    run = loaded(baskets).mine(min_support=0.1, min_confidence=0.3001, rules="strong")
    return baskets, run


def by_sides(frame):
    return {
        (row.pop("antecedents"), row.pop("consequents")): row for row in frame.to_dict("records")
    }


@pytest.mark.parametrize("seed", range(3))
def test_measures_equal_mlxtends_on_flat_data(seed):
    baskets, run = flat_run(seed)
    one_hot = pd.DataFrame([{x: x in basket for x in ITEMS} for basket in baskets])
    frequent = apriori(one_hot, min_support=0.1, use_colnames=True)
    theirs = by_sides(association_rules(frequent, len(baskets), min_threshold=0.3001))
    ours = by_sides(run.to_mlxtend())
    assert ours.keys() == theirs.keys()
    assert any(row["conviction"] == math.inf for row in ours.values())
    for sides, row in theirs.items():
        assert ours[sides] == pytest.approx(row, abs=1e-9)
    assert run.rules.filter("abs(lift - adjusted_lift) > 1e-12").fetchall() == []


def test_chi_square_is_that_of_the_two_by_two_table():
    baskets, run = flat_run(0)
    rows = run.rules.select("antecedent, consequent, chi_square, p_value").fetchall()
    assert rows
    for antecedent, consequent, chi_square, p_value in rows:
        cells = [(set(antecedent) <= set(each), set(consequent) <= set(each)) for each in baskets]
        expected = {
            (a, c): sum(x == a for x, _ in cells) * sum(y == c for _, y in cells) / len(cells)
            for a in (False, True)
            for c in (False, True)
        }
        statistic = sum((cells.count(cell) - e) ** 2 / e for cell, e in expected.items())
        assert chi_square == pytest.approx(statistic)
        assert p_value == pytest.approx(math.erfc(math.sqrt(statistic / 2)), rel=1e-8, abs=0)


def test_p_value_holds_far_into_the_tail():
    db = loaded([["a"]])
    for x in [0, 1e-9, 0.01, 1, 3.841, 10, 100, 500, 1300, 1e6]:
        [(found,)] = db.sql(f"SELECT gmine.chi_square_p({x}::DOUBLE)").fetchall()
        assert found == pytest.approx(math.erfc(math.sqrt(x / 2)), rel=1e-8, abs=0)


def test_an_item_in_every_basket_gives_neutral_measures_and_no_nan():
    run = loaded([["a", "b"], ["b"]]).mine(min_count=1, min_confidence=1)
    measures = (
        "lift, leverage, certainty, zhangs_metric, chi_square, p_value, improvement, interest"
    )
    assert run.rules.select(measures).fetchall() == [pytest.approx((1, 0, 0, 0, 0, 1, 0, None))]


def test_improvement_looks_all_the_way_up_a_deep_taxonomy():
    rng, depth = random.Random(0), 70
    edges = [(f"a{level + 1}", f"a{level}") for level in range(depth)]
    baskets = [(rng.randint(0, depth), rng.random() < 0.6) for _ in range(300)]
    baskets += [(depth, True)] * 10
    db = loaded([[f"a{level}", *["b"] * has_b] for level, has_b in baskets], edges)
    run = db.mine(min_count=5, min_confidence=0.1, rules="strong", consequent="b")
    confidence = [
        statistics.mean(has_b for level, has_b in baskets if level >= least)
        for least in range(depth + 1)
    ]
    found = dict(run.rules.select("antecedent[1], improvement").fetchall())
    expected = {f"a{n}": confidence[n] - max(confidence[: n or 1]) for n in range(depth + 1)}
    assert found == pytest.approx(expected)


def test_improvement_of_a_lone_rule_looks_at_every_simpler_antecedent():
    rng, names = random.Random(0), list("abcdefgh")
    baskets = [{x for x in [*names, "z"] if rng.random() < 0.8} for _ in range(200)]
    run = loaded(baskets).mine(min_count=5, min_confidence=0.1, antecedent=names)

    def confidence(items):
        return statistics.mean("z" in basket for basket in baskets if basket.issuperset(items))

    best = max(confidence(some) for size in range(8) for some in combinations(names, size))
    assert run.rules.select("improvement").fetchall() == [
        pytest.approx((confidence(names) - best,))
    ]


def test_improvement_is_unknown_beyond_a_million_simpler_antecedents(tmp_path):
    names = [f"item {i}" for i in range(30)]
    db = loaded([[*names, "z"]] * 5 + [["z"], names[:3]])
    run = db.mine(min_count=5, min_confidence=0.9, antecedent=names)
    assert run.rules.select("consequent, improvement").fetchall() == [(["z"], None)]
    assert "1 essential rule" in str(run.summary())
    assert run.report(tmp_path / "report.html").exists()


def test_interest_is_one_where_the_parent_explains_the_rule():
    baskets = [[milk, *more] for milk in ("skim", "whole") for more in (["bread"], ["bread"], [])]
    db = loaded([*baskets, ["tea"]], [("skim", "milk"), ("whole", "milk")])
    rules = db.mine(min_count=2, min_confidence=0.5, rules="strong").rules
    skim = rules.filter("antecedent = ['skim'] AND consequent = ['bread']")
    assert skim.select("interest, improvement").fetchall() == [pytest.approx((1, 0))]


def test_every_measure_is_documented():
    page = (ROOT / "docs" / "measures.md").read_text(encoding="utf-8")
    columns = flat_run(0)[1].rules.columns[4:]
    assert [name for name in columns if f"`{name}`" not in page] == []
