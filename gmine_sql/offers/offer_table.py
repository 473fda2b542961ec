"""`recommend`: the offers for a source of baskets, as a relation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.kernels import jit
from gmine_sql.kernels.arrays import Ragged
from gmine_sql.kernels.threads import Threads
from gmine_sql.load.opening.sources import blaming
from gmine_sql.load.rows.basket_rows import BasketRows
from gmine_sql.offers.offer_options import OfferOptions
from gmine_sql.offers.ranker import OfferRows, Ranker
from gmine_sql.offers.run_reader import RunReader
from gmine_sql.store.session import Session

SHOWN = ("support", "confidence", "lift", "adjusted_lift")
PLACES_PER_TASK = 20_000
"""Baskets times offers in one call of the kernel, which Ctrl-C cannot interrupt."""


def offer_table(
    session: Session, run: Mapping[str, Any], rows: BasketRows, n: int, options: OfferOptions
) -> DuckDBPyRelation:
    """The result is held in memory, so it outlives the source and the temporary tables."""
    with blaming(rows.table):
        bought = session.scratch("bought", session.sql("offers.bought", **rows.parts))
        asked = session.scratch("asked", session.sql("offers.asked", bought=bought, **rows.parts))
    baskets = session.scratch("new_baskets", session.sql("offers.baskets", bought=bought))
    reader = RunReader(session, run, options, asked)
    query = session.sql(
        "offers.contents", bought=bought, baskets=baskets, asked=asked, purchases=reader.purchases
    )
    basket_nos, purchase_nos = session.arrays(query).values()
    contents = Ragged.from_pairs(basket_nos, purchase_nos, session.size_of(baskets))
    _, threads = session.rows("catalog.means")[0]
    ranked = _rank_all(reader.ranker(), contents, n, int(threads))

    measure = session.sql("offers.votes_column") if options.by == "votes" else options.by
    marks = [session.sql("offers.best_seller_column")] if options.fill else []
    query = session.sql(
        "offers.result",
        run=run["run_id"],
        ranked=session.scratch("ranked", f"FROM {session.send('offers', ranked._asdict())}"),
        baskets=baskets,
        assortment=reader.assortment,
        columns=", ".join(dict.fromkeys([*SHOWN, measure, *marks])),
    )
    return session.result(query)


def _rank_all(ranker: Ranker, baskets: Ragged, n: int, threads: int) -> OfferRows:
    size, step = len(baskets.starts) - 1, max(PLACES_PER_TASK // ranker.most_offers(n), 1)
    if size * len(ranker.rule_ids) + len(baskets.values) > jit.MAX_INTERPRETED_VALUES:
        jit.load()

    def rank_from(first: int) -> OfferRows:
        found = ranker.rank(Ragged(baskets.starts[first : first + step + 1], baskets.values), n)
        return found._replace(basket_no=found.basket_no + first)

    with Threads(threads) as pool:
        parts = list(pool.map(rank_from, range(0, max(size, 1), step)))
    return OfferRows._make(map(np.concatenate, zip(*parts)))
