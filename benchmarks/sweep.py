"""A seeded search for narrower questions that take over twice as long as the wider one.

Each trial draws a data shape, forms, a budget and one constraint, and mines with and without that
constraint. The script fails if it finds such a question.
"""

import random
import sys
from functools import partial

from common import arguments, load, medians, publish, synthetic, table, warm_up

SHAPES = {
    "sparse": ({"baskets": 100_000, "items": 20_000, "levels": 2, "roots": 5000}, 0.0005),
    "dense": ({"baskets": 5000, "items": 60, "basket_size": 18, "levels": 2, "roots": 30}, 0.12),
    "deep": ({"baskets": 30_000, "items": 2000, "levels": 8, "roots": 4}, 0.012),
    "DAG": ({"baskets": 30_000, "items": 1000, "levels": 4, "roots": 8}, 0.012),
}
BUDGETS = (None, None, "100MB", "20MB")
TRIALS = 24


def database(shape, rng):
    """A DAG is a forest in which one node in ten has a second parent, on its parent's level."""
    db = load(synthetic(**SHAPES[shape][0]))
    if shape == "DAG":
        levels = dict(db.sql("SELECT item, level FROM gmine.items ORDER BY item").fetchall())
        edges = db.sql("SELECT item, ancestor FROM gmine.closure WHERE distance = 1").fetchall()
        on_level = {n: [item for item in levels if levels[item] == n] for n in set(levels.values())}
        more = [(a, rng.choice(on_level[levels[b]])) for a, b in sorted(edges)[::10]]
        db.load_taxonomy(sorted({*edges, *more}), if_exists="replace")
    return db


def constraints(db, support, rng):
    """One of each kind, on frequent g-items."""
    db.mine(min_support=support, max_length=1)
    query = "SELECT item FROM gmine.run_items WHERE run_id = {} ORDER BY count DESC, item LIMIT 60"
    names = [name for (name,) in db.sql(query.format(db.run().id)).fetchall()]
    deepest = db.sql("SELECT max(level) FROM gmine.items").fetchall()[0][0]
    return {
        "max_length": rng.randint(2, 5),
        "max_consequent": rng.randint(1, 2),
        "levels": rng.sample(range(deepest + 1), rng.randint(1, deepest)),
        **{
            name: rng.choice(names)
            for name in ("exclude", "containing", "antecedent", "consequent")
        },
    }


def mine_and_drop(db, **options):
    db.drop_run(db.mine(**options).id)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    options, rows = parser.parse_args(), []
    warm_up()
    for shape, (_, support) in SHAPES.items():
        rng = random.Random(f"{shape} {options.seed}")
        db, ratios = database(shape, rng), []
        for _ in range(TRIALS):
            wide = {
                "min_support": support,
                "min_confidence": rng.choice([0.6, 0.9]),
                "itemsets": rng.choice(["maximal", "closed", "frequent"]),
                "rules": rng.choice(["essential", "strong"]),
                "memory_budget": rng.choice(BUDGETS),
            }
            narrow = dict([rng.choice(sorted(constraints(db, support, rng).items()))])
            jobs = {"wide": partial(mine_and_drop, db, **wide)}
            seconds = medians(jobs | {"narrow": partial(jobs["wide"], **narrow)}, options.repeats)[
                0
            ]
            ratios.append((seconds["narrow"] / seconds["wide"], *narrow))
            if ratios[-1][0] > 1.3:
                print(shape, wide, narrow, seconds, flush=True)
        worst, constraint = max(ratios)
        middle = sorted(ratios)[TRIALS // 2][0]
        rows.append([shape, TRIALS, f"{middle:.2f}", f"{worst:.2f}", f"`{constraint}`"])
    header = ["Shape", "Trials", "Narrow over wide, median", "Worst", "Its constraint"]
    publish("performance.md", "sweep", table(header, rows), options.write)
    sys.exit(any(float(row[3]) > 2 for row in rows))


if __name__ == "__main__":
    main()
