"""`algorithm="published"` against the definitions, and what it refuses."""

import json
import random

import pytest

import gmine_sql
from tests.helpers import SHARED, itemsets_of, load_shared, loaded, needs_shared, rules_of
from tests.oracle import Oracle, random_case


@pytest.mark.parametrize("seed", [seed for seed in range(96) if seed % 4 != 2 and seed % 8 != 7])
def test_trees_and_forests_equal_the_oracle(seed):
    (baskets, edges), rng = random_case(seed), random.Random(seed)
    options = {"min_count": rng.randint(1, 4), "min_confidence": rng.choice([0.3, 0.5, 0.8, 1])}
    if seed % 5 == 0:
        options["exclude"] = [baskets[-1][0]]
    elif seed % 5 == 1 and edges:
        options["levels"] = (
            [0, 2] if max(map(Oracle([], edges, 1).level, sum(edges, ()))) > 1 else [1]
        )
    oracle, db = Oracle(baskets, edges, **options), loaded(baskets, edges)
    run = db.mine(
        algorithm="published",
        counting="sql" if seed % 3 == 0 else "memory",
        batch_size=rng.choice([1, 3, 20, None]),
        sigma=rng.choice([-1, -0.8, 0, 0.5, 1]),
        **options,
    )
    assert itemsets_of(run) == oracle.maximal
    assert rules_of(run) == oracle.essential
    checks = "gmine.candidates JOIN gmine.false_positive_checks USING (run_id, candidate_id)"
    for items, witness in db.sql(
        f"SELECT items, witness FROM {checks} WHERE witness IS NOT NULL"
    ).fetchall():
        assert oracle.within(frozenset(items), frozenset(witness)) and items != witness
        assert frozenset(witness) in oracle.frequent


def test_in_sql_each_scan_is_one_query_of_at_most_num_frequencies():
    rng = random.Random(0)
    db = loaded(
        [rng.sample(range(12), 4) for _ in range(40)], [(no, f"c{no % 4}") for no in range(12)]
    )
    run = db.mine(min_count=2, algorithm="published", counting="sql", batch_size=25)
    _survey, _items, *scans = db.sql(
        "SELECT counts, sql FROM gmine.batches ORDER BY batch_id"
    ).fetchall()
    assert len(scans) == run.info["scans"] > 1
    assert sum(counts for counts, _ in scans) == run.info["frequencies"]
    assert all(counts <= 25 and "WHERE" in sql for counts, sql in scans)


def test_a_long_pattern_is_pruned_at_the_root():
    long = [f"item {i}" for i in range(30)]
    run = loaded([long] * 5).mine(min_count=5, min_confidence=0.8, algorithm="published")
    assert itemsets_of(run) == {frozenset(long): 5} and run.info["technique_1"] == 1
    assert set(rules_of(run)) == {(frozenset([x]), frozenset(long) - {x}) for x in long}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "'kefir' has two parents"),
        ({"max_length": 2}, "cannot serve max_length"),
        ({"itemsets": "closed"}, "cannot find"),
        ({"min_confidence": 0.5, "rules": "strong"}, "cannot serve"),
    ],
)
def test_what_it_cannot_serve_is_refused(options, cause):
    db = loaded([["kefir"]], [("kefir", "dairy"), ("kefir", "drink")])
    with pytest.raises(gmine_sql.OptionError, match=cause):
        db.mine(min_count=1, algorithm="published", **options)


def test_a_job_beyond_its_reach_is_refused():
    rng = random.Random(0)
    db = loaded([rng.sample(range(60), 20) for _ in range(600)])
    with pytest.raises(gmine_sql.LimitError, match="plain Python"):
        db.mine(min_count=5, algorithm="published")
    assert db.runs.fetchall() == []


@needs_shared
def test_groceries():
    lines = map(json.loads, (SHARED / "expected.jsonl").read_text().splitlines())
    expected = next(e for e in lines if (e["data"], e["min_support"]) == ("groceries", 0.01))
    run = load_shared(gmine_sql.connect(), "groceries").mine(
        min_support=0.01, algorithm="published"
    )
    found = itemsets_of(run)
    assert {"rows": len(found), "sum_count": sum(found.values())} == expected["maximal"]
