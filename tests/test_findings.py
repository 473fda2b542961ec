"""`top_rules` and the summary."""

import pytest

import gmine_sql
from tests.helpers import FIXTURES, load_shared, loaded, needs_shared
from tests.oracle import Oracle, random_case

PLANTED = [
    {"Beer", "Crisps"},
    {"Pasta", "Sauces"},
    {"red wine", "brie"},
    {"Cereal", "Milk"},
    {"ground coffee", "Pastries"},
    {"Soft drinks", "Ice cream"},
    {"Soft drinks", "Biscuits"},
]


@pytest.fixture(scope="module")
def shop():
    with gmine_sql.connect() as db:
        db.load_transactions(FIXTURES / "shop" / "sales.csv")
        db.load_taxonomy(FIXTURES / "shop" / "taxonomy.csv")
        yield db


def gists(relation):
    return [{*left, focus} for left, focus in relation.select("antecedent, focus").fetchall()]


@pytest.mark.parametrize("rules", ["essential", "strong"])
def test_the_planted_links_come_first_and_each_once(shop, rules):
    run = shop.mine(min_support=0.05, min_confidence=0.6, rules=rules)
    found = gists(run.top_rules(20))
    assert sorted(map(sorted, found[:7])) == sorted(map(sorted, PLANTED))
    assert not any(link <= gist for link in PLANTED for gist in found[7:])


def test_fewer_top_rules_are_the_first_of_more(shop):
    run = shop.mine(min_support=0.03, min_confidence=0.5)
    assert run.top_rules(3).columns == run.rules.columns
    assert run.top_rules(3).fetchall() == run.top_rules(8).fetchall()[:3]


def test_a_rule_is_credited_for_its_best_consequent():
    baskets = [["lager", "chips"]] * 30 + [["milk"]] * 60 + [["chips"]] * 25
    run = loaded(baskets, [("lager", "beer")]).mine(min_count=10, min_confidence=0.9)
    top = run.top_rules(1).select("antecedent, consequent, focus, adjusted_lift, focus_lift")
    assert top.fetchall() == [(["beer"], ["chips", "lager"], "chips", 1, pytest.approx(115 / 55))]


def test_what_only_the_taxonomy_says_is_no_finding():
    baskets = [["lager"]] * 9 + [["stout"]] + [["milk"]] * 10
    db = loaded(baskets, [("lager", "beer"), ("stout", "beer")])
    run = db.mine(min_count=5, min_confidence=0.8)
    assert run.info["rule_count"] == 1
    assert run.top_rules().fetchall() == []
    assert "No rule says more than the taxonomy" in str(run)


@pytest.mark.parametrize("seed", range(12))
def test_no_top_rule_is_explained_by_a_simpler_one(seed):
    baskets, edges = random_case(seed)
    run = loaded(baskets, edges).mine(min_count=2, min_confidence=0.5, rules="strong")
    oracle = Oracle(baskets, edges, 2, 0.5)
    top = run.top_rules(50).select("antecedent, consequent").fetchall()
    assert all(oracle.improvement(frozenset(a), frozenset(c)) > 0 for a, c in top)
    assert len({frozenset(gist) for gist in gists(run.top_rules(50))}) == len(top)


def test_the_summary_gives_the_threshold_as_a_count_and_rules_in_words(shop):
    run = shop.mine(min_support=0.05, min_confidence=0.6, run_name="spring")
    text = str(run)
    assert "(spring): 500 baskets, support 0.05 (at least 25 baskets), confidence 0.6" in text
    assert "39 maximal itemsets and 38 essential rules" in text
    assert "red wine → brie\n     37 of 51 baskets (73%), 8.8 times the usual rate of brie" in text
    assert "times the usual rate of Pasta within Pantry" in text


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"min_support": 0.05}, "Best itemsets"),
        ({"min_support": 0.99}, "Nothing is frequent"),
        ({"min_support": 0.3, "min_confidence": 1}, "No rule is strong enough"),
    ],
)
def test_a_summary_with_no_rules_says_why(shop, options, expected):
    assert expected in str(shop.mine(**options))


def test_names_stay_text_in_a_terminal_and_a_notebook():
    baskets = [["a\x1b[2J\nb", "<img src=x>"]] * 5 + [["c"]] * 5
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


@needs_shared
def test_the_meat_departments_do_not_fill_the_top_twenty():
    db = load_shared(gmine_sql.connect(), "completejourney")
    top = db.mine(min_support=0.01, min_confidence=0.8).top_rules(20)
    foci = [focus for (focus,) in top.select("focus").fetchall()]
    assert len(foci) == 20
    assert sum(focus.startswith("D:MEAT") for focus in foci) <= 8
    assert len(set(foci)) >= 7
