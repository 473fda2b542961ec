"""A stored run's leading patterns, under the labels of their g-items."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import RunItem


class Finding(NamedTuple):
    """A row of `findings`. `baskets` is its `count`: the baskets that hold both sides."""

    antecedent: list[str]
    consequent: str
    baskets: int
    antecedent_count: int
    expected_count: float
    customers: int | None
    excess_value: float | None


def run_items(session: Session, run_id: int) -> dict[int, RunItem]:
    """A run's frequent g-items by their numbers."""
    rows = session.rows("results.items", {"run": run_id})
    return {no: RunItem(*row) for no, row in enumerate(rows, 1)}


def labels(items: Mapping[int, RunItem], nos: Iterable[int]) -> list[str]:
    """The labels of some of a run's g-items, in the order of their names."""
    return [items[no].label for no in sorted(nos)]


def first_findings(session: Session, run_id: int, n: int) -> list[Finding]:
    """A run's n best findings, best first."""
    items = run_items(session, run_id)
    rows = session.rows("present/patterns.findings", {"run": run_id, "n": n})
    return [
        Finding(labels(items, antecedent), items[consequent].label, *figures)
        for antecedent, consequent, *figures in rows
    ]


def commonest_itemsets(session: Session, run_id: int, n: int) -> list[tuple[list[str], int]]:
    """The labels and the count of each of the n stored itemsets that most baskets hold."""
    items = run_items(session, run_id)
    rows = session.rows("present/patterns.commonest_itemsets", {"run": run_id, "n": n})
    return [(labels(items, nos), count) for nos, count in rows]
