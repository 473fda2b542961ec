"""The time to load a million baskets in each shape, beside the same data with one item a row."""

import re
import tempfile
from functools import partial
from pathlib import Path

import duckdb
from common import arguments, medians, publish, table

import gmine_sql

BASKETS = 10**6
PLACES = range(10)
PIVOTED = [f"product {number}" for number in range(40)]
ANSWERS = ", ".join(f"'answer ' || hash(range * 10 + {i}) % 5 AS q{i}" for i in PLACES)

# A basket has from 1 to 10 of 1,000 products, or of 40 in a pivot. A survey has 10 questions.
DATA = f"""
CREATE MACRO drawn(basket, products) AS list_distinct(list_transform(
    range((hash(basket) % 10)::INTEGER + 1),
    lambda place: 'product ' || hash(basket * 10 + place) % products
));
CREATE TABLE lists AS SELECT range AS basket, drawn(range, 1000) AS goods FROM range({BASKETS});
CREATE TABLE few AS SELECT range AS basket, drawn(range, 40) AS goods FROM range({BASKETS});
CREATE TABLE survey AS
SELECT range AS basket, {ANSWERS} FROM range({BASKETS});
CREATE VIEW sold AS SELECT basket, unnest(goods) AS item FROM lists;
CREATE VIEW few_sold AS SELECT basket, unnest(goods) AS item FROM few;
CREATE VIEW answers AS SELECT basket, question || '=' || answer AS item
FROM (UNPIVOT survey ON COLUMNS('q') INTO NAME question VALUE answer);
CREATE VIEW sold_with_days AS
FROM sold UNION ALL SELECT basket, 'weekday=' || basket % 7 FROM lists;
"""
QUANTITIES = ", ".join(
    f"list_contains(goods, '{name}')::INTEGER * 2 AS \"{name}\"" for name in PIVOTED
)

# For each shape: its query, its options, and the view with the same data as rows.
SHAPES = {
    "Ten item columns": (
        f"SELECT basket, {', '.join(f'goods[{i + 1}] AS item{i}' for i in PLACES)} FROM lists",
        {"items": [f"item{i}" for i in PLACES]},
        "sold",
    ),
    "Lists as `['a', 'b']`": (
        "SELECT basket, '[''' || array_to_string(goods, ''', ''') || ''']' AS goods FROM lists",
        {"items": "goods"},
        "sold",
    ),
    "Lists as `{a,b}`": (
        "SELECT basket, '{' || array_to_string(goods, ',') || '}' AS goods FROM lists",
        {"items": "goods"},
        "sold",
    ),
    "Lists as JSON": (
        "SELECT basket, to_json(goods)::VARCHAR AS goods FROM lists",
        {"items": "goods"},
        "sold",
    ),
    "Lists as R's `c()`": (
        "SELECT basket, 'c(\"' || array_to_string(goods, '\", \"') || '\")' AS goods FROM lists",
        {"items": "goods"},
        "sold",
    ),
    "A pivot of 40 products": (
        f"SELECT basket, {QUANTITIES} FROM few",
        {"format": "onehot"},
        "few_sold",
    ),
    "A survey of ten questions": ("FROM survey", {"attributes": "*"}, "answers"),
    "Rows with an attribute": (
        "SELECT *, basket % 7 AS weekday FROM sold",
        {"item": "item", "attributes": "weekday"},
        "sold_with_days",
    ),
    "Rows with a filter": (
        "SELECT *, 1 + basket % 5 AS quantity FROM sold",
        {"filter": "quantity > 0"},
        "sold",
    ),
    "Rows with labels": ("SELECT *, upper(item) AS name FROM sold", {"label": "name"}, "sold"),
}


def loaded(path, **options):
    with gmine_sql.connect() as db:
        summary = db.load_transactions(path, basket="basket", **options)
    return summary.baskets, summary.items, summary.rows


def shapes(chosen):
    connection, rows = duckdb.connect(), []
    connection.execute(DATA)
    for name, (query, options, as_rows) in SHAPES.items():
        if not re.search(chosen.only, name):
            continue
        rows.append([name])
        for ending in ("csv", "parquet"):
            with tempfile.TemporaryDirectory() as scratch:
                shaped, plain = Path(scratch, f"shaped.{ending}"), Path(scratch, f"rows.{ending}")
                connection.execute(f"COPY ({query}) TO '{shaped}'; COPY {as_rows} TO '{plain}'")
                jobs = {"shape": partial(loaded, shaped, **options), "rows": partial(loaded, plain)}
                seconds, results = medians(jobs, chosen.repeats)
            assert results["shape"] == results["rows"], results
            ratio = seconds["shape"] / seconds["rows"]
            rows[-1] += [f"{seconds['shape']:.2f}", f"{seconds['rows']:.2f}", f"{ratio:.1f}"]
        print(*rows[-1], flush=True)
    header = ["Shape", "CSV, s", "As rows, s", "Ratio", "Parquet, s", "As rows, s", "Ratio"]
    return table(header, rows)


if __name__ == "__main__":
    given = arguments(__doc__).parse_args()
    publish("performance.md", "shapes", shapes(given), given.write)
