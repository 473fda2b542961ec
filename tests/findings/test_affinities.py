"""`affinities` against plain SQL, planted effects and shuffled baskets."""

import duckdb
import numpy as np
import pytest

import gmine_sql
from gmine_sql.count.plan import Plan
from tests.helpers import SHARED, load_shared, loaded

COLUMNS = [
    "label",
    "count",
    "expected_count",
    "stratified_lift",
    "low",
    "high",
    "q_value",
    "direction",
    "customers",
    "value",
    "excess_value",
]
EDGES = [(f"p{no}", f"c{no // 4}") for no in range(32)] + [("p4", "c0"), ("unsold", "c1")]
"""Eight categories of four products, but for p4, which is under both c0 and c1."""
PLANS = [Plan(counting="sql"), Plan(counting="memory"), Plan("memory", memory_budget=4000)]

HELD = """
    SELECT basket, customer, store, name, sum(amount) AS amount
    FROM (SELECT item, ancestor AS name FROM gmine.closure UNION SELECT item, item FROM sales)
    JOIN sales USING (item)
    GROUP BY ALL
"""
TOGETHER = f"""
    WITH held AS ({HELD})
    SELECT one.name, two.name, count(*), count(DISTINCT one.customer), sum(one.amount)
    FROM held AS one JOIN held AS two USING (basket) WHERE one.store < $stores GROUP BY ALL
"""


def random_baskets(seed, number=3000):
    """Independent products, in baskets of very different sizes."""
    rng = np.random.default_rng(seed)
    rates = rng.gamma(2, 0.06, (number, 1)) * np.linspace(0.3, 1.5, 32)
    return rng.random(rates.shape) < rates, rng


def as_lists(held):
    return [[f"p{no}" for no in np.flatnonzero(row)] for row in held if row.any()]


def planted():
    """c0 brings p20 and any one product of c6, and drives out c7."""
    held, rng = random_baskets(0)
    has_named = held[:, :5].any(axis=1)
    held[has_named & (rng.random(len(held)) < 0.4), 20] = True
    held[rng.random(len(held)) < 0.7, 24:28] = False
    rows = np.flatnonzero(has_named & (rng.random(len(held)) < 0.7))
    held[rows, rng.integers(24, 28, len(rows))] = True
    held[has_named & (rng.random(len(held)) < 0.7), 28:] = False
    return held


def shop(held, customers=None):
    """The baskets with stores, amounts and customers, a tenth of whom are unknown."""
    connection, (basket, product) = duckdb.connect(), np.nonzero(held)
    customers = np.arange(len(held)) % 500 if customers is None else customers
    connection.register("rows", {"basket": basket, "no": product, "who": customers[basket]})
    connection.execute(
        """CREATE TABLE sales AS SELECT basket, 'p' || no AS item, basket % 3 AS store,
        CASE WHEN who % 10 > 0 THEN who END AS customer, (basket + no) % 7 / 4 AS amount
        FROM rows"""
    )
    db = gmine_sql.connect(connection)
    columns = {"value": "amount", "customer": "customer", "keep": ["store"]}
    db.load_transactions(connection.table("sales"), basket="basket", item="item", **columns)
    db.load_taxonomy(EDGES)
    return db, connection


def directions(relation):
    return relation.filter("direction IS NOT NULL").select("item, direction").fetchall()


@pytest.mark.parametrize(("plan", "stores"), [(PLANS[0], 2), (PLANS[1], 3), (PLANS[2], 2)])
def test_counts_customers_and_values_equal_plain_sql(plan, stores):
    db, connection = shop(planted())
    db._plan, options = plan, {"where": f"store < {stores}", "adjust_for": ["store"]}
    rows = connection.execute(TOGETHER, {"stores": stores}).fetchall()
    together = {(one, other): tuple(figures) for one, other, *figures in rows}

    named = db.affinities("c0", **options)
    assert named.columns == ["item", *COLUMNS]
    apart = [f"p{no}" for no in range(5, 32)] + [f"c{no}" for no in range(2, 8)]
    found = {
        item: tuple(rest)
        for item, *rest in named.select("item, count, customers, value").fetchall()
    }
    assert found == {item: together[item, "c0"] for item in apart}
    excess = "abs(excess_value - value * (1 - 1 / stratified_lift)) > 1e-6"
    assert not named.filter(f"{excess} OR NOT stratified_lift BETWEEN low AND high").fetchall()

    pairs = db.affinities(level=0, **options)
    assert pairs.columns == ["item", "other", *COLUMNS]
    rows = pairs.select("item, other, count, customers, value").fetchall()
    assert all(together[row[:2]] == row[2:] for row in rows)
    assert rows[0][:2] == ("c0", "c6")
    assert ("c0", "c1") not in [row[:2] for row in rows]


