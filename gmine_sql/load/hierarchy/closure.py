"""`load_taxonomy`: builds and checks the closure on temporary tables, and only then stores it."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from gmine_sql.errors import DatabaseError, InputError, LimitError, OptionError
from gmine_sql.load.hierarchy.edges import EdgeRows, TaxonomyOptions, edge_rows
from gmine_sql.load.opening.sources import reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.spelling import (
    ITEMS_WITH_TAXONOMY,
    PARENTS_WITH_CHILDREN,
    MissingNames,
    as_missing,
    lookalikes,
    missing_items,
    refuse_no_match,
    respellings,
)
from gmine_sql.load.summaries import TaxonomySummary, with_skipped_lines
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
    options: TaxonomyOptions,
    file_options: FileOptions,
    if_exists: str,
    match: str | None,
    extent: Extent,
) -> TaxonomySummary:
    """Store the taxonomy of a source. `Database.load_taxonomy` describes the options."""
    exists = session.value("load/items.has_taxonomy")
    if exists and if_exists == "fail":
        raise DatabaseError(
            Message(
                'A taxonomy is already loaded. Pass {if_exists="replace"} or {if_exists="append"}.'
            )
        )
    appending = exists and if_exists == "append"
    with reading(session, file_options) as reader:
        read = edge_rows(reader, source, options, appending)
    rows, childless = session.rows("load/taxonomy.row_counts", rows=read.rows)[0]
    if rows == childless:
        raise InputError(f"{read.table.title} has no row with a child.")
    examples = childless and session.value("load/taxonomy.childless_examples", rows=read.rows)
    graph = _graph(session, read, appending, match)
    paths, levels = _closure(session, graph.categories, extent)
    respelled, missing = _match_sold_items(session, graph.edges, match, read.has_items)

    session.on_failure(None)
    changed = (
        not appending or respelled or session.value("load/taxonomy.adds_edges", edges=graph.edges)
    )
    if exists:
        _clear(session, keep_labels=appending)
    _store(session, graph, paths, read.labels, respelled)
    if exists or respelled or graph.respelled:
        session.rows("load/items.forget_unused_names")
    if changed:
        _record_change(session)

    items, roots = session.rows("load/taxonomy.items_and_roots")[0]
    names = session.sql("load/taxonomy.named", edges=graph.categories)
    summary = TaxonomySummary(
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
    )
    return with_skipped_lines(summary, reader.skipped())


def drop_taxonomy(session: Session) -> None:
    """Remove the stored taxonomy, if there is one. The baskets stay."""
    if session.value("load/items.has_taxonomy"):
        session.on_failure(None)
        _clear(session, keep_labels=False)
        session.rows("load/items.forget_unused_names")
        _record_change(session)


def _clear(session: Session, keep_labels: bool) -> None:
    session.rows("load/taxonomy.clear")
    if not keep_labels:
        session.rows("load/taxonomy.clear_labels")


def _record_change(session: Session) -> None:
    """Start a new version of the data, in which the baskets stay as they are."""
    session.rows("load/items.new_version", baskets="baskets", held_in="held_in")


class _Graph(NamedTuple):
    """The whole taxonomy by ids, as it will be stored."""

    edges: str
    """A query for (child_id, parent_id). A root has a NULL parent."""
    categories: str
    """A table of the edges whose child is a category."""
    distinct_rows: int
    """The distinct edges that the source itself gave."""
    respelled: bool
    """Whether some parents took the spelling of a child."""


def _graph(session: Session, read: EdgeRows, appending: bool, match: str | None) -> _Graph:
    """The arriving edges by ids, joined with the stored ones if `appending`.

    New names get their ids first, since every later step is much faster on ids. That is the one
    write that comes before the checks, and it is taken back if they fail.
    """
    sources = [read.rows, read.categories] if read.categories else [read.rows]
    first = session.value("catalog.ids")
    session.on_failure(lambda: session.rows("load/items.remove_names", first=first))
    names = " UNION ALL ".join(session.sql("load/taxonomy.names", named=each) for each in sources)
    session.rows("load/items.add_names", names=f"({names})", first=first)
    numbered = [session.sql("load/taxonomy.numbered", named=each) for each in sources]
    edges = session.scratch("edges", numbered[0])
    distinct_rows = session.size_of(edges)
    more = numbered[1:]
    if appending:
        more.append(f"FROM {session.qualified}.taxonomy_edges")
    if more:
        edges = session.scratch("all_edges", " UNION ".join([f"FROM {edges}", *more]))

    query = session.sql("load/taxonomy.category_edges", edges=edges)
    categories, respelled = session.scratch("categories", query), None
    if not read.categories:
        roots = session.sql("load/taxonomy.named", edges=f"{categories} WHERE is_implied")
        children = session.sql("load/taxonomy.named", edges=edges)
        respelled = respellings(session, match, roots, children, PARENTS_WITH_CHILDREN)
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
        _refuse_cycle(session, categories)  # A cycle breaks the limits too, so it is named first.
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


def _refuse_cycle(session: Session, categories: str) -> None:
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


def _match_sold_items(
    session: Session, edges: str, match: str | None, has_items: bool
) -> tuple[str | None, MissingNames]:
    """The sold items to respell, and those that stay missing."""
    nodes = session.sql("load/taxonomy.named", edges=edges)
    missing = as_missing(session, session.sql("load/taxonomy.missing", edges=edges))
    respelled = None
    if missing.size:
        respelled = respellings(session, match, missing.table, nodes, ITEMS_WITH_TAXONOMY)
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
        refuse_no_match(session, missing, nodes, advice)
    return respelled, missing


def _store(
    session: Session, graph: _Graph, paths: str, labels: str | None, respelled: str | None
) -> None:
    """Write the edges, the closure and the labels, and respell the sold items to match them."""
    session.rows("load/taxonomy.add_edges", edges=graph.edges)
    session.rows("load/taxonomy.add_closure", paths=paths)
    if labels:
        session.rows("load/taxonomy.add_labels", labels=labels)
    if respelled:
        _merge_items(session, respelled)


def _merge_items(session: Session, respelled: str) -> None:
    """Give sold items the taxonomy's spellings in every stored basket."""
    counts = session.sql(
        "load/items.count_lists", baskets=f"{session.qualified}.basket_rows", sign=1
    )
    session.rows(
        "load/taxonomy.merge_items",
        merges=session.sql("load/taxonomy.merges", respelled=respelled),
        add_counts=session.sql("load/items.add_counts", change=counts),
    )
