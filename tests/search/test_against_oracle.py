"""Every algorithm, form, counter and constraint against the definitions, on seeded inputs."""

import random

import pytest

from gmine_sql import GmineError, OptionError
from tests.helpers import itemsets_of, loaded, rules_of
from tests.oracle import Oracle, random_case

FORMS = [("maximal", "essential"), ("closed", "strong"), ("frequent", "essential")]


def case(seed, size=8, constrained=False):
    baskets, edges = random_case(seed, size)
    rng = random.Random(-seed)
    options = {
        "min_count": rng.randint(1, 4),
        "min_confidence": rng.choice([0.3, 0.5, 2 / 3, 0.8, 1]),
    }
    if constrained:
        plain = Oracle(baskets, edges, 1)
        levels = sorted(set(map(plain.level, plain.items)))
        choices = {
            "max_length": rng.randint(1, 3),
            "max_consequent": rng.randint(1, 2),
            "exclude": rng.sample(plain.items, 1),
            "containing": rng.sample(plain.items, rng.randint(1, 2)),
            "antecedent": rng.sample(plain.items, rng.randint(1, 2)),
            "consequent": rng.sample(plain.items, rng.randint(1, 2)),
            "levels": rng.sample(levels, max(1, len(levels) - 1)),
        }
        options |= {name: choices[name] for name in rng.sample(sorted(choices), rng.randint(1, 3))}
    db = loaded(baskets, edges)
    while constrained and is_refused(db, baskets, edges, options):
        options.popitem()
    return db, Oracle(baskets, edges, **options), options


def is_refused(db, baskets, edges, options):
    """Constraints may be called contradictory only if even a basket of everything gives no rule."""
    try:
        db.drop_run(db.mine(**options).id)
    except OptionError:
        everything = [Oracle(baskets, edges, 1).items]
        assert not Oracle(everything, edges, **{**options, "min_count": 1}).strong
        return True
    return False


def check(db, oracle, itemsets, rules, **options):
    run = db.mine(itemsets=itemsets, rules=rules, **options)
    assert itemsets_of(run) == getattr(oracle, itemsets)
    assert rules_of(run) == getattr(oracle, rules)
    return run


@pytest.mark.parametrize("seed", range(60))
def test_every_form_under_every_counter(seed):
    db, oracle, options = case(seed)
    for form, counting in zip(FORMS, random.Random(seed).sample(["auto", "sql", "memory"], 3)):
        check(db, oracle, *form, counting=counting, **options)


@pytest.mark.parametrize("seed", range(100, 130))
def test_batch_size_and_sigma_never_change_the_answer(seed):
    db, oracle, options = case(seed, size=9)
    rng = random.Random(seed)
    size, sigma = rng.choice([1, 2, 5, 20]), rng.choice([-1, -0.8, 0, 0.5, 1])
    counting = "sql" if seed % 5 == 0 else "memory"
    run = check(db, oracle, *FORMS[0], batch_size=size, sigma=sigma, counting=counting, **options)
    assert db.sql(f"SELECT max(nodes) FROM gmine.batches WHERE run_id = {run.id}").fetchall() <= [
        (size,)
    ]


@pytest.mark.parametrize("seed", range(200, 350))
def test_constraints(seed):
    db, oracle, options = case(seed, constrained=True)
    for form in FORMS[:2] if seed % 3 else FORMS:
        check(db, oracle, *form, counting="sql" if seed % 7 == 0 else "memory", **options)


@pytest.mark.parametrize("seed", range(400, 440))
def test_the_other_algorithms(seed):
    db, oracle, options = case(seed, constrained=seed % 3 == 0)
    tuning = {
        "counting": "sql" if seed % 5 == 0 else "memory",
        "batch_size": [None, 1, 3][seed % 3],
    }
    for algorithm in ("prutax", "cumulate", "basic"):
        check(db, oracle, "frequent", "strong", algorithm=algorithm, **options, **tuning)
    if set(options) <= {"min_count", "min_confidence", "exclude", "levels"}:
        check(db, oracle, *FORMS[0], algorithm="lattice", **options, **tuning)


@pytest.mark.parametrize("seed", range(500, 512))
def test_subtrees_are_handed_over_when_not_all_baskets_fit(seed):
    db, oracle, options = case(seed, constrained=seed % 2 == 0)
    for form in FORMS[:2]:
        check(db, oracle, *form, counting="memory", memory_budget=len(oracle.baskets), **options)


