"""gmine_sql on Spark against Spark ML's FPGrowth, on one SparkSession and from the same files.

    python benchmarks/spark.py --data FOLDER

FOLDER holds completejourney/baskets.parquet and completejourney/taxonomy.parquet.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession, functions

import gmine_sql


class Ours(NamedTuple):
    load_seconds: float
    mine_seconds: float
    maximal: dict[frozenset[str], int]
    rows: int
    baskets: int
    batches: list[tuple[int, float]]
    """The counts and the seconds of each counting query."""

    @property
    def seconds(self) -> float:
        return self.load_seconds + self.mine_seconds


def start_spark(cores: int) -> SparkSession:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "12g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate()


def ours(spark: SparkSession, folder: Path, support: float, counting: str) -> Ours:
    started = time.perf_counter()
    with gmine_sql.connect(spark=spark) as db:
        db.load_taxonomy(folder / "taxonomy.parquet")
        summary = db.load_transactions(spark.read.parquet(str(folder / "baskets.parquet")))
        loaded = time.perf_counter()
        run = db.mine(min_support=support, counting=counting, progress=False)
        mined = time.perf_counter()
        maximal = {frozenset(i): n for i, n in run.itemsets.select("items, count").fetchall()}
        queries = "FROM gmine.batches WHERE counted_in = 'sql' AND sql LIKE '%wanted%'"
        batches = db.sql(queries).select("counts, seconds").fetchall()
    return Ours(loaded - started, mined - loaded, maximal, summary.rows, summary.baskets, batches)


def fp_growth(spark: SparkSession, folder: Path, support: float, cores: int) -> tuple[float, dict]:
    """The seconds to cached frequent itemsets, and the maximal ones among them.

    Off the clock, the peer gets the closure with integers for names, and its answer is reduced.
    It has one partition a core, since more of them make it slower.
    """
    with gmine_sql.connect() as db:
        db.load_transactions(folder / "baskets.parquet")
        db.load_taxonomy(folder / "taxonomy.parquet")
        names = dict(db.sql("SELECT item_id, item FROM gmine.items").fetchall())
        closure = db.sql(
            "SELECT item, list(DISTINCT ancestor_id) AS ids, item_id "
            "FROM gmine.lineage JOIN gmine.item_names USING (item_id) GROUP BY ALL"
        ).to_arrow_table()
    lineage = dict(zip(closure["item_id"].to_pylist(), map(set, closure["ids"].to_pylist())))

    started = time.perf_counter()
    ancestry = functions.broadcast(spark.createDataFrame(closure.select(["item", "ids"])))
    rows = spark.read.parquet(str(folder / "baskets.parquet"))
    extended = (
        rows.join(ancestry, "item")
        .repartition(cores, rows.columns[0])
        .groupBy(rows.columns[0])
        .agg(functions.expr("array_distinct(flatten(collect_list(ids))) AS items"))
        .select("items")
        .cache()
    )
    found = FPGrowth(minSupport=support, numPartitions=cores).fit(extended).freqItemsets.cache()
    found.count()
    seconds = time.perf_counter() - started

    table = found.toArrow()
    spark.catalog.clearCache()
    counts = dict(zip(map(frozenset, table["items"].to_pylist()), table["freq"].to_pylist()))
    covered = {itemset - {item} for itemset in counts for item in itemset}
    maximal = {}
    for itemset in counts.keys() - covered:
        ancestors = set().union(*(lineage[item] - {item} for item in itemset))
        maximal[frozenset(names[item] for item in itemset - ancestors)] = counts[itemset]
    return seconds, maximal


def unit_costs(sql: Ours, cores: int) -> list[str]:
    """What the estimate in docs/spark.md is made from. Each includes its queries' start."""
    counts, seconds = map(sum, zip(*sql.batches))
    words = counts * sql.baskets / 64
    return [
        f"{sql.rows:,}",
        f"{sql.load_seconds * cores / sql.rows * 1e6:.1f}",
        f"{(sql.mine_seconds - seconds) * cores / sql.rows * 1e6:.1f}",
        f"{len(sql.batches)}",
        f"{counts:,}",
        f"{seconds * cores / words * 1e9:.0f}",
    ]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] + ["--:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def note(line: str) -> None:
    """FPGrowth takes minutes, so say how far the benchmark is."""
    print(line, file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    journey, cores = arguments.data.resolve() / "completejourney", arguments.cores

    spark, times, costs = start_spark(cores), [], []
    with tempfile.TemporaryDirectory() as scratch:
        warm_up, synthetic = Path(scratch, "warm_up"), Path(scratch, "synthetic")
        gmine_sql.generate(warm_up, baskets=20_000, seed=1)
        gmine_sql.generate(synthetic, baskets=10**6)
        for title, folder, support in [
            (None, warm_up, 0.02),
            ("completejourney", journey, 0.01),
            ("synthetic, 1M baskets", synthetic, 0.02),
        ]:
            sql, auto = (ours(spark, folder, support, counting) for counting in ("sql", "auto"))
            note(f"{folder.name}: sql {sql.seconds:.1f} s, auto {auto.seconds:.1f} s")
            peer, expected = fp_growth(spark, folder, support, cores)
            note(f"{folder.name}: FPGrowth {peer:.1f} s")
            if not sql.maximal == auto.maximal == expected:
                raise SystemExit(f"The answers differ on {folder.name}.")
            if title:
                ratios = [f"{run.seconds:.1f} s ({peer / run.seconds:.1f}x)" for run in (sql, auto)]
                times.append([title, str(support), f"{len(expected):,}", f"{peer:.1f} s", *ratios])
                costs.append([title, *unit_costs(sql, cores)])
    print(f"Spark {spark.version}, local[{cores}]\n")
    spark.stop()
    print_table(["Data", "Support", "Maximal sets", "FPGrowth", '`"sql"`', '`"auto"`'], times)
    units = ["Load, core-µs a row", "Encoding, core-µs a row", "Queries", "Counts"]
    print_table(["Data", "Rows", *units, "Counting, core-ns a word"], costs)


if __name__ == "__main__":
    main()
