"""Mining on Spark: the same answers, and a session that stays as it was."""

import json
from contextlib import contextmanager

import pytest

import gmine_sql
from gmine_sql import DatabaseError, InputError, OptionError
from tests.helpers import SHARED, itemsets_of, needs_shared, rules_of
from tests.oracle import Oracle, random_case

pytestmark = pytest.mark.xdist_group("spark")

UNUSUAL = {
    "groupByOrdinal": False,
    "groupByAliases": False,
    "orderByOrdinal": False,
    "caseSensitive": True,
    "crossJoin.enabled": False,
    "lateralColumnAlias.enableImplicitResolution": False,
    "parser.escapedStringLiterals": True,
    "parser.quotedRegexColumnNames": True,
    "execution.arrow.useLargeVarTypes": True,
}
STRICT = {"ansi.enforceReservedKeywords": True, "ansi.doubleQuotedIdentifiers": True}


def small(spark, **options):
    db = gmine_sql.connect(spark=spark, **options)
    db.load_transactions(frame_of(spark, basket=[1, 1, 2, 2, 3], item=[*"ababa"]))
    return db


def frame_of(spark, **columns):
    """Through Arrow, which needs no Python workers."""
    import pyarrow

    return spark.createDataFrame(pyarrow.table(columns))


def state_of(spark):
    cached = spark.sparkContext._jsc.getPersistentRDDs().size()
    return spark.conf.getAll, spark.sql("SHOW VIEWS").collect(), spark.getTags(), cached


def check_against_oracle(spark, seed, where=None, counting="sql", budget=None, **options):
    baskets, edges = random_case(seed)
    weeks = [no % 3 or None for no in range(len(baskets))]
    db = gmine_sql.connect(spark=spark)
    items = [sorted(basket) for basket in baskets]
    db.load_transactions(frame_of(spark, items=items, **{"the week": weeks}), keep="the week")
    db.load_taxonomy(frame_of(spark, child=[c for c, _ in edges], parent=[p for _, p in edges]))
    if where:
        baskets = [basket for basket, week in zip(baskets, weeks) if week]
    options |= {"min_count": 2, "min_confidence": 0.6}
    run = db.mine(where=where, counting=counting, memory_budget=budget, **options)
    oracle = Oracle(baskets, edges, **options)
    assert itemsets_of(run) == oracle.maximal != {}
    assert rules_of(run) == oracle.essential != {}
    return db, oracle


@contextmanager
def settings(spark, values):
    for name, value in values.items():
        spark.conf.set(f"spark.sql.{name}", value)
    try:
        yield
    finally:
        for name in values:
            spark.conf.unset(f"spark.sql.{name}")


def test_constraints_under_settings_that_change_the_meaning_of_sql(spark):
    with settings(spark, {**UNUSUAL, "ansi.enabled": False}):
        check_against_oracle(spark, 6, max_length=2, max_consequent=1)


def test_a_segment(spark):
    # With regular expressions for names, the backticks of this condition would mean one.
    with settings(spark, {**UNUSUAL, **STRICT, "parser.quotedRegexColumnNames": False}):
        db, oracle = check_against_oracle(spark, 9, "`the week` > 0 AND '{x}' <> ''", "auto")
        itemset = max(oracle.maximal, key=len)
        assert db.count(itemset, where="`the week` > 0") == oracle.count(itemset)
    with pytest.raises(OptionError, match=r"kept columns are \['the week'\]"):
        db.mine(min_count=1, where="month = 1")
    with pytest.raises(OptionError, match="No basket meets"):
        db.mine(min_count=1, where="`the week` > 5")


def test_subtrees_are_handed_over_when_not_all_baskets_fit(spark):
    with settings(spark, {**UNUSUAL, **STRICT}):
        db, _ = check_against_oracle(spark, 7, counting="memory", budget=15)
    assert db.sql("FROM gmine.batches WHERE sql LIKE '%required_sold%'").fetchall()


@needs_shared
@pytest.mark.parametrize(("data", "support"), [("groceries", 0.01), ("completejourney", 0.02)])
def test_real_data_in_sql_alone(spark, data, support):
    lines = map(json.loads, (SHARED / "expected.jsonl").read_text().splitlines())
    (line,) = (each for each in lines if (each["data"], each["min_support"]) == (data, support))
    db = gmine_sql.connect(spark=spark)
    db.load_transactions(spark.read.parquet(str(SHARED / data / "baskets.parquet")))
    db.load_taxonomy(SHARED / data / "taxonomy.parquet")
    run = db.mine(min_support=support, min_confidence=line["min_confidence"], counting="sql")
    totals = run.itemsets.aggregate("count(*), sum(count)").fetchall()
    assert totals == [tuple(line["maximal"].values())]
    totals = run.rules.aggregate("count(*), sum(count), sum(antecedent_count)").fetchall()
    assert totals == [tuple(line["essential"].values())]
    assert db.sql("SELECT DISTINCT counted_in FROM gmine.batches").fetchall() == [("sql",)]
    assert db.sql("FROM gmine.transactions").fetchall() == []


