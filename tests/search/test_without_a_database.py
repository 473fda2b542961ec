"""The searches need nothing but a `SearchCounter`: here one on Python sets, against the oracle."""

import random
from dataclasses import replace

import pytest

from gmine_sql.count.costs import Sizes
from gmine_sql.search.apriori import basic, cumulate
from gmine_sql.search.classification import find_itemsets
from gmine_sql.search.example import Example
from gmine_sql.search.prutax import prutax
from gmine_sql.search.rules import find_rules
from tests.oracle import Oracle, random_case


def case(seed):
    """Odd seeds cut the walk into many tasks, and take the paths of data with many g-items."""
    baskets, edges = random_case(seed)
    rng = random.Random(-seed)
    min_count, confidence = rng.randint(1, 4), rng.choice([0.3, 0.5, 0.8, 1])
    constraints = {"max_length": rng.randint(2, 3)} if seed % 3 == 0 else {}
    example = Example(baskets, edges)
    job = example.job(min_count, **constraints)
    if seed % 2:
        job = replace(job, sizes=Sizes(least_counts_per_thread=1, least_screened_items=1))
        job.counter.concurrent, job.counter.workers, job.counter.capacity = True, 3, 16
    return example, job, Oracle(baskets, edges, min_count, confidence, **constraints)


def named(example, sets):
    return [frozenset(names.split()) for names in example.named(sets)]


def itemsets_in(example, parts):
    found = []
    for sets, counts, witness in parts:
        keep = slice(None) if witness is None else witness == 0
        found += zip(named(example, sets[keep]), counts[keep])
    assert len(found) == len(dict(found))
    return dict(found)


@pytest.mark.parametrize("seed", range(30))
def test_the_default_search_for_itemsets(seed):
    example, job, oracle = case(seed)
    for form in ("maximal", "closed", "frequent"):
        parts = []
        find_itemsets(job, form, parts.append)
        assert itemsets_in(example, parts) == getattr(oracle, form)


@pytest.mark.parametrize("seed", range(30))
def test_the_default_search_for_rules(seed):
    example, job, oracle = case(seed)
    for form in ("essential", "strong"):
        parts, found = [], []
        find_rules(job, oracle.min_confidence, form, parts.append)
        for left, right, *counts in parts:
            found += zip(zip(named(example, left), named(example, right)), zip(*counts))
        assert len(found) == len(dict(found))
        assert dict(found) == getattr(oracle, form)


@pytest.mark.parametrize("search", [basic, cumulate, prutax])
def test_the_baselines(search):
    for seed in range(8):
        example, job, oracle = case(seed)
        parts = []
        search(job, parts.append)
        assert itemsets_in(example, parts) == oracle.frequent
