"""`by="votes"`, `level`, `fill` and `recommender`, against the ranking written out plainly."""

import math
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import gmine_sql
from tests.helpers import loaded
from tests.oracle import Oracle, random_case

BASKETS = [["lager", "chips"]] * 4 + [["stout", "chips"], ["milk"], ["milk"], ["milk"], ["tea"]]
EDGES = [("lager", "beer"), ("stout", "beer"), ("porter", "beer"), ("chips", "snacks")]
PAIRS = {"min_confidence": 0.5, "rules": "strong", "max_consequent": 1}


def items(offers):
    return [offer.item for offer in offers]


def weight(oracle, item, basket):
    """A g-item's weight in a basket, for strong rules."""

    def kept(each):
        count = oracle.count(frozenset([each]))
        return count / (count + 10) if count >= oracle.min_count else 0

    shares = [
        kept(item) * math.prod(1 - kept(each) for each in closure if item in oracle.ancestors(each))
        for closure in (oracle.closure(frozenset([purchase])) for purchase in set(basket))
        if item in closure
    ]
    return math.sqrt(sum(shares))


def votes(oracle, rules, basket, is_strong, on_level):
    """{g-item: votes}, as docs/recommendations.md defines them."""

    def support(names):
        return oracle.count(frozenset(names)) / len(oracle.baskets)

    held, single, longer = oracle.closure(frozenset(basket)), {}, {}
    for antecedent, consequent, improvement in rules:
        if not antecedent <= held:
            continue
        named = consequent if is_strong or on_level is None else oracle.closure(consequent)
        for item in named - held:
            if on_level is not None and item not in on_level:
                continue
            stays = bool(oracle.ancestors(item) & antecedent)
            gain = support(antecedent | consequent) / support(antecedent) - support(consequent)
            if is_strong and len(antecedent) > 1 and not stays:
                gain = improvement
            shared = oracle.closure(antecedent) & oracle.closure(consequent)
            vote = max(gain - 1 / oracle.count(antecedent), 0) * (0.1 if stays else 1)
            vote /= support([item]) ** 0.3 * support(shared) ** 0.15
            if len(antecedent) == 1:
                vote *= (
                    weight(oracle, *antecedent, basket)
                    if is_strong
                    else spread(oracle, *antecedent, basket)
                )
            cast = (single if len(antecedent) == 1 else longer).setdefault(item, {})
            cast[antecedent] = max(cast.get(antecedent, 0), vote)
    return {
        item: sum(single.get(item, {}).values()) + max(longer.get(item, {}).values(), default=0)
        for item in {*single, *longer}
    }


def spread(oracle, item, basket):
    """The same for essential rules."""
    return math.sqrt(sum(item in oracle.closure(frozenset([each])) for each in set(basket)))


@pytest.mark.parametrize("seed", range(18))
def test_votes_equal_the_plain_ranking(seed):
    baskets, edges = random_case(seed)
    baskets *= 4
    rng, oracle, is_strong = random.Random(seed), Oracle(baskets, edges, 8), seed % 3 > 0
    level, n = rng.choice([None, "item", 0]), rng.choice([2, 100])
    sold = {item for basket in baskets for item in basket}
    roots = {item for item in oracle.items if not oracle.parents(item)}
    on_level = {None: None, "item": sold, 0: roots}[level]
    run = loaded(baskets, edges).mine(
        min_count=8,
        min_confidence=0.4,
        rules="strong" if is_strong else "essential",
        counting=rng.choice(["sql", "memory"]),
    )
    stored = run.rules.select("antecedent, consequent, improvement").fetchall()
    rules = [(frozenset(left), frozenset(right), gain) for left, right, gain in stored]
    new = [rng.choices([*oracle.items, "unknown"], k=rng.randint(0, 4)) for _ in range(30)]
    options = {"by": "votes", "level": level, "fill": True}
    recommender = run.recommender(**options)
    table = run.recommend(new, n, **options).select(
        "basket, item, label, votes, rule_id, best_seller"
    )
    rows = table.fetchall()

    for key, basket in enumerate(new, 1):
        offers, expected = recommender(basket, n), votes(oracle, rules, basket, is_strong, on_level)
        assert offers == [row[1:] for row in rows if row[0] == str(key)]
        voted, topped = offers[: len(expected)], offers[len(expected) :]
        scores = [offer.score for offer in voted]
        assert scores == pytest.approx(sorted(expected.values(), reverse=True)[:n], abs=1e-7)
        assert scores == pytest.approx([expected[item] for item in items(voted)], abs=1e-7)
        counts = {item: oracle.count(frozenset([item])) for item in on_level or sold}
        left = set(counts) - oracle.closure(frozenset(basket)) - set(expected)
        left = {item for item in left if counts[item]}
        assert len(topped) == min(n - len(voted), len(left)) and set(items(topped)) <= left
        best = sorted((counts[item] for item in left if counts[item] >= 8), reverse=True)
        assert [counts[item] for item in items(topped)][: len(best)] == best[: len(topped)]
        assert all(offer.best_seller for offer in topped)


