"""Compiles every kernel ahead of its first use: `python -m gmine_sql.precompile [FOLDER]`.

The wheel's build runs this. Without a folder it fills the installation itself, which serves an
editable one, or one whose Numba was changed later.

Numba compiles a kernel once for each combination of argument types. Those are found by running a
small job of every kind, so a new kernel needs no entry anywhere, as long as some job reaches it.
"""

import gc
import sys
import tempfile
from pathlib import Path

from gmine_sql.count.costs import Costs, Sizes
from gmine_sql.count.plan import Plan
from gmine_sql.database import Database, connect
from gmine_sql.kernels import cache, jit, shipped
from gmine_sql.present.companions import companions
from gmine_sql.store.templates import literal
from gmine_sql.synthetic import generate

PLANS = (
    Plan(),
    Plan(
        costs=Costs(per_tally=1e-15, listing_per_extended_row=0),
        sizes=Sizes(least_rows_per_slab=1000, most_rows_per_slab=1000, least_screened_items=1),
    ),
    Plan(memory_budget=40_000, sizes=Sizes(least_streamed_baskets=64, words_worth_a_lookup=1)),
)
"""The default plan, and those that take little data along the paths of large data."""

SALES = """
SELECT basket_id, item, basket_id % 3 AS store, basket_id % 97 AS buyer, 1.5 AS amount
FROM (
    FROM {file}
    UNION SELECT basket_id, 'tea' FROM {file} WHERE basket_id % 12 IN (0, 1)
    UNION SELECT basket_id, 'jam' FROM {file} WHERE basket_id % 12 IN (0, 4)
)
"""
"""Baskets with every kind of column, and with a pair that sets one store apart from the others."""


def precompile(folder: Path = shipped.FOLDER) -> None:
    """Write the machine code of all kernels into a folder.

    Args:
        folder: Where the code goes. Only code in the package's own folder is ever loaded.
    """
    jit.load()
    cache.KernelCache.is_bypassed = True
    try:
        run_every_kind_of_job()
    finally:  # What was compiled before a failure is still of use.
        for function, dispatcher in jit.dispatchers.items():
            if dispatcher.overloads:
                shipped.save(folder, function, dispatcher.overloads.values())


def run_every_kind_of_job() -> None:
    """On generated baskets, dense and sparse, with a taxonomy and without."""
    for items in (40, 150):
        with tempfile.TemporaryDirectory() as scratch, connect() as db:
            files = generate(scratch, baskets=3000, items=items, levels=3, patterns=items // 3)
            sales = db.sql(SALES.format(file=literal(str(files.baskets))))
            db.load_transactions(
                sales,
                basket="basket_id",
                item="item",
                keep="store",
                customer="buyer",
                value="amount",
            )
            _mine(db)
            db.load_taxonomy(files.taxonomy)
            _mine(db)
            _ask(db)


def _mine(db: Database) -> None:
    for plan in PLANS:
        db._plan = plan
        db.mine(min_support=0.05)
        db.mine(min_support=0.01, min_confidence=0.3, max_length=2)
        db.mine(min_support=0.1, min_confidence=0.6, rules="strong", max_consequent=1)
        db.mine(min_support=0.05, min_confidence=0.6)
    db._plan = Plan()


def _ask(db: Database) -> None:
    db.mine(top_k=20)
    db.mine(min_support=0.1, itemsets="closed", min_confidence=0.8, rules="strong")
    db.mine(min_support=0.1, min_confidence=0.6, max_length=3, containing="tea")
    db.mine(min_support=0.02, min_confidence=0.1, consequent="tea")
    for algorithm in ("prutax", "cumulate"):
        db.mine(min_support=0.2, itemsets="frequent", algorithm=algorithm)
    db.mine(min_support=0.3, min_confidence=0.8, algorithm="lattice")
    db.mine(min_support=0.2, min_confidence=0.6, counting="sql")
    run = db.mine(min_support=0.1, min_confidence=0.6, adjust_for="store")
    run.recommend([["tea"]])
    run.recommender(by="votes", fill=True)(["tea"])
    db.score(run.rules, by="store")
    companions(db._session, run.info)
    db.affinities()
    db.affinities("tea", adjust_for="store")
    db.compare("store = 0", "store = 1")


if __name__ == "__main__":
    gc.disable()  # Compiling makes many objects that last, and the process is short.
    precompile(*map(Path, sys.argv[1:]))
