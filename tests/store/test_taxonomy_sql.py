"""The views that know the taxonomy, from a plain DuckDB connection."""

import duckdb
import pytest

import gmine_sql
from tests.helpers import loaded
from tests.oracle import Oracle, random_case

SEEDS = [0, 2, 5, 6]


@pytest.fixture(params=["opened", "attached"])
def client(request, tmp_path):
    """Renames `mined.duckdb`, and gives a function that runs SQL with `{g}` as its schema."""

    def open_client():
        path = (tmp_path / "mined.duckdb").rename(tmp_path / "renamed.duckdb")
        if request.param == "opened":
            connection, schema = duckdb.connect(path, read_only=True), "gmine"
        else:
            connection, schema = duckdb.connect(), "other.gmine"
            host = loaded([["x", "y"]], [("x", "z")], database=connection)
            host.mine(min_count=1, min_confidence=1)
            connection.execute(f"ATTACH '{path}' AS other (READ_ONLY)")
        request.addfinalizer(connection.close)
        return lambda query: sorted(connection.sql(query.format(g=schema)).fetchall())

    return open_client


@pytest.mark.parametrize("seed", SEEDS)
def test_views_equal_the_definitions(client, tmp_path, seed):
    baskets, edges = random_case(seed)
    oracle = Oracle(baskets, edges, 2, 0.6)
    with loaded(baskets, edges, database=tmp_path / "mined.duckdb") as db:
        db.mine(min_count=1, min_confidence=1)
        run = db.mine(min_count=2, min_confidence=0.6)
        stored, itemsets = sorted(run.rules.fetchall()), sorted(run.itemsets.fetchall())
    ask = client()

    assert stored
    assert ask("FROM {g}.latest_rules") == stored
    assert ask("FROM {g}.latest_itemsets") == itemsets
    assert ask("SELECT item, ancestor FROM {g}.closure") == sorted(
        (item, above) for item in oracle.items for above in {item, *oracle.ancestors(item)}
    )
    assert ask("SELECT rule_id, side, item, under FROM {g}.rule_items WHERE run_id = 2") == sorted(
        (rule_id, side, item, above)
        for _, rule_id, antecedent, consequent, *_ in stored
        for side, items in (("antecedent", antecedent), ("consequent", consequent))
        for item in items
        for above in {item, *oracle.ancestors(item)}
    )
    assert ask("SELECT rule_id, basket FROM {g}.rule_baskets WHERE run_id = 2") == sorted(
        (rule_id, str(key))
        for _, rule_id, antecedent, consequent, *_ in stored
        for key, basket in enumerate(oracle.baskets, 1)
        if oracle.within(frozenset(antecedent + consequent), basket)
    )


def sales(weeks):
    return [{"basket": week, "week": week, "item": item} for week in weeks for item in "ab"]


def test_rule_baskets_keeps_to_the_runs_segment(client, tmp_path):
    with gmine_sql.connect(tmp_path / "mined.duckdb") as db:
        db.load_transactions(sales([1, 2, 3]), keep="week")
        db.mine(min_count=1, min_confidence=1, where="week <= 2")
        db.mine(min_count=1, min_confidence=1)
    found = client()("SELECT run_id, basket FROM {g}.rule_baskets WHERE rule_id = 1")
    assert found == [(1, "1"), (1, "2"), (2, "1"), (2, "2"), (2, "3")]


def test_rule_baskets_says_when_the_baskets_have_changed(client, tmp_path):
    with gmine_sql.connect(tmp_path / "mined.duckdb") as db:
        db.load_transactions(sales([1]), keep="week")
        db.mine(min_count=1, min_confidence=1)
        db.load_transactions(sales([2]), keep="week", if_exists="append")
        db.mine(min_count=1, min_confidence=1)
    ask = client()
    assert len(ask("FROM {g}.rule_baskets WHERE run_id = 2 AND rule_id = 1")) == 2
    assert len(ask("FROM {g}.rule_items WHERE run_id = 1")) == 4
    with pytest.raises(duckdb.Error, match="have changed since run 1"):
        ask("FROM {g}.rule_baskets WHERE run_id = 1")
