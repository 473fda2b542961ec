"""A file that another database attaches, as dashboards and warehouses do."""

import duckdb

import gmine_sql
from gmine_sql.store.definition import objects
from tests.helpers import FIXTURES


def test_every_view_reads_the_same_when_attached(tmp_path):
    path = tmp_path / "shop.duckdb"
    with gmine_sql.connect(path) as db:
        db.load_transactions(FIXTURES / "shop" / "sales.csv")
        products = FIXTURES / "shop" / "products.csv"
        db.load_taxonomy(products, item="product", levels=["category", "department"])
        db.mine(min_support=0.1, min_confidence=0.6)
        names = db.sql("SELECT view_name FROM duckdb_views() WHERE schema_name = 'gmine'")
        expected = {
            view: db.sql(f"FROM gmine.{view} ORDER BY ALL").fetchall()
            for (view,) in names.fetchall()
        }
    with duckdb.connect() as host:
        for name in objects():
            host.execute(f"CREATE TABLE {name} (not_ours INTEGER)")
        host.execute(f"ATTACH '{path}' AS shop (READ_ONLY)")
        assert expected["items"]
        for view, rows in expected.items():
            assert host.sql(f"FROM shop.gmine.{view} ORDER BY ALL").fetchall() == rows, view