def test_the_session_is_left_as_it_was(spark):
    frame = frame_of(spark, c0=[1, 1, 2], c1=[*"aba"]).cache()
    frame.count()
    before, db = state_of(spark), gmine_sql.connect(spark=spark)
    db.load_transactions(frame, basket="c0", item="c1")
    assert itemsets_of(db.mine(min_count=2, counting="sql")) == {frozenset("a"): 2}
    assert state_of(spark) == before

    def interrupt(_):
        if state_of(spark) != before:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        db.mine(min_count=1, counting="sql", progress=interrupt)
    assert state_of(spark) == before and frame.storageLevel.useMemory
    assert len(db.runs.fetchall()) == 1
    frame.unpersist()


def test_a_changed_or_lost_source_gives_an_error_and_no_run(spark, tmp_path):
    import pyarrow.parquet

    def write(items):
        table = pyarrow.table({"basket": [1, 1, 2, 2], "item": [*items]})
        pyarrow.parquet.write_table(table, path, compression="none")

    path, db, before = tmp_path / "baskets.parquet", gmine_sql.connect(spark=spark), state_of(spark)
    write("abab")
    db.load_transactions(spark.read.parquet(str(path)))
    write("aabb")  # The same baskets, items and row counts.
    with pytest.raises(InputError, match="have changed"):
        db.mine(min_count=1)
    path.unlink()
    with pytest.raises(DatabaseError, match=r"Spark failed: .*baskets\.parquet"):
        db.mine(min_count=1)
    assert db.runs.fetchall() == [] and state_of(spark) == before


def test_a_segment_that_moves_while_nothing_is_cached_gives_no_run(spark, monkeypatch):
    def refuse(_):
        raise RuntimeError("Caching is not supported.")

    monkeypatch.setattr(spark.catalog, "cacheTable", refuse)
    db = gmine_sql.connect(spark=spark)
    db.load_transactions(spark.sql("SELECT array('a') items, id FROM range(99)"), keep="id")
    with pytest.raises(OptionError, match="chose other baskets"):
        db.mine(min_count=1, where="hash(id, now()) > 0")
    assert db.runs.fetchall() == []


def test_a_reopened_file_keeps_its_runs_and_asks_for_the_frame(spark, tmp_path):
    with small(spark, database=tmp_path / "results.duckdb") as db:
        db.mine(min_count=2)
    with gmine_sql.connect(tmp_path / "results.duckdb", spark=spark) as db:
        assert itemsets_of(db.run()) == {frozenset("ab"): 2}
        with pytest.raises(DatabaseError, match="Load it again"):
            db.mine(min_count=2)
    with gmine_sql.connect(tmp_path / "results.duckdb") as db:
        with pytest.raises(OptionError, match="spark=spark"):
            db.mine(min_count=2)
        db.load_transactions([["c"]], if_exists="replace")
        assert db.count("c") == 1


def test_a_load_that_was_rolled_back_is_not_mined(spark):
    db = small(spark)
    with pytest.raises(ZeroDivisionError), db.transaction():
        db.load_transactions(frame_of(spark, basket=[1], item=["a"]), if_exists="replace")
        raise ZeroDivisionError
    with pytest.raises(DatabaseError, match="Load it again"):
        db.count("a")


def test_results_become_spark_tables(spark):
    db = small(spark)
    run = db.mine(min_count=2, min_confidence=1)
    assert db.to_spark(run, "shop") == ["shop_itemsets", "shop_rules"]
    rules = spark.table("shop_rules").select("antecedent", "consequent", "count")
    assert list(map(tuple, rules.collect())) == [(["b"], ["a"], 2)]
    other = db.mine(min_count=3)
    with pytest.raises(DatabaseError, match="already has shop_itemsets"):
        db.to_spark(other, "shop")
    db.to_spark(other.id, "shop", if_exists="replace")
    assert [row["items"] for row in spark.table("shop_itemsets").collect()] == [["a"]]
    assert spark.table("shop_rules").count() == 0