def test_two_purchases_outvote_one_stronger_rule():
    baskets = [["a", "x"], ["b", "x"]] * 30 + [["a"], ["b"]] * 20 + [["c", "y"]] * 60
    run = loaded(baskets + [["c"]] * 20 + [["z"]] * 200).mine(min_count=5, **PAIRS)
    assert items(run.recommender()(["a", "b", "c"])) == ["y", "x"]
    assert items(run.recommender(by="votes")(["a", "b", "c"])) == ["x", "y"]


def test_a_level_keeps_the_measures_order_and_fill_is_marked():
    run = loaded(BASKETS, EDGES).mine(min_count=3, **PAIRS)
    assert items(run.recommender(level=0)(["porter"])) == ["snacks"]
    found = run.recommend([["stout"], []], 9, level="item", fill=True)
    assert found.select("basket, item, confidence, best_seller").fetchall() == [
        ("1", "chips", 1, False),
        ("1", "lager", 0.8, False),
        *[("1", item, None, True) for item in ("milk", "tea")],
        *[("2", item, None, True) for item in ("chips", "lager", "milk", "stout", "tea")],
    ]


def test_best_sellers_keep_to_the_runs_segment_and_exclusions_after_an_append():
    db = gmine_sql.connect()
    db.load_transactions(
        {"b": [1, 2], "i": ["tea"] * 2, "s": [1, 1]}, basket="b", item="i", keep="s"
    )
    more = {"b": [3, 4, 5, 6], "i": ["jam"] * 3 + ["oats"], "s": [2] * 4}
    db.load_transactions(more, basket="b", item="i", keep="s", if_exists="append")
    for narrower, expected in [
        ({}, ["jam", "tea", "oats"]),
        ({"where": "s = 1"}, ["tea"]),
        ({"exclude": ["jam", "oats"]}, ["tea"]),
    ]:
        run = db.mine(min_count=2, min_confidence=0.5, **narrower)
        assert items(run.recommender(fill=True)([])) == expected


def test_attributes_are_offered_only_on_their_own_level():
    db = gmine_sql.connect()
    sales = {"b": [*range(8)], "i": ["tea", "jam"] * 4, "weekend": [True, False] * 4}
    db.load_transactions(sales, basket="b", item="i", attributes="weekend")
    run = db.mine(min_count=2, min_confidence=0.9)
    for level in (None, "item", 0):
        assert items(run.recommender(level=level, fill=True)(["tea"])) == ["jam"]
    assert items(run.recommender(level="weekend")(["tea"])) == ["weekend=true"]
    assert items(run.recommender()(["weekend=true"])) == ["tea"]


def test_rare_and_unsold_products_go_by_their_labels():
    db = gmine_sql.connect()
    db.load_transactions([[1, 9]] * 4 + [[2, 9], [8]])
    products = {
        "sku": [1, 2, 3, 8, 9],
        "name": ["Lager", "Stout", "Porter", "Tea", "Chips"],
        "kind": ["Beer"] * 3 + ["Hot", "Snacks"],
    }
    db.load_taxonomy(products, item="sku", levels=["kind"], label="name")
    run = db.mine(min_count=4, min_confidence=1)
    recommender = run.recommender(level="item")
    for name in ("Lager", " Stout ", "Porter", 3, 2.0):
        assert [offer.label for offer in recommender([name, None])] == ["Chips"]
        assert run.recommend([[name]], level="item").select("label").fetchall() == [("Chips",)]


def test_a_recommender_outlives_its_database_and_serves_threads():
    with loaded(BASKETS, EDGES) as db:
        recommender = db.mine(min_count=3, **PAIRS).recommender(by="votes", fill=True)
    copy, baskets = pickle.loads(pickle.dumps(recommender)), [["porter"], ["chips"], []] * 50
    assert isinstance(copy, gmine_sql.Recommender) and len(copy(["porter"], n=2)) == 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(copy, baskets)) == list(map(recommender, baskets))


def test_many_baskets_keep_their_order():
    run = loaded(BASKETS, EDGES).mine(min_count=3, **PAIRS)
    found = run.recommend([["stout"], ["tea"]] * 6000, level=0).select("basket").fetchall()
    assert found == [(str(key),) for key in range(1, 12_000, 2)]


def test_wrong_keywords_and_baskets_are_named():
    run = loaded(BASKETS, EDGES).mine(min_count=3, **PAIRS)
    with pytest.raises(gmine_sql.OptionError, match="there is no level 'aisle'"):
        run.recommender(level="aisle")
    with pytest.raises(gmine_sql.OptionError, match="fill must be True or False"):
        run.recommend([["tea"]], fill="no")
    with pytest.raises(gmine_sql.OptionError, match="n must be"):
        run.recommender()(["tea"], 0)
    for basket in ("tea", [["tea"]], None):
        with pytest.raises(gmine_sql.InputError, match="basket"):
            run.recommender()(basket)