@pytest.mark.parametrize("seed", range(600, 640))
def test_measures_that_need_counts(seed):
    db, oracle, options = case(seed, constrained=seed % 4 == 0)
    run = db.mine(rules="strong" if seed % 2 else "essential", **options)
    columns = "antecedent, consequent, adjusted_lift, improvement, interest, focus, focus_lift"
    for a, c, lift, improvement, interest, focus, focus_lift in run.rules.select(
        columns
    ).fetchall():
        rule = frozenset(a), frozenset(c)
        alone = {item: oracle.adjusted_lift(rule[0], frozenset([item])) for item in c}
        assert lift == pytest.approx(oracle.adjusted_lift(*rule))
        assert improvement == pytest.approx(oracle.improvement(*rule))
        assert interest == pytest.approx(oracle.interest(*rule))
        assert focus_lift == pytest.approx(alone[focus]) == max(alone.values())
    assert run.info["rule_count"] == len(oracle.strong if seed % 2 else oracle.essential)


@pytest.mark.parametrize("seed", range(700, 730))
def test_candidates_and_their_witnesses(seed):
    db, oracle, options = case(seed, size=9)
    db.mine(min_count=options["min_count"])
    rows = db.sql(
        "SELECT items, count, is_false_positive, witness "
        "FROM gmine.candidates JOIN gmine.false_positive_checks USING (run_id, candidate_id)"
    ).fetchall()
    assert {frozenset(items) for items, _, false, _ in rows if not false} == set(oracle.maximal)
    for items, count, false, witness in rows:
        assert count == oracle.frequent[frozenset(items)]
        assert false == (witness is not None)
        if false:
            assert witness != items and frozenset(witness) in oracle.frequent
            assert oracle.within(frozenset(items), frozenset(witness))


@pytest.mark.parametrize("seed", range(800, 840))
def test_a_stored_run_answers_without_the_baskets(seed):
    db, oracle, options = case(seed, size=7, constrained=seed % 2 == 0)
    run, rng = db.mine(**options), random.Random(seed)
    for itemset in rng.sample(oracle.itemsets, min(8, len(oracle.itemsets))):
        assert db.count(itemset) == oracle.count(itemset)
    db.drop_taxonomy()
    db.load_transactions([["other"]], if_exists="replace")

    itemsets = [frozenset(each) for each in run.expand_itemsets()]
    rules = [(frozenset(a), frozenset(c)) for a, c in run.expand_rules()]
    assert len(itemsets) == len(oracle.frequent) and set(itemsets) == set(oracle.frequent)
    assert len(rules) == len(oracle.strong) and set(rules) == set(oracle.strong)
    for itemset in rng.sample(oracle.itemsets, min(10, len(oracle.itemsets))):
        if oracle.satisfies(itemset):
            assert run.is_frequent(itemset) == (itemset in oracle.frequent)
        elif oracle.count(itemset) >= oracle.min_count:
            with pytest.raises(GmineError, match="outside its"):
                run.is_frequent(itemset)
    for rule in rng.sample(oracle.rules, min(10, len(oracle.rules))) + rules[:3]:
        if oracle.rule_satisfies(*rule):
            assert run.implies(*rule) == (rule in oracle.strong)
        elif oracle.count(rule[0] | rule[1]) >= oracle.min_count:
            with pytest.raises(GmineError, match="outside its"):
                run.implies(*rule)


@pytest.mark.parametrize("seed", range(900, 930))
def test_top_k_is_the_highest_threshold_that_leaves_k(seed):
    db, oracle, options = case(seed, constrained=seed % 2 == 0)
    oracle.min_count, k = 1, random.Random(seed).choice([1, 3, 10, 40])
    counts = sorted(oracle.frequent.values(), reverse=True)
    run = db.mine(itemsets="frequent", **{**options, "min_count": None, "top_k": k})
    threshold = counts[k - 1] if len(counts) >= k else 1
    assert run.info["min_count"] == threshold
    assert itemsets_of(run) == {each: n for each, n in oracle.frequent.items() if n >= threshold}


@pytest.mark.parametrize("seed", range(1000, 1020))
def test_a_segment_is_mined_as_if_it_were_all(seed):
    baskets, edges = random_case(seed)
    rng, db = random.Random(seed), loaded([[edges[0][0] if edges else "x"]], edges)
    weeks = [rng.randint(1, 4) for _ in baskets[1:]] + [1]
    rows = [
        {"basket": key, "item": item, "week": week}
        for key, (basket, week) in enumerate(zip(baskets, weeks))
        for item in basket or [None]
    ]
    db.load_transactions(rows, keep=["week"], if_exists="replace")
    segment = [basket for basket, week in zip(baskets, weeks) if week <= 2]
    least = min(n for n in range(1, len(segment) + 1) if n / len(segment) >= 0.3)
    options = {"min_support": 0.3, "min_confidence": 0.5, "where": "week <= 2"}
    for counting in ("sql", "memory"):
        run = check(db, Oracle(segment, edges, least, 0.5), *FORMS[0], counting=counting, **options)
        assert run.info["baskets"] == len(segment)
