"""The papers' own examples, inputs that broke other miners, and the sizes of §4."""

import json
import math
import random
import re

import pytest

import gmine_sql
from gmine_sql.model.thresholds import least_count
from gmine_sql.search.walk import level_weights
from tests.helpers import FIXTURES, ROOT, itemsets_of, loaded, rules_of
from tests.oracle import Oracle, random_case

REPORTED = list(map(json.loads, (ROOT / "tests" / "reported.jsonl").read_text().splitlines()))
COUNTERS = ["auto", "sql", "memory"]


@pytest.fixture
def fig1():
    db = gmine_sql.connect()
    db.load_transactions(FIXTURES / "fig1" / "baskets.csv")
    db.load_taxonomy(FIXTURES / "fig1" / "taxonomy.csv")
    return db


@pytest.mark.parametrize("counting", COUNTERS)
@pytest.mark.parametrize("algorithm", ["classification", "lattice"])
def test_fig_1(fig1, algorithm, counting):
    run = fig1.mine(min_support=1 / 3, min_confidence=1, algorithm=algorithm, counting=counting)
    assert itemsets_of(run) == {frozenset("AC"): 3, frozenset("Z"): 2}
    assert rules_of(run) == {(frozenset("X"), frozenset("AC")): (3, 3)}
    assert len(list(run.expand_rules())) == 5
    assert run.implies("A", "C") and not run.implies("C", "A")
    assert run.is_frequent(["X", "C"]) and not run.is_frequent("B")


@pytest.mark.parametrize("counting", COUNTERS)
@pytest.mark.parametrize("case", REPORTED, ids=lambda case: case["kind"])
def test_reported_cases(case, counting):
    thresholds = {name: case[name] for name in ("min_support", "min_confidence")}
    run = loaded(case["baskets"], case["taxonomy"]).mine(counting=counting, **thresholds)
    assert itemsets_of(run) == {frozenset(items): count for items, count in case["maximal"]}
    assert rules_of(run) == {
        (frozenset(a), frozenset(c)): tuple(n) for a, c, *n in case["essential"]
    }


def test_thresholds_hold_in_double_arithmetic():
    for total in range(1, 120):
        for share in [*(n / total for n in range(1, total + 1)), 0.28, 0.07, 5e-324]:
            assert least_count(share, total) == min(
                n for n in range(total + 1) if n / total >= share
            )


@pytest.mark.parametrize("counting", COUNTERS)
def test_a_long_repeated_basket_takes_few_nodes(counting):
    long = [f"item {i}" for i in range(30)]
    db = loaded([long] * 5 + [[item] for item in long])
    run = db.mine(min_count=5, min_confidence=0.8, counting=counting)
    assert itemsets_of(run) == {frozenset(long): 5}
    assert set(rules_of(run)) == {(frozenset([x]), frozenset(long) - {x}) for x in long}
    assert db.sql("SELECT sum(nodes) < 20000 FROM gmine.batches").fetchall() == [(True,)]


def test_looking_ahead_takes_the_frequent_end_of_a_tail():
    run = loaded([["rare"]] * 2 + [["x", "y", "z"]] * 6 + [["x"], ["y"], ["z"]]).mine(min_count=2)
    assert itemsets_of(run) == {frozenset(["rare"]): 2, frozenset("xyz"): 6}
    assert (run.info["look_aheads"], run.info["false_positives"]) == (1, 0)


def test_looking_ahead_finds_a_long_basket_among_noise():
    rng, long = random.Random(0), [f"item {i}" for i in range(30)]
    noise = [rng.sample(long, 15) for _ in range(200)]
    run = loaded([long] * 5 + noise).mine(min_count=5)
    assert itemsets_of(run) == {frozenset(long): 5}
    assert run.info["look_aheads"] == 1


