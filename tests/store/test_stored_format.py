"""What format 2 holds, and how it takes new options, columns and views."""

import json

import duckdb
import numpy as np
import pytest

import gmine_sql
from gmine_sql.store import definition
from gmine_sql.store.writer import RunWriter
from tests.helpers import loaded

BASKETS = [["tea", "jam"], ["tea", "jam"], ["tea", "oats"], ["oats"], ["jam"], ["oats"], ["figs"]]


def record(relation):
    [row] = relation.fetchall()
    return dict(zip(relation.columns, row))


def test_a_run_keeps_what_it_reports_and_no_more():
    db = loaded(BASKETS)
    reported = {
        "min_support": 0.1 + 0.2,
        "where": "a = 'é\"\\' -- {g}",
        "adjust_for": ["store", "null"],
        "technique_1": np.int64(2**62 + 1),
        "a_counter_of_tomorrow": 3,
        "plan": {"counter": "sql", "slabs": np.arange(2)},
    }
    with db._operation(write=True) as session:
        info = RunWriter(session, 10).finish(lambda: reported, None)
    assert info == db.run().info == record(db.runs)
    for name in ("min_support", "where", "adjust_for", "technique_1"):
        assert info[name] == reported[name]
    assert json.loads(info["plan"]) == {"counter": "sql", "slabs": [0, 1]}
    assert info["technique_2"] is info["search_for_findings"] is None
    assert json.loads(record(db.sql("FROM gmine.run_rows"))["details"])["a_counter_of_tomorrow"]


def test_every_option_and_counter_of_a_run_has_a_column():
    db = loaded(BASKETS)
    run = db.mine(min_count=1, min_confidence=0.5)
    assert set(json.loads(record(db.sql("FROM gmine.run_rows"))["details"])) <= set(run.info)


@pytest.mark.parametrize("option", ["max_length", "max_consequent", "threads"])
@pytest.mark.parametrize("value", [2**31, 2**62 - 1])
def test_large_options_are_stored(option, value):
    db = loaded(BASKETS)
    run = db.mine(min_count=1, min_confidence=0.5, **{option: value})
    assert run.info[option] == (1024 if option == "threads" else value)
    assert set(run.expand_rules()) == set(db.mine(min_count=1, min_confidence=0.5).expand_rules())


def test_no_text_of_a_run_steers_a_terminal():
    code = "\x1b[2J\x9b\u202e"
    db = loaded([[f"{code}{item}" for item in basket] for basket in BASKETS])
    run = db.mine(min_count=1, min_confidence=0.5, run_name=code, exclude=f"{code}figs")
    texts = [f(each) for each in (run, run.summary(), db.profile()) for f in (repr, str)]
    db.close()
    assert not set("\x1b\x9b\u202e") & set("".join([*texts, str(run)]))
    assert r"\x1b[2J" in repr(run)


def test_a_finding_has_the_measures_of_its_rule_and_goes_with_its_run():
    connection = duckdb.connect()
    db = loaded(BASKETS, database=connection)
    for _ in range(2):
        run = db.mine(min_count=2, min_confidence=0.5)
        connection.execute(f"""
            INSERT INTO gmine.finding_rows BY NAME
            SELECT * EXCLUDE (consequent_nos, focus_no, focus_lift),
                consequent_nos[1] AS consequent_no,
                1 AS rank, 0.5 AS expected_count, 0.01 AS q_value, 2 AS customers, 7 AS excess_value
            FROM gmine.rule_rows WHERE run_id = {run.id} AND rule_id = 1
        """)
    rule = record(run.rules.filter("rule_id = 1"))
    own = {"rank": 1, "expected_count": 0.5, "stratified_lift": 4, "q_value": 0.01}
    own |= {"customers": 2, "excess_value": 7}
    measured = record(db.sql(f"FROM gmine.measured_finding_rows WHERE run_id = {run.id}"))
    assert measured == rule | own | {"focus_lift": rule["adjusted_lift"]}
    assert record(db.sql("FROM gmine.latest_findings")).items() <= measured.items()
    db.drop_run(run.id)
    assert db.sql("SELECT run_id FROM gmine.findings").fetchall() == [(1,)]


def test_views_parsed_under_integer_division_are_right():
    connection = duckdb.connect()
    db = loaded(BASKETS, database=connection)
    db.mine(min_count=1, min_confidence=0.3)
    queries = [f"FROM gmine.{view} ORDER BY ALL" for view in ("rules", "itemsets")]
    before = [db.sql(query).fetchall() for query in queries]
    connection.execute("SET integer_division = true")
    connection.execute(definition.create_views("gmine"))
    assert [db.sql(query).fetchall() for query in queries] == before


@pytest.mark.parametrize("read_only", [False, True])
def test_a_file_gains_what_its_version_lacked(tmp_path, read_only):
    path = tmp_path / "shop.duckdb"
    with loaded(BASKETS, database=path) as db:
        expected = db.mine(min_count=1, min_confidence=0.5).rules.fetchall()
    with duckdb.connect(path) as connection:
        connection.execute("""
            CREATE OR REPLACE VIEW gmine.rules AS SELECT 1 AS run_id;
            ALTER TABLE gmine.sold_items DROP COLUMN attribute;
            DROP TABLE gmine.finding_rows;
            UPDATE gmine.gmine_dataset SET digest = 'earlier'
        """)
    with gmine_sql.connect(path, read_only=read_only) as db:
        assert db.run().rules.fetchall() == expected
        assert db.count("tea") == 3


def test_opening_a_current_file_writes_nothing(tmp_path):
    path = tmp_path / "shop.duckdb"
    loaded(BASKETS, database=path).close()
    before = path.read_bytes()
    gmine_sql.connect(path).close()
    assert path.read_bytes() == before
