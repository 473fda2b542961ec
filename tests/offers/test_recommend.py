"""`recommend`, against trying every rule on every basket."""

import random

import duckdb
import pandas as pd
import pytest

import gmine_sql
from tests.helpers import loaded
from tests.oracle import Oracle, random_case

BASKETS = [["lager", "chips"]] * 4 + [["stout", "chips"], ["milk"], ["milk"]]
EDGES = [("lager", "beer"), ("stout", "beer"), ("porter", "beer")]


def beer_run(**options):
    db = loaded(BASKETS, EDGES, **options)
    return db, db.mine(min_count=4, min_confidence=1)


def offers(relation):
    return relation.select("basket, item").fetchall()


@pytest.mark.parametrize("seed", range(16))
def test_equals_brute_force(seed):
    baskets, edges = random_case(seed)
    rng, oracle = random.Random(seed), Oracle(baskets, edges, 2)
    by, n = rng.choice(["confidence", "lift", "leverage"]), rng.choice([1, 2, 100])
    kind = rng.choice(["essential", "strong"])
    run = loaded(baskets, edges).mine(min_count=2, min_confidence=0.5, rules=kind)
    rules = run.rules.select(f"rule_id, antecedent, consequent, {by}").fetchall()
    new = [rng.sample([*oracle.items, "unknown"], rng.randint(0, 3)) for _ in range(150)]
    found = run.recommend(new, n, by=by).select(f"basket, rank, item, rule_id, {by}").fetchall()

    for key, basket in enumerate(new, 1):
        held = oracle.closure(frozenset(basket))
        apt = {
            (item, rule_id): value
            for rule_id, antecedent, consequent, value in rules
            for item in set(consequent) - held
            if held.issuperset(antecedent)
        }
        best = {item: max(v for (other, _), v in apt.items() if other == item) for item, _ in apt}
        rows = [row[1:] for row in found if row[0] == str(key)]
        assert [value for *_, value in rows] == sorted(best.values(), reverse=True)[:n]
        assert [rank for rank, *_ in rows] == list(range(1, len({row[1] for row in rows}) + 1))
        assert all(apt[item, rule] == best[item] == value for _, item, rule, value in rows)


def test_a_product_that_was_never_sold_matches_through_its_category():
    _, run = beer_run()
    assert offers(run.recommend([["porter"], ["porter", "chips"], ["tea"]])) == [("1", "chips")]


def test_frequent_items_keep_the_runs_ancestry():
    db, run = beer_run()
    db.drop_taxonomy()
    assert offers(run.recommend([["lager"], ["stout"]])) == [("1", "chips")]


def test_files_frames_and_relations_are_read_as_for_loading(tmp_path):
    db, run = beer_run()
    frame = pd.DataFrame({"till": [7, 7, 8], "sold": ["stout", "milk", "milk"]})
    frame.to_csv(tmp_path / "new.csv", index=False, sep=";")
    frame.to_parquet(tmp_path / "new.parquet")
    relation = db.sql("FROM (VALUES (7, ' stout '), (NULL, 'lager')) AS t(till, sold)")
    for source in (frame, tmp_path / "new.csv", tmp_path / "new.parquet", relation):
        assert offers(run.recommend(source, basket="till", item="sold")) == [("7", "chips")]
    assert offers(run.recommend({"ann": ["stout"]})) == [("ann", "chips")]


def test_works_read_only_and_leaves_nothing_behind(tmp_path):
    beer_run(database=tmp_path / "beer.duckdb")[0].close()
    with duckdb.connect(tmp_path / "beer.duckdb", read_only=True) as connection:
        run = gmine_sql.connect(connection, read_only=True).run()
        first, second = run.recommend([["lager"]]), run.recommend([[], ["stout"]])
        assert (offers(first), offers(second)) == ([("1", "chips")], [("2", "chips")])
        temporary = "FROM information_schema.tables WHERE table_catalog = 'temp'"
        assert connection.sql(temporary).fetchall() == []


def test_a_mistake_leaves_the_callers_transaction_usable(tmp_path):
    connection = duckdb.connect()
    db, run = beer_run(database=connection)
    connection.execute("BEGIN; CREATE TEMP TABLE carts AS SELECT 1 AS basket, 'lager' AS item")
    (tmp_path / "bad.parquet").write_text("not Parquet")
    with pytest.raises(gmine_sql.InputError):
        run.recommend(tmp_path / "bad.parquet")
    assert offers(run.recommend(db.sql("FROM carts"))) == [("1", "chips")]


def test_no_strong_rule_gives_no_rows():
    run = loaded([["a"], ["b"]]).mine(min_count=1, min_confidence=1)
    assert offers(run.recommend([["a"]])) == []


def test_mistakes_are_named():
    db, run = beer_run()
    with pytest.raises(gmine_sql.OptionError, match="by must be one of"):
        run.recommend([["lager"]], by="1; DROP TABLE x")
    with pytest.raises(gmine_sql.OptionError, match="n must be"):
        run.recommend([["lager"]], 0)
    with pytest.raises(gmine_sql.OptionError, match="Mine with min_confidence"):
        db.mine(min_count=4).recommend([["lager"]])
