"""Pair rules and strong rules against their fastest peers, side by side, from the same Parquet."""

import re
import shutil
import statistics
from functools import partial

import duckdb
import fastapriori
import fim
import pandas as pd
import peers
from common import GENERATED, arguments, machine, medians, publish, table, warm_up

import gmine_sql

PAIR_LINES = [
    (name, count) for name in ("retail", "fruithut", "completejourney") for count in (4, 15)
]
STRONG_LINES = [
    ("fruithut", 40, 0.3),
    ("retail", 10, 0.5),
    ("mushroom", 1200, 0.9),
    ("chess", 2000, 0.9),
]
SELF_JOIN = """
CREATE TABLE rules AS
WITH held AS MATERIALIZED (SELECT DISTINCT basket_id, item FROM read_parquet($path)),
items AS MATERIALIZED (
    SELECT item, count(*) AS count, (row_number() OVER ())::INTEGER AS code
    FROM held GROUP BY item HAVING count >= $least
),
coded AS MATERIALIZED (SELECT basket_id, code FROM held JOIN items USING (item)),
pairs AS MATERIALIZED (
    SELECT a.code AS a, b.code AS b, count(*) AS count
    FROM coded AS a JOIN coded AS b ON a.basket_id = b.basket_id AND a.code < b.code
    GROUP BY ALL HAVING count >= $least
)
SELECT
    l.item AS antecedent,
    r.item AS consequent,
    pairs.count,
    pairs.count / l.count AS confidence,
    confidence / r.count * (SELECT count(DISTINCT basket_id) FROM held) AS lift
FROM (FROM pairs UNION ALL SELECT b, a, count FROM pairs) AS pairs
JOIN items AS l ON l.code = a
JOIN items AS r ON r.code = b
"""


def flat(folder):
    """A folder with a data set's baskets, and not its taxonomy."""
    copy = GENERATED / f"flat-{folder.name}"
    copy.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / "baskets.parquet", copy / "baskets.parquet")
    return copy


def ours(folder, **options):
    db = gmine_sql.connect()
    db.load_transactions(folder / "baskets.parquet", basket="basket_id", item="item")
    return db.mine(rules="strong", **options)


def self_join(folder, least):
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    connection.execute(SELF_JOIN, {"path": str(folder / "baskets.parquet"), "least": least})
    return connection


def by_fastapriori(folder, least):
    rows = pd.read_parquet(folder / "baskets.parquet")
    support = (least - 0.5) / rows["basket_id"].nunique()
    return fastapriori.find_associations(
        rows, "basket_id", "item", min_support=support, sorted_by=None
    )


def arules(folder, least, confidence):
    """With `mode="o"`, the support is that of the whole rule, as it is here."""
    baskets = peers.extend(folder).baskets
    percent = 100 * confidence - 1e-9
    return fim.arules(baskets, supp=-least, conf=percent, zmin=2, report="aCl", mode="o")


def checksum(run):
    return run.rules.aggregate("count(*), sum(count)").fetchall()[0]


def pairs(options):
    rows, speedups = [], []
    for name, least in PAIR_LINES:
        folder = options.data / name
        jobs = {
            "ours": partial(ours, folder, min_count=least, min_confidence=1e-9, max_length=2),
            "join": partial(self_join, folder, least),
            "fastapriori": partial(by_fastapriori, folder, least),
        }
        seconds, found = medians(jobs, options.repeats)
        theirs = found["join"].sql("SELECT count(*), sum(count) FROM rules").fetchall()[0]
        frame = found["fastapriori"]
        assert checksum(found["ours"]) == theirs == (len(frame), frame["instances"].sum())
        speedups.append(min(seconds["join"], seconds["fastapriori"]) / seconds["ours"])
        times = (f"{each:.2f}" for each in seconds.values())
        rows.append([name, least, f"{theirs[0]:,}", *times, f"**{speedups[-1]:.1f}x**"])
        print(*rows[-1], flush=True)
    header = ["Data", "Count", "Rules", "gmine_sql, s", "Self-join, s", "fastapriori, s"]
    return with_mean(header, rows, speedups)


def strong(options):
    rows, speedups = [], []
    for name, least, confidence in STRONG_LINES:
        folder, asked = (
            flat(options.data / name),
            {"min_count": least, "min_confidence": confidence},
        )
        jobs = {
            "ours": partial(ours, folder, max_consequent=1, **asked),
            "peer": partial(arules, folder, least, confidence),
        }
        seconds, found = medians(jobs, options.repeats)
        theirs = len(found["peer"]), sum(rule[2] for rule in found["peer"])
        assert checksum(found["ours"]) == theirs
        speedups.append(seconds["peer"] / seconds["ours"])
        times = (f"{each:.2f}" for each in seconds.values())
        rows.append([name, least, confidence, f"{theirs[0]:,}", *times, f"**{speedups[-1]:.1f}x**"])
        print(*rows[-1], flush=True)
    header = ["Data", "Count", "Confidence", "Rules", "gmine_sql, s", "fim.arules, s"]
    return with_mean(header, rows, speedups)


def with_mean(header, rows, speedups):
    mean = f"**{statistics.geometric_mean(speedups):.1f}x**"
    last = ["geometric mean", *[""] * (len(header) - 1), mean]
    return f"{table([*header, 'Speed-up'], [*rows, last])}\n\nMeasured on {machine()}."


def main():
    options = arguments(__doc__).parse_args()
    warm_up()
    for part in (pairs, strong):
        if re.search(options.only, part.__name__):
            publish("performance.md", part.__name__, part(options), options.write)


if __name__ == "__main__":
    main()
