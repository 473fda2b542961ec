"""How often `compare` finds a difference between random halves, and what it makes of planted ones.

    python benchmarks/compare_halves.py --data FOLDER [--only groceries] [--write]

The halves of households need FOLDER/completejourney/raw, with its transactions and products.
"""

import re

import duckdb
from common import arguments, publish, table

import gmine_sql

NAMES = ("groceries", "fruithut", "hpo", "completejourney")
HOUSEHOLDS = "completejourney, by household"


def drawn(key, seed):
    """SQL for a seeded random number in range(1000), the same for all rows with one key."""
    return f"md5_number_lower(concat({key}, '/', {seed})) % 1000"


def halves(seed):
    return f"{drawn('unit', seed)} < 500", f"{drawn('unit', seed)} >= 500"


def loaded(folder, rows="FROM sales"):
    """`rows` is a query on `sales(basket_id, item, unit)`. Halves are drawn by `unit`."""
    connection = duckdb.connect()
    sales = connection.read_parquet(str(folder / "baskets.parquet"))
    sales.select("basket_id, item, basket_id AS unit").create("sales")
    db = gmine_sql.connect(connection)
    db.load_transactions(db.sql(rows), basket="basket_id", item="item", keep=["unit"])
    db.load_taxonomy(folder / "taxonomy.parquet", child="child", parent="parent")
    return db


def households(folder):
    db = gmine_sql.connect()
    sales = duckdb.read_parquet(str(folder / "raw" / "transactions.parquet"))
    sales = sales.select("basket_id, product_id, household_id AS unit")
    db.load_transactions(sales, basket="basket_id", item="product_id", customer="unit")
    levels = ["department", "product_category", "product_type"]
    db.load_taxonomy(folder / "raw" / "products.parquet", item="product_id", levels=levels)
    return db


def on_halves(db, seeds):
    """How many of the splits show any difference."""
    return f"{sum(len(db.compare(*halves(seed))) > 0 for seed in range(seeds))} of {seeds}"


def planted(folder, db):
    """The rank of a planted change, and the number of rows that it and a planted season give."""
    best = "SELECT item FROM sales GROUP BY item ORDER BY count(*) DESC, item LIMIT 21"
    sellers = [item for (item,) in db.sql(best).fetchall()]
    seasonal, one, other = (str(duckdb.ConstantExpression(sellers[at])) for at in (4, 10, 20))
    a, b = halves(0)
    season = f"FROM sales WHERE NOT (item = {seasonal} AND {b} AND {drawn('unit', -1)} < 800)"
    change = f"""
        FROM sales UNION SELECT basket_id, {other}, unit FROM sales
        WHERE item = {one} AND {a} AND {drawn("unit", -1)} < 500"""
    pairs = [{*row[:2]} for row in loaded(folder, change).compare(a, b).fetchall()]
    wanted = {str(sellers[10]), str(sellers[20])}
    edges = duckdb.read_parquet(str(folder / "taxonomy.parquet")).select("child, parent").fetchall()
    near = wanted | {str(parent) for child, parent in edges if str(child) in wanted}
    found = "missed"
    if rows := [row for row, pair in enumerate(pairs) if pair <= near]:
        found = f"row {rows[0] + 1} of {len(pairs)}" + ", one level up" * (pairs[rows[0]] != wanted)
    return found, len(loaded(folder, season).compare(a, b))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    options, rows = parser.parse_args(), []
    if options.data is None:
        parser.error("--data is required")
    for name in (*NAMES, HOUSEHOLDS):
        if not re.search(options.only, name):
            continue
        if name == HOUSEHOLDS:
            db = households(options.data / "completejourney")
            rows.append([name, on_halves(db, options.seeds), "", ""])
        else:
            db = loaded(options.data / name)
            rows.append([name, on_halves(db, options.seeds), *planted(options.data / name, db)])
        print(*rows[-1], sep=" | ", flush=True)
    header = ["Data", "Halves that differ", "Planted change", "Rows for a season"]
    publish("comparisons.md", "halves", table(header, rows), options.write)


if __name__ == "__main__":
    main()
