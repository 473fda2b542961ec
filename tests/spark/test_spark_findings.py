"""Findings on Spark are those of DuckDB."""

import pytest

import gmine_sql
from gmine_sql import OptionError
from tests.load.test_values_and_customers import SALES
from tests.spark.test_spark import STRICT, UNUSUAL, settings, state_of

pytestmark = pytest.mark.xdist_group("spark")

FIGURES = "count, antecedent_count, expected_count, q_value, customers"


def loaded(source, **options):
    db = gmine_sql.connect(**options)
    db.load_transactions(source, basket="basket", item="item", keep="store", customer="household")
    db.load_taxonomy([(f"p{no}", "twenties") for no in (20, 21, 22)])
    return db


@pytest.fixture(scope="module")
def sales():
    with gmine_sql.connect() as db:
        db.sql(SALES)
        return db.sql("SELECT * REPLACE (household::INT AS household) FROM sales").to_arrow_table()


@pytest.mark.parametrize(
    ("counting", "where", "unusual"), [("sql", None, UNUSUAL), ("auto", "store > 0", STRICT)]
)
def test_findings_by_store_and_customer(spark, sales, counting, where, unusual):
    options = {"min_count": 100, "min_confidence": 0.4, "adjust_for": ["STORE"], "where": where}
    expected = loaded(sales).mine(**options).findings
    with settings(spark, unusual):
        before = state_of(spark)
        db = loaded(spark.createDataFrame(sales), spark=spark)
        run = db.mine(counting=counting, **options)
        assert state_of(spark) == before
    sides = expected.select("rank, antecedent, consequent").fetchall()
    assert run.findings.select("rank, antecedent, consequent").fetchall() == sides != []
    for found, wanted in zip(
        *(each.select(FIGURES).fetchall() for each in (run.findings, expected))
    ):
        assert found == pytest.approx(wanted, rel=1e-9, abs=0)
    db.to_spark(run, counting, findings=True)
    written = spark.table(f"{counting}_findings").select("rank", "antecedent", "consequent")
    assert sorted(map(tuple, written.collect())) == sides


def test_amounts_and_unknown_columns_are_refused(spark, sales):
    frame = spark.createDataFrame(sales)
    db = loaded(frame, spark=spark)
    with pytest.raises(OptionError, match="value= does not work on a Spark DataFrame"):
        db.load_transactions(frame, value="spent", if_exists="replace")
    with pytest.raises(OptionError, match="adjust_for: there is no kept column 'week'"):
        db.mine(min_count=100, min_confidence=0.4, adjust_for=["week"])
