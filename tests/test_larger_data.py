"""Paths that only larger inputs take: threads, packing, tallies, slabs and the table of counts."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import itemsets_of, rules_of

import gmine_sql


def generated(folder, database=":memory:", taxonomy=True, **shape):
    files, db = gmine_sql.generate(folder, **shape), gmine_sql.connect(database)
    db.load_transactions(files.baskets)
    if taxonomy:
        db.load_taxonomy(files.taxonomy)
    return db


def places(db, run):
    query = f"SELECT DISTINCT counted_in FROM gmine.batches WHERE run_id = {run.id}"
    return {place for (place,) in db.sql(query).fetchall()}


def test_threads_change_neither_the_results_nor_their_measures(tmp_path):
    db = generated(tmp_path, baskets=20_000)
    one, four, again = (
        db.mine(min_support=0.004, min_confidence=0.6, threads=n) for n in (1, 4, 4)
    )
    assert itemsets_of(one) == itemsets_of(four)
    columns = "* EXCLUDE (run_id, rule_id)"
    assert len(one.rules) > 10_000
    assert not one.rules.select(columns).except_(four.rules.select(columns)).fetchall()
    assert rules_of(one) == rules_of(four)
    numbered = [
        run.rules.select("rule_id, antecedent, consequent").order("rule_id")
        for run in (four, again)
    ]
    assert numbered[0].fetchall() == numbered[1].fetchall()


def test_threads_bounds_the_workers(tmp_path):
    db, seen = generated(tmp_path, baskets=20_000), []

    def watch(_):
        seen.append(sum(each.name.startswith("gmine") for each in threading.enumerate()))

    db.mine(min_support=0.004, threads=3, counting="memory", progress=watch)
    assert 1 < max(seen) <= 3


@pytest.mark.parametrize(
    ("shape", "support"),
    [({"baskets": 300_000}, 0.03), ({"baskets": 40_000, "items": 3000, "taxonomy": False}, 0.001)],
    ids=["many baskets", "sparse"],
)
def test_the_counters_agree(tmp_path, shape, support):
    db = generated(tmp_path, **shape)
    options = {"min_support": support, "min_confidence": 0.7}
    runs = [db.mine(counting="memory", **options), db.mine(counting="sql", **options)]
    runs.append(db.mine(counting="memory", memory_budget="6MB", **options))
    assert [places(db, run) for run in runs] == [{"memory"}, {"sql"}, {"sql", "memory"}]
    assert itemsets_of(runs[0]) == itemsets_of(runs[1]) == itemsets_of(runs[2])
    assert rules_of(runs[0]) == rules_of(runs[1]) == rules_of(runs[2])
    found = list(itemsets_of(runs[0]).items())
    for row in np.random.default_rng(0).integers(len(found), size=3):
        assert db.count(found[row][0]) == found[row][1]


@pytest.mark.parametrize("shared", [True, False], ids=["one Database", "a connection each"])
def test_two_runs_in_two_threads(tmp_path, shared):
    db = generated(tmp_path, tmp_path / "db.duckdb", baskets=20_000)
    supports = [0.005, 0.01]
    expected = [itemsets_of(db.mine(min_support=support)) for support in supports]
    other = db if shared else gmine_sql.connect(tmp_path / "db.duckdb")
    with ThreadPoolExecutor(2) as pool:
        runs = list(
            pool.map(lambda each, support: each.mine(min_support=support), [db, other], supports)
        )
    assert list(map(itemsets_of, runs)) == expected
    assert runs[0].id != runs[1].id


def test_a_second_run_needs_no_source(tmp_path):
    db = generated(tmp_path / "files", baskets=2000)
    first = db.mine(min_support=0.05, itemsets="frequent")
    for file in (tmp_path / "files").iterdir():
        file.unlink()
    second = db.mine(min_support=0.1, itemsets="frequent")
    assert itemsets_of(second) == {each: n for each, n in itemsets_of(first).items() if n >= 200}
