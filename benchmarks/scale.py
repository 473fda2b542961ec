"""Large data and tight memory."""

import json
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb
from common import arguments, load, medians, publish, synthetic, table, timed, warm_up

import gmine_sql

JOB = """
import json, resource, sys, time, duckdb, gmine_sql
folder, file, limit = sys.argv[1:]
connection = duckdb.connect(file, config={"memory_limit": limit} if limit else {})
connection.execute("SET enable_progress_bar = false")
db, started = gmine_sql.connect(connection), time.perf_counter()
db.load_transactions(f"{folder}/baskets.parquet")
db.load_taxonomy(f"{folder}/taxonomy.parquet")
loaded = time.perf_counter()
run = db.mine(min_support=0.01, memory_budget=limit or None)
mined = time.perf_counter()
answer = run.itemsets.aggregate("count(*), sum(hash(items, count))::VARCHAR").fetchall()[0]
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
print(json.dumps([loaded - started, mined - loaded, peak, answer]))
"""


def growth(_options):
    """Each in a process of its own, into a database file, for its peak resident memory (Linux)."""
    rows, answers = [], {}
    for baskets, limit in [(10**6, ""), (10**7, ""), (2 * 10**7, ""), (2 * 10**7, "1GB")]:
        with tempfile.TemporaryDirectory() as scratch:
            command = [
                sys.executable,
                "-c",
                JOB,
                synthetic(baskets=baskets),
                f"{scratch}/db",
                limit,
            ]
            loading, mining, peak, answer = json.loads(subprocess.check_output(command))
        assert answers.setdefault(baskets, answer) == answer
        seconds = (f"{each:.1f}" for each in (loading, mining, loading + mining))
        rows.append(
            [f"{baskets:,}", limit or "default", f"{answer[0]:,}", *seconds, f"{peak / 1e9:.2f}"]
        )
        print(*rows[-1], flush=True)
    header = [
        "Baskets",
        "Limit and budget",
        "Maximal sets",
        "Load, s",
        "Mine, s",
        "Total, s",
        "Peak, GB",
    ]
    return table(header, rows)


def operations(options):
    def seconds(job):
        return f"{medians({0: job}, options.repeats)[0][0]:.2f}"

    def whole(folder):
        return load(folder).mine(min_support=0.01)

    small, large = synthetic(baskets=10**6), synthetic(baskets=10**7)
    rows = [
        [f"Load and mine {name} baskets at 0.01, in memory", seconds(partial(whole, folder))]
        for name, folder in (("1M", small), ("10M", large))
    ]
    for name, folder in (("1M", small), ("10M", large)):
        db, days = load(folder), iter(range(1, 99))
        more = synthetic(baskets=10_000) / "baskets.parquet"

        def append(db=db, days=days, more=more):
            query = f"SELECT basket_id + {next(days)}e9::BIGINT AS basket_id, item FROM '{more}'"
            db.load_transactions(db.sql(query), if_exists="append")

        rows.append(
            [f"Mine the loaded {name} again, at 0.02", seconds(partial(db.mine, min_support=0.02))]
        )
        rows.append([f"Append 10,000 baskets to {name}", seconds(append)])
    with tempfile.TemporaryDirectory() as scratch:
        csv = Path(scratch, "baskets.csv")
        duckdb.read_parquet(str(small / "baskets.parquet")).write_csv(str(csv))
        rows.append(
            [
                "Load 1M baskets from CSV",
                seconds(lambda: gmine_sql.connect().load_transactions(csv)),
            ]
        )
        took = timed(partial(gmine_sql.generate, Path(scratch, "made"), baskets=10**7))[0]
        rows.append(["Generate 10M baskets", f"{took:.2f}"])
    return table(["Python call", "Seconds"], rows)


if __name__ == "__main__":
    chosen = arguments(__doc__).parse_args()
    warm_up()
    for part in (operations, growth):
        if re.search(chosen.only, part.__name__):
            publish("performance.md", part.__name__, part(chosen), chosen.write)
