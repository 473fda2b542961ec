"""`compare` on baskets with planted changes, and with things that only look like changes."""

import math

import numpy as np
import polars as pl
import pytest

import gmine_sql
from gmine_sql.count.plan import Plan
from gmine_sql.errors import OptionError
from gmine_sql.kernels.odds_ratios import equal_odds_moments

BASKETS, PRODUCTS = 12_000, 24
NAMES = np.array([f"p{no:02}" for no in range(PRODUCTS)])
EDGES = [(name, f"c{no // 3}") for no, name in enumerate(NAMES.tolist())]
IN_A = np.arange(BASKETS) < BASKETS // 2
PLANS = [
    Plan(counting="sql"),
    Plan(counting="memory"),
    Plan(counting="memory", memory_budget=1 << 16),
]


class Shop:
    """Baskets of varied size, in all of which p00 goes with p03."""

    def __init__(self, seed=0, scale_in_a=1.0):
        self.random = np.random.default_rng(seed)
        scale = self.random.lognormal(0, 0.5, BASKETS) * np.where(IN_A, scale_in_a, 1)
        self.holds = self.random.random((BASKETS, PRODUCTS)) < 0.08 * scale[:, None]
        self.customers = self.random.integers(1, 2000, BASKETS)
        self.link(0, 3, True, 0.7)

    def chosen(self, share):
        return self.random.random(BASKETS) < share

    def link(self, one, other, among, share):
        self.holds[:, other] |= self.holds[:, one] & among & self.chosen(share)

    def loaded(self, edges=EDGES, **options):
        basket, product = np.nonzero(self.holds)
        columns = {"no": basket, "item": NAMES[product], "in_a": IN_A[basket]}
        frame = pl.DataFrame(columns | {"who": self.customers[basket]})
        db = gmine_sql.connect()
        frame = frame.with_columns(pl.col("who").replace(0, None))
        db.load_transactions(frame, basket="no", item="item", keep=["in_a", "who"], **options)
        db.load_taxonomy(edges)
        return db


def changes(db, **options):
    return db.compare("in_a", "NOT in_a", **options).select("item, other").fetchall()


@pytest.mark.parametrize("plan", PLANS)
def test_a_planted_change_is_found_once_with_the_figures_of_score(plan):
    shop = Shop()
    shop.link(6, 9, IN_A, 0.5)
    db = shop.loaded()
    db._plan = plan
    (found,) = db.compare("in_a", "NOT in_a").fetchall()
    both = shop.holds[:, 6] & shop.holds[:, 9]
    assert found[:4] == ("p06", "p09", both[IN_A].sum(), both[~IN_A].sum())
    scores = db.score([found[:2]], by="NOT in_a").select("stratified_lift").fetchall()
    assert found[4:6] == pytest.approx([lift for (lift,) in scores])
    assert found[6] < 1e-6
    (turned,) = db.compare("NOT in_a", "in_a -- the first half").fetchall()
    assert turned[:4] == (*found[:2], found[3], found[2])


def test_a_change_between_categories_is_shown_on_their_level():
    shop = Shop()
    buyers = np.flatnonzero(shop.holds[:, 6:9].any(axis=1) & IN_A & shop.chosen(0.7))
    shop.holds[buyers, shop.random.integers(9, 12, len(buyers))] = True
    db = shop.loaded()
    assert changes(db) == [("c2", "c3")]
    assert {item[0] for pair in changes(db, level="item") for item in pair} == {"p"}


@pytest.mark.parametrize("kept", [0.0, 0.1, 0.4])
def test_a_season_is_no_change_for_the_product_or_its_category(kept):
    shop = Shop()
    shop.holds[:, 0] &= IN_A | shop.chosen(kept)
    assert changes(shop.loaded()) == []


def test_larger_baskets_are_no_change():
    shop = Shop(scale_in_a=2.5)
    assert set(changes(shop.loaded())) <= {("p00", "p03")}  # More of its p03 come by chance.
    shop.holds[:, 0] = False
    assert changes(shop.loaded()) == []


def test_random_segments_do_not_differ():
    db, found = Shop().loaded(), 0
    for seed in range(10):
        some = f"hash(hash(who) // 2 + {seed}) % {2 + seed**2} = 0"
        found += len(db.compare(some, f"NOT ({some})")) > 0
    assert found <= 1


def test_g_items_with_a_sold_item_under_both_are_never_paired():
    shop = Shop()
    shop.holds[:, 23] = IN_A & shop.chosen(0.3)
    assert changes(shop.loaded([*EDGES, ("p23", "c6")])) == []


@pytest.mark.parametrize("plan", PLANS[:2])
def test_one_household_is_no_difference(plan):
    shop = Shop()
    shop.link(6, 9, IN_A, 0.5)
    shop.holds[:400], shop.customers[:400] = np.isin(np.arange(PRODUCTS), [12, 15, 18]), 5000
    shop.customers[-1000:] = 0
    assert ("p12", "p15") in changes(shop.loaded())
    db = shop.loaded(customer="who")
    db._plan = plan
    assert changes(db) == [("p06", "p09")]


def test_spark_baskets_give_the_same_answers(spark):
    shop = Shop()
    shop.link(6, 9, IN_A, 0.5)
    local, db = shop.loaded(), gmine_sql.connect(spark=spark)
    rows = [(int(no), str(NAMES[item]), bool(IN_A[no])) for no, item in np.argwhere(shop.holds)]
    frame = spark.createDataFrame(rows, "no INT, item STRING, in_a BOOLEAN")
    db.load_transactions(frame, basket="no", item="item", keep=["in_a"])
    db.load_taxonomy(EDGES)
    rules = [("p06", "c3")]
    assert db.score(rules, where="in_a").fetchall() == local.score(rules, where="in_a").fetchall()
    assert db.compare("in_a", "NOT in_a").fetchall() == local.compare("in_a", "NOT in_a").fetchall()
    with pytest.raises(OptionError, match="no by= on Spark"):
        db.score(rules, by="in_a")


def test_a_few_baskets_show_no_difference():
    assert Shop().loaded().compare("who = 1", "who = 2").fetchall() == []


def test_the_moments_of_equal_odds_follow_from_the_definition():
    cells = np.random.default_rng(1).integers(0, 30, (20, 4, 2, 1))
    signs = np.array([[1, -1], [-1, 1], [-1, 1], [1, -1]])
    for table, (mean, variance, up, down) in zip(cells[..., 0], equal_odds_moments(cells).T):
        tables = [each for k in range(-30, 31) if (each := table + k * signs).min() >= 0]
        weights = [1 / math.prod(map(math.factorial, each.ravel().tolist())) for each in tables]
        counts = np.array([each[0, 0] for each in tables])
        central = [np.average((counts - mean) ** power, weights=weights) for power in (1, 2, 3)]
        assert central == pytest.approx([0, variance, up - down], abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("in_a", "true"), "must not overlap"),
        (("in_a", "false"), "Segment b: No basket"),
        (("store = 1", "in_a"), "Segment a: .* cannot be evaluated"),
        (("in_a", None), "b must be an SQL condition"),
        (("in_a", "NOT in_a", "aisle"), "no level 'aisle'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(OptionError, match=message):
        Shop().loaded().compare(*arguments)
