"""A run's rules, itemsets or findings, as the columns that `page/patterns.js` filters."""

from collections.abc import Sequence
from typing import Any, Literal

from gmine_sql.present.report_packing import packed_column
from gmine_sql.store.session import Session

PatternKind = Literal["rules", "itemsets", "findings"]

_NULLABLE = ("improvement", "interest", "focus_lift")


def packed_patterns(
    session: Session, run_id: int, kind: PatternKind, figures: Sequence[str], most: int | None
) -> dict[str, Any]:
    """All patterns of a kind or, if they are more than `most`, a fair share for every g-item.

    The result has the run's `total`, the `columns` of the patterns that are held, and for each
    g-item how many of its patterns are `lacking`.
    """
    patterns = held = session.sql(f"present/report.{kind}", run=run_id)
    total = session.size_of(f"({patterns})")
    if is_cut := most is not None and total > most:
        held = session.sql("present/report.fair_share", patterns=patterns, most=most)
    placed = session.scratch(kind, session.sql("present/report.placed", patterns=held))
    selected = ", ".join(
        session.sql("present/report.nullable_figure", name=name) if name in _NULLABLE else name
        for name in figures
    )
    columns = session.arrays(session.sql("present/report.figures", figures=selected, placed=placed))
    for side in ("left_nos", "right_nos"):
        members = session.sql("present/report.members", side=side, placed=placed)
        columns[side] = session.arrays(members)["item_no"]
    lacking = session.sql("present/report.lacking", patterns=patterns, placed=placed, run=run_id)
    return {
        "total": total,
        "columns": {name: packed_column(column) for name, column in columns.items()},
        "lacking": {row["item_no"]: row for row in session.records(lacking, None)}
        if is_cut
        else {},
    }
