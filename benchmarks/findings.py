"""Whether findings are real: on shuffled data, with planted patterns, and on later weeks."""

import re
from collections import defaultdict

import duckdb
import numpy as np
import pyarrow
from common import arguments, load, publish, table
from shuffling import shuffled_table

import gmine_sql

SHUFFLED = [
    ("completejourney", 0.005, 0.5),
    ("groceries", 0.003, 0.2),
    ("fruithut", 0.002, 0.2),
    ("hpo", 0.2, 0.5),
    ("foodmart", 0.002, 0.1),
]
SHUFFLES, PLANTINGS = 20, 5
LIFTS = (1.5, 1.75, 2, 3)
KINDS = [(2, "product"), (2, "category"), (3, "product"), (3, "category")]


def with_taxonomy(rows, folder, **options):
    db = gmine_sql.connect()
    db.load_transactions(rows, basket="basket_id", item="item", **options)
    db.load_taxonomy(folder / "taxonomy.parquet")
    return db


def shuffles(data):
    rows = []
    for name, support, confidence in SHUFFLED:
        options = {"min_support": support, "min_confidence": confidence}
        real = load(data / name).mine(**options)
        sizes = []
        for seed in range(SHUFFLES):
            run = with_taxonomy(shuffled_table(data / name, seed), data / name).mine(**options)
            sizes.append((run.info["rule_count"], len(run.findings)))
        rules, findings = np.array(sizes).T
        found = f"{real.info['rule_count']:,}", len(real.findings), f"{rules.mean():,.0f}"
        rows.append([name, support, confidence, *found, np.count_nonzero(findings)])
        print(*rows[-1], flush=True)
    header = ["Data", "Support", "Confidence", "Real: rules", "Findings", "Shuffled: rules"]
    return table([*header, f"Runs of {SHUFFLES} with a finding"], rows)


class Planter:
    """Adds associations to shuffled rows, among g-items that have no product in common."""

    def __init__(self, folder, seed):
        self.rows, self.random = shuffled_table(folder, seed), np.random.default_rng(seed)
        self.baskets, self.items = (self.rows[name].to_numpy() for name in ("basket_id", "item"))
        names, self.codes = np.unique(self.items.astype(str), return_inverse=True)
        code_of, self.under = {name.strip(): no for no, name in enumerate(names)}, defaultdict(list)
        closure = load(folder).sql("SELECT item, ancestor FROM gmine.closure").fetchall()
        for item, ancestor in closure:
            self.under[ancestor] += [code_of[item]] if item in code_of else []
        self.counts, self.taken = np.bincount(self.codes), set()

    def choose(self, kind, least):
        """A product, or a category that no product dominates, with at least so many rows."""
        names = [
            name
            for name, codes in sorted(self.under.items())
            if least <= self.counts[codes].sum() <= 45_000
            and self.taken.isdisjoint(codes)
            and (len(codes) == 1) == (kind == "product")
            and (kind == "product" or 2 * self.counts[codes].max() < self.counts[codes].sum())
        ]
        name = str(self.random.choice(names))
        self.taken.update(self.under[name])
        return name

    def plant(self, length, kind, lift):
        """Put the consequent into more of the antecedent's baskets. Returns the pattern."""
        names = [self.choose(kind, 7000 if length == 2 else 12_000) for _ in range(length)]
        held = [np.isin(self.codes, self.under[name]) for name in names]
        *left, right = (set(self.baskets[rows].tolist()) for rows in held)
        given = set.intersection(*left)
        lacking = sorted(given - right)
        more = min(round((lift - 1) * len(given & right)), len(lacking))
        baskets = self.random.choice(lacking, more, replace=False)
        added = pyarrow.table([baskets, self.random.choice(self.items[held[-1]], more)], ["b", "i"])
        added = added.rename_columns(self.rows.column_names).cast(self.rows.schema)
        self.rows = pyarrow.concat_tables([self.rows, added])
        return frozenset(names)


def planted(data):
    rows, folder = [], data / "fruithut"
    for lift in LIFTS:
        hits, others, by_lift = np.zeros(len(KINDS), int), 0, 0
        for seed in range(PLANTINGS):
            for kinds in (KINDS[::3], KINDS[1:3]):
                planter = Planter(folder, seed)
                patterns = {planter.plant(*kind, lift): KINDS.index(kind) for kind in kinds}
                run = with_taxonomy(planter.rows, folder).mine(min_count=200, min_confidence=0.05)
                found = [sets_of(run.findings), sets_of(run.rules.order("lift DESC").limit(20))]
                for pattern, kind in patterns.items():
                    hits[kind] += pattern in found[0]
                    by_lift += pattern in found[1]
                others += len(found[0] - set(patterns))
        rows.append([lift, *hits, others, by_lift])
        print(*rows[-1], flush=True)
    kinds = [f"{'Pairs' if n == 2 else 'Triples'}, {kind} level" for n, kind in KINDS]
    return table(["Planted lift", *kinds, "Other findings", "In the top 20 by lift"], rows)


def sets_of(rules):
    return {frozenset(a + c) for a, c in rules.select("antecedent, consequent").fetchall()}


def later_weeks(data):
    raw = data / "completejourney" / "raw"
    db = gmine_sql.connect()
    db.load_transactions(
        duckdb.read_parquet(str(raw / "transactions.parquet")).to_arrow_table(),
        basket="basket_id",
        item="product_id",
        customer="household_id",
        keep="week",
    )
    levels = ["product_type", "product_category", "department"]
    db.load_taxonomy(raw / "products.parquet", item="product_id", levels=levels)
    run = db.mine(min_support=0.005, min_confidence=0.3, where="week <= 26")
    rows = []
    for name, rules in ("Findings", run.findings), ("Rules by lift", run.rules.order("lift DESC")):
        top = rules.limit(100).select("antecedent, consequent").fetchall()
        first, second = (
            np.array(db.score(top, where=weeks).select("stratified_lift").fetchall())[:, 0]
            for weeks in ("week <= 26", "week > 26")
        )
        effects = len({frozenset(a + c) for a, c in top})
        medians = f"{np.median(first):.2f}", f"{np.median(second):.2f}"
        rows.append([name, len(top), effects, int((second >= 1.2).sum()), *medians])
    header = ["Top of weeks 1 to 26", "Rules", "Distinct itemsets", "Hold later"]
    return table([*header, "Median stratified lift", "The same, later"], rows)


def main():
    options = arguments(__doc__).parse_args()
    for part in (shuffles, planted, later_weeks):
        if re.search(options.only, part.__name__):
            publish("findings.md", part.__name__, part(options.data), options.write)


if __name__ == "__main__":
    main()
