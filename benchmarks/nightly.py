"""A year of nightly jobs on one file, each in a process of its own: the file's size and the time.

Each night appends a day's baskets, corrects one in a hundred of the day before last, deletes what
is older than twelve weeks, loads the taxonomy again and replaces a named run.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

from common import machine, publish, synthetic, table

import gmine_sql
from gmine_sql.store.templates import literal

WINDOW = 12 * 7
NIGHTS = 52 * 7
BASKETS_A_NIGHT = 2000
COLUMNS = {"basket": "basket_id", "item": "item", "value": "price", "keep": "day"}


def sales(db, folder, day, condition):
    """The rows of a day that meet a condition."""
    first = day * BASKETS_A_NIGHT + 1
    path = literal(str(folder / "baskets.parquet"))
    return db.sql(f"""
        SELECT basket_id, item, {day} AS day, hash(basket_id, item) % 2000 / 100 AS price
        FROM read_parquet({path})
        WHERE basket_id BETWEEN {first} AND {first + BASKETS_A_NIGHT - 1} AND {condition}
    """)


def one_night(path, night):
    """Returns the seconds from opening the file to closing it."""
    folder = synthetic(baskets=NIGHTS * BASKETS_A_NIGHT, basket_size=10)
    started = time.perf_counter()
    with gmine_sql.connect(path) as db, db.transaction():
        db.load_transactions(sales(db, folder, night, "true"), if_exists="append", **COLUMNS)
        corrected = sales(db, folder, night - 2, "basket_id % 100 = 0 AND hash(item) % 3 > 0")
        db.load_transactions(corrected, if_exists="upsert", **COLUMNS)
        db.delete_baskets(f"day <= {night - WINDOW}")
        db.load_taxonomy(folder / "taxonomy.parquet", if_exists="replace")
        db.mine(
            min_support=0.1,
            min_confidence=0.6,
            max_length=2,
            counting="memory",
            run_name="nightly",
            if_exists="replace",
        )
    return time.perf_counter() - started


def each_night(path, nights):
    """Each night's megabytes and seconds. A forked process need not load the kernels again."""
    with tempfile.TemporaryDirectory() as folder:
        one_night(Path(folder, "warm.duckdb"), 0)
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for night in nights:
            seconds = pool.apply(one_night, (path, night))
            yield path.stat().st_size / 1e6, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the results into docs/")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        nights = list(each_night(Path(folder, "nightly.duckdb"), range(NIGHTS)))
    sizes, seconds = zip(*nights)
    print(by_quarter("Median seconds a night", seconds, statistics.median), machine(), sep="\n")
    largest = by_quarter("Largest size of the file, MB", sizes, max)
    publish("pipelines.md", "nightly", largest, options.write)


def by_quarter(title, values, summarise):
    quarter = NIGHTS // 4
    rows = [
        [f"{first + 1} to {first + quarter}", f"{summarise(values[first : first + quarter]):.1f}"]
        for first in range(0, NIGHTS, quarter)
    ]
    return table(["Nights", title], rows)


if __name__ == "__main__":
    main()
