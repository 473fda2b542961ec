"""`load_taxonomy`: builds and checks the closure on temporary tables, and only then writes."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from gmine_sql.errors import DatabaseError, InputError, LimitError, OptionError
from gmine_sql.load.edges import EdgeRows, Shape, edge_rows
from gmine_sql.load.sources import reading
from gmine_sql.load.spelling import Missing, lookalikes, missing_items, refuse_no_match, respellings
from gmine_sql.load.summary import TaxonomySummary
from gmine_sql.load.text_files import TextOptions
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

MAX_DEPTH = 100
MAX_CLOSURE = 20_000_000


class Extent(NamedTuple):
    """Limits on the levels of a taxonomy, and on the (category, ancestor) paths of its closure."""

    max_depth: int
    max_closure: int


def load_taxonomy(
    session: Session,
    source: object,
    shape: Shape,
    text: TextOptions,
    if_exists: str,
    match: str | None,
    extent: Extent,
) -> TaxonomySummary:
    exists = session.value("load/items.has_taxonomy")
    if exists and if_exists == "fail":
        raise DatabaseError('A taxonomy is already loaded. Pass if_exists="replace" or "append".')
    with reading(session, text) as reader:
        read = edge_rows(reader, source, shape)
    rows, childless, examples, is_plain = session.rows("load/taxonomy.row_counts", rows=read.rows)[
        0
    ]
    if rows == childless:
        raise InputError(f"{read.table.title} has no row with a child.")
    appending = exists and if_exists == "append"
    edges, categories, nodes, distinct = _graph(session, read, appending, match, is_plain)
    paths, levels = _closure(session, categories, extent)
    respelled, missing = _meet_items(session, nodes, match)

    session.on_failure(None)
    stored = f"({session.sql('load/taxonomy.stored_edges')})"
    unchanged = (
        appending and not respelled and not _count(session, f"(FROM {edges} EXCEPT FROM {stored})")
    )
    if exists:
        session.rows("load/taxonomy.clear")
    if exists and not appending:
        session.rows("load/taxonomy.clear_labels")
    session.rows("load/items.add_names", names=nodes)
    session.rows("load/taxonomy.add_edges", edges=edges, categories=categories)
    session.rows("load/taxonomy.add_closure", paths=paths)
    if read.labels:
        session.rows("load/taxonomy.add_labels", labels=read.labels)
    if respelled:
        _merge_items(session, respelled)
    if exists or respelled:
        session.rows("load/items.forget_unused_names")
    if not unchanged:
        session.rows("load/items.new_version", baskets="baskets", held_in="held_in")
    items, roots = session.rows("load/taxonomy.shape")[0]
    names = f"(SELECT DISTINCT child AS item FROM {categories})"
    return TaxonomySummary(
        rows=rows,
        duplicates=rows - childless - distinct,
        left_out={"no child": childless} if childless else {},
        left_out_examples={"no child": examples} if childless else {},
        missing_from_taxonomy=missing.size,
        missing_examples=missing.examples,
        lookalikes=lookalikes(session, names) if read.categories or read.table.untyped else [],
        items=items,
        roots=roots,
        levels=levels,
    )


def drop_taxonomy(session: Session) -> None:
    if session.value("load/items.has_taxonomy"):
        session.on_failure(None)
        for query in ("taxonomy.clear", "taxonomy.clear_labels", "items.forget_unused_names"):
            session.rows(f"load/{query}")
        session.rows("load/items.new_version", baskets="baskets", held_in="held_in")


class _Graph(NamedTuple):
    """Tables of the whole taxonomy, as it will be stored."""

    edges: str
    categories: str
    nodes: str
    distinct_rows: int


def _graph(
    session: Session, read: EdgeRows, appending: bool, match: str | None, is_plain: bool
) -> _Graph:
    """`is_plain` says that each row has a child of its own, which spares two passes."""
    edges = read.rows
    if not is_plain:
        edges = session.scratch("edges", session.sql("load/taxonomy.distinct_edges", rows=edges))
    distinct_rows = _count(session, edges)
    more = [f"SELECT child, parent FROM {read.categories}"] * bool(read.categories)
    more += [session.sql("load/taxonomy.stored_edges")] * appending
    if more:
        edges = session.scratch(
            "all_edges", " UNION ".join([f"SELECT child, parent FROM {edges}", *more])
        )

    query = session.sql("load/taxonomy.category_edges", edges=edges)
    categories = session.scratch("categories", query)
    roots = f"(SELECT child AS item FROM {categories} WHERE is_implied)"
    children, roles = f"(SELECT child AS item FROM {edges})", ("The parent", "as a child")
    if not read.categories and (respelled := respellings(session, match, roots, children, roles)):
        session.rows("load/items.respell", table=edges, column="parent", respelled=respelled)
        session.scratch("categories", query)
    if more or not is_plain:
        children = session.scratch("children", f"SELECT DISTINCT item FROM {children}")
    return _Graph(edges, categories, f"(FROM {children} UNION ALL FROM {roots})", distinct_rows)


def _closure(session: Session, categories: str, extent: Extent) -> tuple[str, int]:
    """A table of the paths up from each category, and the number of levels."""
    query = session.sql(
        "load/taxonomy.paths",
        categories=categories,
        max_depth=extent.max_depth,
        max_pairs=extent.max_closure,
    )
    paths = session.scratch("paths", query)
    size, levels, cyclic = session.rows("load/taxonomy.extent", paths=paths)[0]
    if cyclic or levels > extent.max_depth or size > extent.max_closure:
        order: TopologicalSorter[str] = TopologicalSorter()
        for child, parent in session.rows("load/taxonomy.inner_edges", categories=categories):
            order.add(parent, child)
        try:
            order.prepare()
        except CycleError as error:
            cycle = " → ".join(map(repr, error.args[1]))
            raise InputError(
                f"The taxonomy has a cycle: {cycle}. A root has a blank parent. If one label "
                "stands on two levels, load a column a level with item= and levels=."
            ) from None
        option = "max_depth" if levels > extent.max_depth else "max_closure"
        what = "levels" if option == "max_depth" else "paths from a category to an ancestor"
        limit = getattr(extent, option)
        raise LimitError(
            f"The taxonomy has more than {limit:,} {what}. If that is meant, raise {option}."
        )
    return paths, levels


def _meet_items(session: Session, nodes: str, match: str | None) -> tuple[str | None, Missing]:
    """The sold items to respell, and those that stay missing."""
    sold, roles = session.sql("load/items.sold"), ("The item", "in the taxonomy")
    missing = missing_items(session, sold, nodes)
    respelled = respellings(session, match, missing.table, nodes, roles) if missing.size else None
    if respelled:
        if dataset(session).held_in != "duckdb":
            raise OptionError(
                'With baskets in Spark, match="loose" needs the taxonomy loaded first.'
            )
        missing = missing_items(session, f"(FROM {sold} ANTI JOIN {respelled} USING (item))", nodes)
    else:
        refuse_no_match(
            session, f"{session.qualified}.sold_items", missing, nodes, "Check child= or item=."
        )
    return respelled, missing


def _merge_items(session: Session, respelled: str) -> None:
    counts = session.sql(
        "load/items.count_lists", baskets=f"{session.qualified}.basket_rows", sign=1
    )
    session.rows(
        "load/taxonomy.merge_items",
        merges=session.sql("load/taxonomy.merges", respelled=respelled),
        add_counts=session.sql("load/items.add_counts", change=counts),
    )


def _count(session: Session, table: str) -> int:
    return int(session.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])
