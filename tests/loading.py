"""What the tests of loading and of pipelines share."""

import gmine_sql

SHOP = [["007", "milk"], ["bread", "milk", "tea"], ["tea"]]
ROWS = [(key, item) for key, basket in enumerate(SHOP, 1) for item in basket]
CSV = "basket,item\n" + "".join(f"{key},{item}\n" for key, item in ROWS)


def written(folder, content, name="sales.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def keyed_baskets(db, schema="gmine"):
    query = f"SELECT basket, list(item ORDER BY item) FROM {schema}.transactions GROUP BY basket"
    return dict(db.sql(query).fetchall())


def baskets_of(db):
    """The baskets that have items, sorted."""
    return sorted(keyed_baskets(db).values())


def read(source, **options):
    db = gmine_sql.connect()
    db.load_transactions(source, **options)
    return baskets_of(db)


def edges_of(db, schema="gmine"):
    return set(db.sql(f"SELECT item, ancestor FROM {schema}.closure WHERE distance = 1").fetchall())


def contents(db):
    """Every row of every table in the schema."""
    query = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'gmine'"
    return {
        table: db.sql(f"FROM gmine.{table} ORDER BY ALL").fetchall()
        for (table,) in db.sql(query).fetchall()
    }
