"""Real files, as their users get them, give the independently computed answers."""

import json

import gmine_sql
from tests.helpers import SHARED, needs_shared

pytestmark = needs_shared


def check(db, data):
    lines = map(json.loads, (SHARED / "expected.jsonl").read_text().splitlines())
    line = max((each for each in lines if each["data"] == data), key=lambda x: x["min_support"])
    run = db.mine(min_support=line["min_support"])
    assert run.info["baskets"] == line["baskets"]
    totals = run.itemsets.aggregate("count(*), sum(count)").fetchall()
    assert totals == [tuple(line["maximal"].values())]


def test_groceries():
    db, raw = gmine_sql.connect(), SHARED / "groceries" / "raw"
    db.load_transactions(raw / "groceries.csv", format="baskets")
    db.load_taxonomy(raw / "groceries_itemInfo.csv", item="labels", levels=["level2", "level1"])
    check(db, "groceries")


def test_complete_journey():
    db, raw = gmine_sql.connect(), SHARED / "completejourney" / "raw"
    db.load_transactions(raw / "transactions.parquet", basket="basket_id", item="product_id")
    levels = ["product_type", "product_category", "department"]
    summary = db.load_taxonomy(raw / "products.parquet", item="product_id", levels=levels)
    assert summary.missing_from_taxonomy == 17
    check(db, "completejourney")


def test_fruithut():
    db, raw = gmine_sql.connect(), SHARED / "fruithut" / "raw"
    db.load_transactions(raw / "fruithut_original.txt", format="spmf")
    db.load_taxonomy(raw / "fruithut_taxonomy.txt")
    check(db, "fruithut")


def test_foodmart():
    """The raw sales are one month, and the answers are for all of `baskets.parquet`."""
    db, raw = gmine_sql.connect(), SHARED / "foodmart" / "raw"
    basket = ["time_id", "customer_id", "store_id"]
    sales = raw / "sales_fact_dec_1998.csv"
    summary = db.load_transactions(sales, basket=basket, item="product_id")
    counts = db.sql(f"SELECT count(*), count(DISTINCT ({', '.join(basket)})) FROM '{sales}'")
    assert [(summary.rows, summary.baskets)] == counts.fetchall()
    products = db.sql(
        f"FROM '{raw}/product.csv' JOIN '{raw}/product_class.csv' USING (product_class_id)"
    )
    levels = [f"product_{each}" for each in ("subcategory", "category", "department", "family")]
    assert db.load_taxonomy(products, item="product_id", levels=levels).missing_from_taxonomy == 0
    all_sales = f"SELECT basket_id, split_part(item, ' ', 1) FROM '{raw.parent}/baskets.parquet'"
    db.load_transactions(db.sql(all_sales), if_exists="replace")
    check(db, "foodmart")
