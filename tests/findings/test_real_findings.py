"""Findings against plain Python, on made-up baskets whose associations are known."""

import math
from collections import Counter

import numpy as np
import pytest

import gmine_sql
from gmine_sql.count.costs import Sizes
from gmine_sql.count.plan import Plan
from gmine_sql.findings.evidence import Evidence, q_values
from gmine_sql.kernels.group_counts import GroupCounts
from tests.helpers import load_shared, needs_shared

PRODUCTS = [f"p{no}" for no in range(36)]
EDGES = [(product, f"c{no // 3}") for no, product in enumerate(PRODUCTS)]
EDGES += [("p34", "c0"), ("p35", "c0")]  # So c0 and c11 have products in common.
OPTIONS = {"min_count": 40, "min_confidence": 0.3, "max_length": 3}


def unrelated(seed, size=6000):
    """Large baskets hold more of everything, and there is no other association."""
    rng = np.random.default_rng(seed)
    sizes = np.ceil(rng.lognormal(0.9, 0.8, size)).astype(int)
    return [{PRODUCTS[no] for no in rng.integers(36, size=each)} for each in sizes], rng


def plant(baskets, rng, antecedent, consequents, share):
    for basket in baskets:
        if all(basket & set(choices) for choices in antecedent) and rng.random() < share:
            basket.add(str(rng.choice(consequents)))


def under(category):
    return [child for child, parent in EDGES if parent == category]


def database(baskets, customers=None):
    db = gmine_sql.connect()
    rows = [
        {"basket": no, "item": item, "store": no % 3, "who": customers[no] if customers else no}
        for no, basket in enumerate(baskets)
        for item in basket
    ]
    db.load_transactions(rows, keep="store", **({"customer": "who"} if customers else {}))
    db.load_taxonomy(EDGES)
    return db


def findings_of(db, run, columns="antecedent, consequent"):
    query = f"SELECT {columns} FROM gmine.findings WHERE run_id = {run.id} ORDER BY rank"
    return db.sql(query).fetchall()


def effects(db, **options):
    return [set(a + c) for a, c in findings_of(db, db.mine(**OPTIONS | options))]


@pytest.fixture(scope="module")
def planted():
    baskets, rng = unrelated(0)
    plant(baskets, rng, [["p3"]], ["p6"], 0.6)
    plant(baskets, rng, [under("c3")], under("c4"), 0.45)
    plant(baskets, rng, [under("c5"), under("c6")], ["p21"], 0.7)
    return baskets, database(baskets)


def test_shuffled_data_gives_rules_and_no_finding():
    runs = [(db := database(unrelated(seed, 3000)[0]), db.mine(**OPTIONS)) for seed in range(8)]
    assert all(run.info["rule_count"] > 100 for _, run in runs)
    assert [findings_of(db, run) for db, run in runs] == [[]] * 8


def test_planted_patterns_are_found_once_and_on_their_own_level(planted):
    found = effects(planted[1])
    assert sorted(map(sorted, found)) == [["c3", "c4"], ["c5", "c6", "p21"], ["p3", "p6"]]


def test_a_rule_that_a_weaker_and_more_specific_one_explains_is_not_shown(planted):
    db = planted[1]
    assert db.count(["p3", "p6"]) < 0.7 * db.count("p3") < db.count(["p3", "c2"])
    assert not [each for each in effects(db, min_confidence=0.7) if "p3" in each]


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ({"antecedent": "p6"}, [(["p6"], ["p3"])]),
        ({"consequent": "c7"}, [(["c5", "c6"], ["p21"])]),
        ({"containing": "c4", "consequent": "c4"}, [(["c3"], ["c4"])]),
        ({"containing": "p3", "exclude": "c2"}, []),
        ({"levels": 0, "antecedent": "c4", "max_length": 2}, [(["c4"], ["c3"])]),
    ],
    ids=str,
)
def test_findings_keep_to_the_constraints(planted, constraints, expected):
    db = planted[1]
    assert findings_of(db, db.mine(**OPTIONS | constraints)) == expected