def test_expected_counts_are_by_the_size_outside_the_named_category():
    held = planted()
    held = held[held.any(axis=1)]
    outside, has_named = held[:, 5:].sum(axis=1), held[:, :5].any(axis=1)
    strata = np.where(outside > 0, np.log(np.maximum(outside, 1)) // np.log(1.25), -1)
    share = np.array([has_named[strata == each].mean() for each in strata])
    found = dict(
        loaded(as_lists(held), EDGES).affinities("c0").select("item, expected_count").fetchall()
    )
    assert found["p9"] == pytest.approx(share[held[:, 9]].sum())
    assert found["c3"] == pytest.approx(share[held[:, 12:16].any(axis=1)].sum())


def test_each_effect_comes_first_on_its_own_level():
    db = loaded(as_lists(planted()), EDGES)
    found = directions(db.affinities("c0"))
    assert set(found[:2]) == {("p20", "more"), ("c6", "more")}
    assert found[2] == ("c7", "less")
    assert {("p24", "more"), ("p31", "less")} <= set(found[3:])
    assert {item[0] for (item,) in db.affinities("c0", "item").select("item").fetchall()} == {"p"}
    assert db.affinities("c0").select("customers, value").distinct().fetchall() == [(None, None)]


def test_shuffled_baskets_give_nothing():
    basket, product = np.nonzero(planted())
    with_direction = with_pair = 0
    for seed in range(6):
        held = np.zeros((basket.max() + 1, 32), bool)
        held[basket, np.random.default_rng(seed).permutation(product)] = True
        db = loaded(as_lists(held), EDGES)
        with_direction += bool(directions(db.affinities("c0")))
        with_pair += bool(len(db.affinities()))
    assert with_direction == with_pair == 0


def test_one_customers_habit_is_no_affinity():
    held, _ = random_baskets(1)
    held[:, [8, 12, 13, 14, 15]] = False
    held[:24, [8, 12]] = True
    for first_customers, expected in [(np.arange(24) + 3000, "more"), (np.ones(24, int), None)]:
        db, _ = shop(held, np.append(first_customers, np.arange(24, 3000)))
        rows = db.affinities("p8").filter("item IN ('p12', 'c3')").select("direction, low, high")
        of_product, of_category = rows.fetchall()
        assert of_product == pytest.approx(of_category)
        assert of_product[0] == expected
        assert (("p12", "p8") in db.affinities().select("item, other").fetchall()) == bool(expected)


def test_one_customers_dislike_is_no_affinity():
    held, rng = random_baskets(2)
    held[:, 12], held[:, 8] = rng.random(3000) < 0.5, False
    held[:80, 8], held[:80, 12] = True, False
    for first_customers, expected in [(np.arange(80) + 3000, True), (np.ones(80, int), False)]:
        db, _ = shop(held, np.append(first_customers, np.arange(80, 3000)))
        assert (("p12", "less") in directions(db.affinities("p8"))) == expected


def test_a_read_only_database_answers_and_results_outlive_later_calls(tmp_path):
    loaded(as_lists(planted()), EDGES, database=tmp_path / "shop.duckdb").close()
    with gmine_sql.connect(tmp_path / "shop.duckdb", read_only=True) as db:
        first, second = db.affinities("c0"), db.affinities("p20")
        assert ("p20", "more") in directions(first)
        assert ("c0", "more") in directions(second)


@pytest.mark.parametrize("plan", PLANS[:2])
def test_nothing_to_test_gives_no_row_or_no_direction(plan):
    db = loaded([["a"]], [("a", "all")])
    db._plan = plan
    assert db.affinities("all").fetchall() == db.affinities().fetchall() == []
    held = planted()
    held[::3, :5] = False
    db, _ = shop(held)
    db._plan = plan
    absent = db.affinities("c0", where="store = 0").select(
        "count, stratified_lift, direction, customers"
    )
    assert absent.distinct().fetchall() == [(0, None, None, 0)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "p99"}, "no item or category 'p99'"),
        ({"name": "unsold"}, "no basket holds it"),
        ({"name": ["p1", "p2"]}, "takes one name"),
        ({"level": "aisle"}, "no level 'aisle'"),
        ({"name": "p1", "adjust_for": "store"}, "no kept column 'store'"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(gmine_sql.OptionError, match=message):
        loaded([["p1", "p2"]], EDGES).affinities(**options)


def test_spark_gives_the_same(spark):
    basket, product = np.nonzero(planted())
    table = pytest.importorskip("pyarrow").table(
        {"basket": basket, "item": [f"p{no}" for no in product]}
    )
    db, local = gmine_sql.connect(spark=spark), loaded(as_lists(planted()), EDGES)
    db.load_transactions(spark.createDataFrame(table), basket="basket", item="item")
    db.load_taxonomy(EDGES)
    for options in ({"name": "c0"}, {"level": 0}):
        rows = local.affinities(**options).fetchall()
        assert db.affinities(**options).fetchall() == [pytest.approx(row) for row in rows]


@pytest.mark.skipif(not (SHARED / "completejourney").exists(), reason="needs the data set")
def test_soft_drinks_go_with_chips_and_not_with_broccoli():
    db = load_shared(gmine_sql.connect(), "completejourney")
    rows = db.affinities("C:GROCERY > SOFT DRINKS", level=2)
    rows = rows.select("item, count, round(expected_count), direction").fetchall()
    assert rows[0] == ("T:GROCERY > BAG SNACKS > POTATO CHIPS", 5084, 3742, "more")
    assert ("T:PRODUCE > BROCCOLI/CAULIFLOWER > BROCCOLI WHOLE&CROWNS", 646, 862, "less") in rows
