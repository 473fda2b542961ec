"""`load_taxonomy`: builds and checks the closure on temporary tables, and only then stores it."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from gmine_sql.errors import DatabaseError, InputError, LimitError, OptionError
from gmine_sql.load.hierarchy.edges import EdgeRows, TaxonomyOptions, edge_rows
from gmine_sql.load.opening.sources import reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.spelling import (
    Missing,
    as_missing,
    lookalikes,
    missing_items,
    refuse_no_match,
    respellings,
)
from gmine_sql.load.summaries import TaxonomySummary
from gmine_sql.messages import Message, Option
from gmine_sql.store.schema import dataset
from gmine_sql.store.session import Session

MAX_DEPTH = 100
MAX_CLOSURE = 20_000_000
_ONLY_CATEGORIES = Message(
    "Bare paths are only categories. Load a table that gives each item its path, with {item=} and "
    "{path=}. If the items are themselves paths, both may name one column."
)


class Extent(NamedTuple):
    """Limits on the levels of a taxonomy, and on the (category, ancestor) paths of its closure."""

    max_depth: int
    max_closure: int


def load_taxonomy(
    session: Session,
    source: object,
    shape: TaxonomyOptions,
    text: FileOptions,
    if_exists: str,
    match: str | None,
    extent: Extent,
) -> TaxonomySummary:
    exists = session.value("load/items.has_taxonomy")
    if exists and if_exists == "fail":
        raise DatabaseError(
            Message('A taxonomy is already loaded. Pass {if_exists="replace"} or "append".')
        )
    appending = exists and if_exists == "append"
    with reading(session, text) as reader:
        read = edge_rows(reader, source, shape, appending)
    rows, childless = session.rows("load/taxonomy.row_counts", rows=read.rows)[0]
    if rows == childless:
        raise InputError(f"{read.table.title} has no row with a child.")
    examples = childless and session.value("load/taxonomy.childless_examples", rows=read.rows)
    graph = _graph(session, read, appending, match)
    paths, levels = _closure(session, graph.categories, extent)
    respelled, missing = _meet_items(session, graph.edges, match, read.has_items)

    session.on_failure(None)
    changed = (
        not appending or respelled or session.value("load/taxonomy.adds_edges", edges=graph.edges)
    )
    if exists:
        session.rows("load/taxonomy.clear")
    if exists and not appending:
        session.rows("load/taxonomy.clear_labels")
    session.rows("load/taxonomy.add_edges", edges=graph.edges)
    session.rows("load/taxonomy.add_closure", paths=paths)
    if read.labels:
        session.rows("load/taxonomy.add_labels", labels=read.labels)
    if respelled:
        _merge_items(session, respelled)
    if exists or respelled or graph.respelled:
        session.rows("load/items.forget_unused_names")
    if changed:
        session.rows("load/items.new_version", baskets="baskets", held_in="held_in")
    items, roots = session.rows("load/taxonomy.shape")[0]
    names = session.sql("load/taxonomy.named", edges=graph.categories)
    return TaxonomySummary(
        rows=rows,
        duplicates=rows - childless - graph.distinct_rows,
        left_out={"no child": childless} if childless else {},
        left_out_examples={"no child": examples} if childless else {},
        missing_from_taxonomy=missing.size,
        missing_examples=missing.examples,
        lookalikes=lookalikes(session, names) if read.categories or read.table.untyped else [],
        items=items,
        roots=roots,
        levels=levels,
    )._with_skipped(reader.skipped())


def drop_taxonomy(session: Session) -> None:
    if session.value("load/items.has_taxonomy"):
        session.on_failure(None)
        for query in ("taxonomy.clear", "taxonomy.clear_labels", "items.forget_unused_names"):
            session.rows(f"load/{query}")
        session.rows("load/items.new_version", baskets="baskets", held_in="held_in")


class _Graph(NamedTuple):
    """The whole taxonomy by ids, as it will be stored."""

    edges: str
    categories: str
    distinct_rows: int
    respelled: bool
    """Whether some parents took the spelling of a child."""


def _graph(session: Session, read: EdgeRows, appending: bool, match: str | None) -> _Graph:
    """Numbers the new names first, since every later step is much faster on ids."""
    sources = [read.rows, read.categories] if read.categories else [read.rows]
    first = session.value("catalog.ids")
    session.on_failure(lambda: session.rows("load/items.remove_names", first=first))
    names = " UNION ALL ".join(session.sql("load/taxonomy.names", named=each) for each in sources)
    session.rows("load/items.add_names", names=f"({names})", first=first)
    numbered = [session.sql("load/taxonomy.numbered", named=each) for each in sources]
    edges = session.scratch("edges", numbered[0])
    distinct_rows = session.size_of(edges)
    if more := numbered[1:] + [f"FROM {session.qualified}.taxonomy_edges"] * appending:
        edges = session.scratch("all_edges", " UNION ".join([f"FROM {edges}", *more]))

    query = session.sql("load/taxonomy.category_edges", edges=edges)
    categories, respelled = session.scratch("categories", query), None
    if not read.categories:
        roots = session.sql("load/taxonomy.named", edges=f"{categories} WHERE is_implied")
        children = session.sql("load/taxonomy.named", edges=edges)
        respelled = respellings(session, match, roots, children, ("The parent", "as a child"))
    if respelled:
        merges = session.sql("load/taxonomy.merges", respelled=respelled)
        session.rows("load/taxonomy.respell_parents", edges=edges, merges=merges)
        session.scratch("categories", query)
    edges = session.sql("load/taxonomy.all_edges", edges=edges, categories=categories)
    return _Graph(edges, categories, distinct_rows, bool(respelled))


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
                Message(
                    "The taxonomy has a cycle: {cycle}. A root has a blank parent. If one label "
                    "stands on two levels, load a column a level with {item=} and {levels=}.",
                    cycle=cycle,
                )
            ) from None
        option = "max_depth" if levels > extent.max_depth else "max_closure"
        what = "levels" if option == "max_depth" else "paths from a category to an ancestor"
        limit = getattr(extent, option)
        raise LimitError(
            Message(
                "The taxonomy has more than {limit:,} {what}. If that is meant, raise {option}.",
                limit=limit,
                what=what,
                option=Option(option),
            )
        )
    return paths, levels


def _meet_items(
    session: Session, edges: str, match: str | None, has_items: bool
) -> tuple[str | None, Missing]:
    """The sold items to respell, and those that stay missing."""
    nodes, roles = session.sql("load/taxonomy.named", edges=edges), ("The item", "in the taxonomy")
    missing = as_missing(session, session.sql("load/taxonomy.missing", edges=edges))
    respelled = respellings(session, match, missing.table, nodes, roles) if missing.size else None
    if respelled:
        if dataset(session).held_in != "duckdb":
            raise OptionError(
                Message('With baskets in Spark, {match="loose"} needs the taxonomy loaded first.')
            )
        missing = missing_items(session, missing.table, respelled)
    none_match = missing.size == session.size_of(f"{session.qualified}.sold_items")
    if missing.size:  # An attribute, such as weekend=true, needs no place in the taxonomy.
        missing = missing_items(session, missing.table, session.sql("load/items.sold_attributes"))
    if none_match:
        advice = Message("Check {child=} or {item=}.") if has_items else _ONLY_CATEGORIES
        refuse_no_match(session, missing.table, missing, nodes, advice)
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
