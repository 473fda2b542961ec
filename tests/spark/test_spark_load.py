"""A DataFrame loads as the same rows do in DuckDB, and what cannot work says so."""

import pytest

import gmine_sql
from gmine_sql import DatabaseError, InputError, OptionError
from tests.helpers import itemsets_of

pyarrow = pytest.importorskip("pyarrow")
pytestmark = pytest.mark.xdist_group("spark")

NAN = float("nan")
SOURCES = {
    "untidy text": (
        {
            "the `key`.{x}": ["1", " 1", "1.0", "2", "2", "", None, "3", "4\u00a0", "4"],
            "it'em": ["a", "a ", "b", "A", "b", "c", "d", " ", None, "z"],
        },
        {"basket": "the `key`.{x}", "item": "it'em", "match": "loose"},
    ),
    "a compound key and numbers": (
        {
            "till": [2**53] * 2 + [2**53 + 1] * 4,  # As doubles, these would be one.
            "no": [1.0, 1.0, 1.0, 1.0, NAN, 1.0],
            "sku": [501.0, 1.5, 501.0, 1.5, 7.0, 501.0],
        },
        {"basket": ["till", "no"], "item": "sku"},
    ),
    "NaN as an item": ({"basket": [1, 2, 3], "item": [501.0, NAN, None]}, {}),
    "arrays with a key": ({"order": [1, 1, 2, 3], "x": [["a"], ["a", "b"], [], None]}, {}),
    "equal arrays with no key": ({"x": [["a", "b"], ["a", "b"], ["b", "b"]]}, {"items": "x"}),
    "separated text": ({"x": ["a|b", "a | b", "b"]}, {"items": "x", "item_separator": "|"}),
}


@pytest.mark.parametrize("name", SOURCES)
def test_the_same_summary_and_counts_as_in_duckdb(spark, name):
    columns, options = SOURCES[name]
    table, found = pyarrow.table(columns), []
    for source in (table, spark.createDataFrame(table)):
        db = gmine_sql.connect(spark=spark)
        db.load_taxonomy([("a", "top"), ("b", "top"), ("501", "top")])
        summary = db.load_transactions(source, **options)
        found.append((summary, itemsets_of(db.mine(min_count=1, itemsets="frequent"))))
    assert found[0] == found[1]


def test_a_collation_merges_neither_keys_nor_items(spark):
    frame = spark.sql("""
        SELECT basket, array(item) AS item, region FROM (
            SELECT col1 COLLATE UTF8_LCASE basket, col2 COLLATE UTF8_LCASE item,
                col3 COLLATE UTF8_LCASE region
            FROM VALUES ('a', 'milk', 'N'), ('A', 'Milk', 'n'), ('A', 'milk', 'n'), ('b', 'x', 's')
        )
    """)
    db = gmine_sql.connect(spark=spark)
    assert db.load_transactions(frame, basket="basket", keep="region", match="exact").baskets == 3
    run = db.mine(min_count=1, itemsets="frequent", where="region = 'n'")
    assert itemsets_of(run) == {
        frozenset(["milk"]): 2,
        frozenset(["Milk"]): 1,
        frozenset(["milk", "Milk"]): 1,
    }


def test_what_cannot_work_says_so(spark):
    db = gmine_sql.connect(spark=spark)
    frame = spark.sql("FROM VALUES (1, 'a', 5), (1, 'b', 6) AS rows(basket, item, day)")
    for source, options, error, message in [
        (frame, {"item": "sku"}, InputError, "has no column 'sku'"),
        (frame, {"format": "onehot"}, OptionError, "not for a Spark DataFrame"),
        (frame, {"load_name": "May"}, OptionError, "load_name"),
        (frame, {"keep": "day"}, InputError, "'day' varies within the basket '1'"),
        (frame.limit(0), {}, InputError, "has no rows"),
        (frame.selectExpr("uuid() AS basket", "raise_error('no') item"), {}, DatabaseError, "no"),
        (frame.groupBy("basket"), {}, OptionError, "only a SQL DataFrame"),
        (spark.readStream.format("rate").load(), {}, OptionError, "streaming"),
        (spark.newSession().range(1), {}, OptionError, "another SparkSession"),
    ]:
        with pytest.raises(error, match=message):
            db.load_transactions(source, **options)
    db.load_transactions(frame)
    with pytest.raises(DatabaseError, match="already loaded"):
        db.load_transactions(frame)
    with pytest.raises(OptionError, match="union of old and new"):
        db.load_transactions(frame, if_exists="append")
    with pytest.raises(OptionError, match="spark=spark"):
        gmine_sql.connect().load_transactions(frame)
    with pytest.raises(OptionError, match="must be a SparkSession"):
        gmine_sql.connect(spark="local")