def test_max_length_takes_the_compact_form_among_short_patterns():
    run = loaded([["a", "b", "c"]] * 5).mine(min_support=1, max_length=2)
    assert set(itemsets_of(run)) == set(map(frozenset, ["ab", "ac", "bc"]))


def test_every_pruning_is_recorded(tmp_path):
    files, db = gmine_sql.generate(tmp_path, baskets=2000), gmine_sql.connect()
    db.load_transactions(files.baskets)
    db.load_taxonomy(files.taxonomy)
    info = db.mine(min_support=0.01, min_confidence=0.6).info
    for pruning in ("look_aheads", "infrequent_items", "absorbed_items", "covered_subtrees"):
        assert info[pruning] > 0
    for pruning in ("weak_consequents", "rule_shortcuts", "implied_branches"):
        assert info[pruning] > 0
    info = db.mine(min_support=0.01, itemsets="frequent", algorithm="prutax").info
    assert min(info[f"prutax_{each}"] for each in ("subsets", "redundant", "parents")) > 0


@pytest.mark.parametrize(
    ("sigma", "weights"),
    [(-1, [0, 0, 0, 1]), (-0.8, [0.008, 0.04, 0.2, 1]), (0, [1, 1, 1, 1]), (1, [1, 0, 0, 0])],
)
def test_phdb_level_probabilities(sigma, weights):
    assert level_weights(4, sigma) == pytest.approx([each / sum(weights) for each in weights])


@pytest.mark.parametrize("algorithm", ["lattice", "basic", "cumulate"])
def test_baselines_refuse_what_is_beyond_them(algorithm):
    db = loaded([list(range(3000))] * 2)
    form = "maximal" if algorithm == "lattice" else "frequent"
    with pytest.raises(gmine_sql.LimitError, match="baseline"):
        db.mine(min_count=2, algorithm=algorithm, itemsets=form)
    assert db.runs.fetchall() == []


@pytest.mark.parametrize("seed", [seed for seed in range(24) if seed % 4 < 2])
def test_counting_the_patterns_of_a_forest(seed):
    oracle = Oracle(*random_case(seed, 7), min_count=1)
    edges = oracle.edges + [(item, None) for item in oracle.items]
    assert gmine_sql.count_itemsets(edges) == len(oracle.itemsets)
    assert gmine_sql.count_rules(edges) == len(oracle.rules)


@pytest.mark.parametrize(("fanout", "depth"), [(2, 2), (2, 3), (2, 6), (3, 3), (5, 2)])
def test_the_closed_forms_bound_the_exact_numbers(fanout, depth):
    nodes = (fanout ** (depth + 1) - 1) // (fanout - 1)
    edges = [(node, (node - 1) // fanout) for node in range(1, nodes)]
    lower, upper = gmine_sql.itemset_bounds(fanout, depth)
    assert lower <= math.log2(gmine_sql.count_itemsets(edges) + 1) <= upper
    lower, upper = gmine_sql.rule_bounds(fanout, depth)
    assert lower <= math.log2(gmine_sql.count_rules(edges)) <= upper
    assert (fanout, depth) != (2, 3) or gmine_sql.count_itemsets(edges) + 1 == 677


def test_only_a_forest_can_be_counted():
    with pytest.raises(gmine_sql.GmineError, match="two parents"):
        gmine_sql.count_itemsets([("kefir", "dairy"), ("kefir", "drink")])
    with pytest.raises(gmine_sql.GmineError, match="cycle"):
        gmine_sql.count_itemsets([("a", "b"), ("b", "a")])


def test_the_example_queries_of_the_tables_page(fig1):
    fig1.mine(min_support=1 / 3, min_confidence=1)
    blocks = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "tables.md").read_text(), re.DOTALL)
    queries = [query for block in blocks for query in block.split(";") if query.strip()]
    assert len(queries) == 7
    empty = [query for query in queries if not fig1.sql(query).fetchall()]
    assert all("gmine.findings" in query for query in empty)  # So few baskets give no findings.
