"""`companions` says of every frequent g-item what `db.affinities` says of one."""

import random

import numpy as np
import pytest

import gmine_sql
from gmine_sql.findings.affinities_of_each import BasketsInStrata, affinities_of_each
from gmine_sql.findings.evidence import q_values
from gmine_sql.present.companions import Companions, companions
from gmine_sql.store import catalog
from gmine_sql.store.duckdb_engine import DuckDbEngine

AISLES = {f"aisle {a}": [f"item {a}{b}" for b in range(4)] for a in range(6)}
EDGES = [(item, aisle) for aisle, items in AISLES.items() for item in items]
EDGES += [("item 50", "aisle 4"), ("aisle 0", "food"), ("aisle 5", "food")]


def sales(seed, planted=True):
    """Aisle 1 goes with item 00, and item 20 instead of item 30. Buyer 0 has a habit."""
    draw, rows = random.Random(seed), []
    items = [item for each in AISLES.values() for item in each]
    for basket in range(3000):
        held, buyer = set(draw.sample(items, draw.randint(1, 8))), draw.randrange(300)
        if planted and "item 00" in held and draw.random() < 0.8:
            held.add(draw.choice(AISLES["aisle 1"]))
        if planted and "item 20" in held:
            held.discard("item 30")
        if planted and basket % 15 == 0:
            held, buyer = held | {"item 41", "item 52"}, 0
        rows += [(basket, item, basket % 2, buyer if buyer < 280 else "") for item in held]
    return rows


@pytest.fixture
def shop(tmp_path):
    def loaded(rows, database=":memory:", **options):
        lines = [",".join(map(str, row)) for row in [("basket", "item", "store", "buyer"), *rows]]
        (source := tmp_path / "sales.csv").write_text("\n".join(lines))
        db = gmine_sql.connect(database)
        db.load_transactions(source, basket="basket", item="item", keep="store", **options)
        db.load_taxonomy(EDGES)
        return db

    return loaded


def names_of(db):
    return dict(db.sql("SELECT item_no, item FROM gmine.run_items").fetchall())


def named_rows(db, run):
    names, found = names_of(db), companions(db._session, run.info)
    return {(names[one], names[other]): tuple(rest) for one, other, *rest in found.rows}


@pytest.mark.parametrize("customer", [None, "buyer"])
@pytest.mark.parametrize("options", [{}, {"where": "store = 1"}, {"adjust_for": ["store"]}])
def test_the_figures_are_those_of_affinities(shop, options, customer):
    db = shop(sales(1), customer=customer)
    found = named_rows(db, db.mine(min_support=0.1, min_confidence=0.9, max_length=2, **options))
    assert found["item 00", "aisle 1"][2] == "more"
    assert found["item 20", "item 30"][::2] == (0, "less")
    assert not {("item 00", item) for item in AISLES["aisle 1"]} & set(found)
    assert (("item 41", "item 52") in found) == (customer is None)
    for name in "item 00", "aisle 1", "item 20", "item 41":
        table = db.affinities(name, **options).select("item, count, expected_count, direction")
        wanted = {item: tuple(rest) for item, *rest in table.fetchall()}
        for (one, other), figures in found.items():
            assert one != name or figures == pytest.approx(wanted[other])


def test_customers_weigh_as_in_affinities(shop):
    db = shop(sales(2), customer="buyer")
    with db._operation(write=False) as session:
        survey = catalog.survey(session, 1)
        baskets = BasketsInStrata(session, DuckDbEngine(session, None), ())
        items = np.arange(1, len(survey.ids), dtype=np.int32)
        effects = list(affinities_of_each(session, baskets, survey, items, items > 0))
    names = dict(db.sql("SELECT item_id, item FROM gmine.item_names").fetchall())
    assert any((found.customers.design_effect > 1.01).any() for _, found in effects)
    for _, found in effects:
        table = dict(db.affinities(names[found.other_ids[0]]).select("item, q_value").fetchall())
        wanted = [table[names[other]] for other in found.item_ids]
        assert q_values(abs(found.z), 2 * len(table)) == pytest.approx(wanted, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(3))
def test_baskets_with_no_association_give_none(shop, seed):
    db = shop(sales(seed, planted=False))
    assert named_rows(db, db.mine(min_support=0.1, max_length=1)) == {}


def test_an_excluded_category_is_no_companion(shop):
    db = shop(sales(1))
    found = named_rows(db, db.mine(min_support=0.1, max_length=1, exclude="aisle 1"))
    assert found and not {other for _, other in found} & {"aisle 1", *AISLES["aisle 1"]}


def test_a_read_only_file_whose_segment_named_a_table_that_is_gone(shop, tmp_path):
    with shop(sales(1), tmp_path / "shop.duckdb") as db:
        db.sql("CREATE TEMP TABLE chosen AS SELECT 1 AS store")
        run = db.mine(min_support=0.1, max_length=1, where="store IN (FROM chosen)")
        before = named_rows(db, run)
    with gmine_sql.connect(tmp_path / "shop.duckdb", read_only=True) as db:
        assert before and named_rows(db, db.run(run.id)) == before


def test_changed_baskets_give_a_reason():
    db = gmine_sql.connect()
    db.load_transactions([["tea", "jam"]])
    run = db.mine(min_support=0.5)
    assert companions(db._session, run.info) == Companions()
    db.load_taxonomy([("tea", "drinks")])
    assert "changed since the run" in companions(db._session, run.info).missing_because


@pytest.mark.parametrize("steps", [1, 100_000])
def test_too_many_g_items_leave_the_rarest_out_and_say_so(shop, monkeypatch, steps):
    monkeypatch.setattr("gmine_sql.present.companions.MOST_STEPS", steps)
    db = shop(sales(1))
    run = db.mine(min_support=0.1, max_length=1)
    found, names = companions(db._session, run.info), names_of(db)
    assert f"the {len(names) - len(found.untested)} commonest of the 31" in found.untested_because
    assert found.untested and not found.untested & {no for row in found.rows for no in row[:2]}
