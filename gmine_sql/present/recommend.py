"""`recommend`: what a run's rules say that new baskets lack."""

from duckdb import DuckDBPyRelation

from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.sources import blaming, reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.rows.basket_rows import basket_rows
from gmine_sql.options import one_of, positive
from gmine_sql.store.session import Session

SHOWN = ("support", "confidence", "lift", "adjusted_lift")
MEASURES = (
    *SHOWN,
    "improvement",
    "interest",
    "leverage",
    "conviction",
    "jaccard",
    "kulczynski",
    "certainty",
    "zhangs_metric",
)


def recommend(
    session: Session,
    run_id: int,
    source: object,
    layout: BasketOptions,
    text: FileOptions,
    n: int,
    by: str,
) -> DuckDBPyRelation:
    """The result is held in memory, so it outlives the source and the temporary tables."""
    one_of("by", by, MEASURES)
    n, run = positive("n", n), {"run": run_id}
    with reading(session, text) as reader:
        rows = basket_rows(reader, source, layout)
        places = range(1, session.value("present/recommend.longest_antecedent", run) + 1)
        needs = ", ".join(session.sql("present/recommend.need", i=i) for i in places)
        slots = session.scratch("slots", session.sql("present/recommend.slots"), run)
        offers = session.sql("present/recommend.offers", slots=slots, by=by, needs=needs)
        query = session.sql(
            "present/recommend.recommend",
            run=run_id,
            n=min(n, session.value("present/recommend.slot_count", slots=slots) + 1),
            slots=slots,
            offers=session.scratch("offers", offers, run),
            has_antecedent=" & ".join(f"words[need_{i}]" for i in places),
            measures=", ".join(dict.fromkeys([*SHOWN, by])),
            **rows.parts,
        )
        with blaming(rows.table):
            return session.result(query)
