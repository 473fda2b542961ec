"""How often the top five offers hold an item that was hidden from a later basket.

    python benchmarks/recommend.py --data FOLDER [--tuning] [--write]

FOLDER has completejourney/raw/{transactions,products}.parquet. The baselines need SciPy.
"""

import re
import time

import duckdb
import numpy as np
from common import arguments, machine, publish, table
from scipy import sparse

import gmine_sql

LEVELS = {"Products": "item", "Product types": "product_type"}
TOP = 5
PAIRS = {"min_confidence": 0.01, "max_length": 2, "rules": "strong", "max_consequent": 1}
RUNS = {
    "Votes, `min_count=3`": {"min_count": 3, **PAIRS},
    "Votes, `min_count=5`": {"min_count": 5, **PAIRS},
    "Votes, `min_count=10`": {"min_count": 10, **PAIRS},
    "Votes, essential rules": {"min_support": 0.005, "min_confidence": 0.5},
}


def load(raw, last_week):
    db = gmine_sql.connect()
    db.load_transactions(
        raw / "transactions.parquet",
        basket="basket_id",
        item="product_id",
        filter=f"week <= {last_week}",
    )
    levels = ["product_type", "product_category", "department"]
    db.load_taxonomy(raw / "products.parquet", item="product_id", levels=levels)
    return db


def baskets_of(raw, first_week, last_week):
    sales = duckdb.read_parquet(str(raw / "transactions.parquet"))
    chosen = sales.filter(f"week BETWEEN {first_week} AND {last_week}")
    grouped = chosen.aggregate("basket_id, list(DISTINCT product_id::VARCHAR)", "basket_id")
    return [sorted(products) for _, products in grouped.order("basket_id").fetchall()]


def on_level(db, level):
    """A function from a product to its g-item on the level, or to None if it has none."""
    if level == "item":
        return lambda product: product
    types = f"SELECT item FROM gmine.items WHERE level_name = '{level}'"
    query = f"SELECT item, ancestor FROM gmine.closure WHERE ancestor IN ({types})"
    return dict(db.sql(query).fetchall()).get


def questions(baskets, lift):
    """(the products left, the hidden g-item) for each basket with two g-items on the level."""
    rng, asked = np.random.default_rng(0), []
    for basket in baskets:
        items = sorted(set(map(lift, basket)) - {None})
        if len(items) > 1:
            hidden = items[rng.integers(len(items))]
            asked.append(([product for product in basket if lift(product) != hidden], hidden))
    return asked


def baselines(training, asked, lift):
    """The hits of each baseline. They see every pair, and break ties by sales."""
    names = sorted({lift(product) for basket in training for product in basket} - {None})
    numbers = {name: number for number, name in enumerate(names)}

    def matrix(baskets):
        rows = [sorted({numbers.get(lift(each), -1) for each in b} - {-1}) for b in baskets]
        starts = np.cumsum([0, *map(len, rows)])
        cells = (np.ones(starts[-1]), np.concatenate(rows).astype(int), starts)
        return sparse.csr_array(cells, shape=(len(rows), len(names)))

    bought, held = matrix(training), matrix([basket for basket, _ in asked])
    hidden = np.array([numbers.get(item, -1) for _, item in asked])
    counts, pairs = bought.sum(axis=0), (bought.T @ bought).tocsr()
    roots = sparse.diags_array(counts**-0.5)
    similarities = {
        "Best sellers": sparse.csr_array(pairs.shape),
        "Item-item, summed confidence": (sparse.diags_array(1 / counts) @ pairs).tocsr(),
        "Item-item, cosine": (roots @ pairs @ roots).tocsr(),
    }
    hits = {name: [] for name in similarities}
    for first in range(0, len(asked), 500):
        some = slice(first, first + 500)
        for name, similarity in similarities.items():
            scores = (held[some] @ similarity).toarray() + counts * 1e-13
            scores[held[some].nonzero()] = -1
            top = np.argpartition(scores, -TOP, axis=1)[:, -TOP:]
            hits[name].extend((top == hidden[some, None]).any(axis=1))
    return hits


def answer(recommender, asked):
    """The hits of a recommender, and the seconds that each basket took."""
    hits, seconds = [], []
    for basket, hidden in asked:
        started = time.perf_counter()
        offers = recommender(basket, TOP)
        seconds.append(time.perf_counter() - started)
        hits.append(any(offer.item == hidden for offer in offers))
    return hits, seconds


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuning", action="store_true", help="train to week 30, ask 31 to 40")
    options = parser.parse_args()
    if options.data is None:
        parser.error("--data is needed")
    raw = options.data / "completejourney" / "raw"
    trained, last = (30, 40) if options.tuning else (40, 53)
    db = load(raw, trained)
    training, later = baskets_of(raw, 1, trained), baskets_of(raw, trained + 1, last)
    asked, rates = {}, {}
    for level in LEVELS.values():
        lift = on_level(db, level)
        asked[level] = questions(later, lift)
        if re.search(options.only, "baselines"):
            for name, hits in baselines(training, asked[level], lift).items():
                rates.setdefault(name, []).append(f"{np.mean(hits):.2%}")
    rows = [[name, *each, "", ""] for name, each in rates.items()]
    print(*rows, sep="\n", flush=True)
    for name, mining in RUNS.items():
        if not re.search(options.only, name):
            continue
        run, row, medians = db.mine(**mining), [name], []
        for level in LEVELS.values():
            hits, seconds = answer(
                run.recommender(by="votes", level=level, fill=True), asked[level]
            )
            row.append(f"{np.mean(hits):.2%}")
            medians.append(np.median(seconds))
        [(rules,)] = run.rules.count("*").fetchall()
        rows.append([*row, f"{rules:,}", f"{max(medians) * 1000:.2f}"])
        print(rows[-1], flush=True)
        db.drop_run(run.id)
    sizes = " and ".join(f"{len(each):,}" for each in asked.values())
    text = table(["Method", *LEVELS, "Rules", "Median ms a basket"], rows)
    text += f"\n\nOf {sizes} baskets, on {machine()}."
    publish("recommendations.md", "hit rates", text, options.write and not options.tuning)


if __name__ == "__main__":
    main()
