"""A file under a nightly job stops growing. benchmarks/nightly.py measures a whole year."""

import gmine_sql

STORED_ROWS = "SELECT table_name, estimated_size FROM duckdb_tables()"
"""DuckDB counts deleted rows here until it reclaims their space."""


def test_nothing_that_is_deleted_or_replaced_piles_up(tmp_path):
    rows_by_night = []
    for night in range(7):
        with gmine_sql.connect(tmp_path / "shop.duckdb") as db, db.transaction():
            rows_by_night.append(dict(db.sql(STORED_ROWS).fetchall()))
            sales = db.sql(f"""
                SELECT {night} * 100 + range AS basket, {night} AS day,
                    unnest(['a' || range % 2, 'b' || range % 4, 'new {night}']) AS item
                FROM range(100)
            """)
            db.load_transactions(sales, keep="day", if_exists="upsert")
            db.delete_baskets(f"day < {night - 1}")
            db.load_taxonomy([("a0", "a"), ("a1", "a")], if_exists="replace")
            db.mine(
                min_count=60,
                counting="memory",
                min_confidence=0.6,
                where="day >= 0",
                run_name="n",
                if_exists="replace",
            )
    early, late = rows_by_night[:5], rows_by_night[5:]
    for table in rows_by_night[0]:
        assert max(rows[table] for rows in late) <= max(rows[table] for rows in early), table
    assert rows_by_night[-1]["run_rows"] == 1