@pytest.mark.parametrize(
    ("options", "plan"),
    [
        ({"counting": "sql", "where": "store < 2"}, Plan(sizes=Sizes(most_rows_per_slab=9000))),
        ({"counting": "memory", "adjust_for": "store"}, Plan(sizes=Sizes(most_rows_per_slab=5000))),
        ({"memory_budget": 25_000}, Plan(sql_batches=1, sizes=Sizes(least_streamed_baskets=64))),
        ({"threads": 3, "rules": "strong"}, Plan(sql_batches=0)),
    ],
    ids=["sql", "memory", "streamed", "threads"],
)
def test_figures_equal_plain_python(planted, options, plan, monkeypatch):
    baskets, db = planted
    monkeypatch.setattr(db, "_plan", plan)
    columns = "antecedent, consequent, count, antecedent_count, expected_count, stratified_lift"
    found = findings_of(db, db.mine(**OPTIONS | options), columns)
    strata = {
        no: (int(math.log(len(basket), 1.25)), no % 3 if "adjust_for" in options else 0)
        for no, basket in enumerate(baskets)
        if no % 3 < 2 or "where" not in options
    }

    def by_stratum(names):
        needs = [{name, *under(name)} for name in names]
        return Counter(at for no, at in strata.items() if all(baskets[no] & n for n in needs))

    assert len(found) == 3
    for antecedent, consequent, *figures in found:
        every, left, right = by_stratum([]), by_stratum(antecedent), by_stratum(consequent)
        expected = sum(left[at] * right[at] / every[at] for at in every)
        count = by_stratum(antecedent + consequent).total()
        assert figures == pytest.approx([count, left.total(), expected, count / expected])


def test_adjusting_for_a_store_removes_what_it_explains():
    baskets, rng = unrelated(1)
    for item in ("p3", "p6"):
        plant(baskets[::3], rng, [], [item], 0.6)
    db = database(baskets)
    assert {"p3", "p6"} in effects(db)
    assert effects(db, adjust_for="store") == []
    with pytest.raises(gmine_sql.OptionError, match="no kept column 'shop'"):
        effects(db, adjust_for="shop")


def test_one_household_is_no_finding():
    baskets, rng = unrelated(2)
    plant(baskets, rng, [["p3"]], ["p6"], 0.6)
    customers = [no // 4 for no in range(len(baskets))] + [-1] * 400
    baskets += [{"p9", "p12"}] * 400
    assert {"p9", "p12"} in effects(database(baskets))
    assert effects(database(baskets, customers)) == [{"p3", "p6"}]


def test_a_sure_effect_must_also_matter():
    cells = {(1, 1): 27_000, (1, 0): 23_000, (0, 1): 23_000, (0, 0): 27_000}
    db = gmine_sql.connect()
    db.load_transactions(
        [
            ["tea" if tea else "coffee", "jam" if jam else "honey"]
            for (tea, jam), baskets in cells.items()
            for _ in range(baskets)
        ]
    )
    run = db.mine(min_support=0.1, min_confidence=0.5)
    assert max(run.rules.select("chi_square").fetchall())[0] > 600
    assert findings_of(db, run) == []


def test_the_statistic_equals_that_of_statsmodels():
    tables = pytest.importorskip("statsmodels.stats.contingency_tables")
    cells = np.array([[[12, 30], [25, 400]], [[40, 55], [61, 190]], [[9, 3], [7, 11]]])
    margins = [cells.sum(axis=(1, 2)), cells[:, 0].sum(axis=1), cells[:, :, 0].sum(axis=1)]
    counts, observed = GroupCounts.of_dense(np.array(margins)), cells[:, 0, 0].sum(keepdims=True)
    evidence = Evidence.of(counts, *np.arange(3)[:, None], observed)
    theirs = tables.StratifiedTable(list(cells)).test_null_odds(correction=True)
    assert evidence.chi_square[0] == pytest.approx(theirs.statistic)
    assert 0.9 * theirs.statistic**0.5 < evidence.z[0] < theirs.statistic**0.5


@pytest.mark.parametrize(("left", "right", "both"), [(30, 40, 4), (300, 200, 22), (9, 5000, 9)])
def test_a_small_expected_count_gets_about_its_exact_tail(left, right, both):
    n = 10_000
    ways = sum(math.comb(right, k) * math.comb(n - right, left - k) for k in range(both, left + 1))
    counts = GroupCounts.of_dense(np.array([[n], [left], [right]]))
    evidence = Evidence.of(counts, *np.arange(3)[:, None], np.array([both]))
    assert 0.7 < q_values(evidence.z, 1)[0] / (ways / math.comb(n, left)) < 4


@needs_shared
def test_real_data():
    db = load_shared(gmine_sql.connect(), "foodmart")
    assert findings_of(db, db.mine(min_support=0.004, min_confidence=0.2)) == []
    db = load_shared(gmine_sql.connect(), "groceries")
    found = findings_of(db, db.mine(min_support=0.004, min_confidence=0.25))
    assert found[:2] == [(["liquor"], ["bottled beer"]), (["flour"], ["sugar"])]
