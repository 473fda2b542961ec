"""Affinities as a table for each direction, with each lift and its interval drawn on one scale."""

import math
from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyRelation

from gmine_sql.present import wording
from gmine_sql.present.answers import AnswerRow, no_affinity
from gmine_sql.present.displays import markup
from gmine_sql.present.displays.labels import labels_of
from gmine_sql.present.displays.markup import Markup
from gmine_sql.present.wording import figure
from gmine_sql.store.session import Session

ROWS = 20
"""Shared equally between the directions that were tested."""
WIDTH, MARGIN = 220, 16
FARTHEST = 6
"""The scale ends at most so many doublings from 1. A lift of 0 stands at its left end."""


def affinity_display(
    session: Session,
    named: str | None,
    where: str | None,
    adjust_for: Sequence[str],
    affinities: DuckDBPyRelation,
) -> str:
    """`named` is the name of the g-item that was asked about, or None for the pairs of a level."""
    directions = ["more"] if named is None else ["more", "less"]
    totals = dict(affinities.aggregate("direction, count(*)", "direction").fetchall())
    shown: dict[str, list[AnswerRow]] = {}
    for direction in filter(totals.get, directions):
        first = affinities.filter(f"direction = '{direction}'").limit(ROWS // len(directions))
        shown[direction] = [dict(zip(affinities.columns, row)) for row in first.fetchall()]
    rows = [row for each in shown.values() for row in each]
    items = [item for row in rows for item in _items(row)]
    labels = labels_of(session, items if named is None else [named, *items])
    label, tested = None if named is None else labels[named], sum(totals.values())
    parts = [markup.note("In the baskets where ", markup.name(where))] if where else []
    if not rows:
        return markup.whole(*parts, markup.element("p", no_affinity(label, tested)))

    scale = _Scale(rows)
    for direction, found in shown.items():
        subject = ["Pairs that go together"]
        if label is not None:
            subject = [f"{direction.capitalize()} often with ", markup.name(label)]
        cut = wording.heading("", len(found), totals[direction])
        parts += [markup.title(*subject, cut), _table(found, labels, scale)]
    alike = "like size" + "".join(f" and the same {column}" for column in adjust_for)
    explanation = (
        f"Expected is what chance gives among baskets of {alike}, and the lift is the count over "
        "that. A line is the lift's 95% interval. Only effects beyond chance are shown, with the "
        f"most at stake first. The result has {tested:,} rows, and .df() gives them all."
    )
    return markup.whole(*parts, markup.note(explanation))


class _Scale:
    """Lifts on a logarithmic axis, so that half is as far from 1 as double."""

    def __init__(self, rows: Sequence[AnswerRow]) -> None:
        ends = [_doublings(row[end]) for row in rows for end in ("low", "high")]
        self.first, self.last = math.floor(min(*ends, 0)), math.ceil(max(*ends, 1))

    def x(self, lift: float) -> float:
        share = (_doublings(lift) - self.first) / (self.last - self.first)
        return MARGIN + share * (WIDTH - 2 * MARGIN)

    def axis(self) -> Markup:
        step, ticks = math.ceil((self.last - self.first) / 6), []
        for power in range(self.first, self.last + 1):
            if power % step == 0:
                text = f"{2**power}" if power >= 0 else f"1/{2**-power}"
                text = {FARTHEST: "≥", -FARTHEST: "≤"}.get(power, "") + text
                ticks.append(markup.tick(self.x(2.0**power), 11, text, "middle"))
        return markup.picture(WIDTH, 14, "The scale of the lift", *ticks)

    def interval(self, row: AnswerRow) -> Markup:
        colour = markup.BLUE if row["direction"] == "more" else markup.ORANGE
        return markup.picture(
            WIDTH,
            18,
            f"95% interval {figure(row['low'])} to {figure(row['high'])}",
            markup.guide(self.x(1), 0, self.x(1), 18),
            markup.line(self.x(row["low"]), 9, self.x(row["high"]), 9, stroke=colour),
            markup.element("circle", cx=self.x(row["stratified_lift"]), cy=9, r=3, fill=colour),
        )


def _doublings(lift: float) -> float:
    return min(math.log2(max(lift, 2.0**-FARTHEST)), FARTHEST)


def _items(row: AnswerRow) -> list[str]:
    return [row[column] for column in ("item", "other") if column in row]


def _table(rows: Sequence[AnswerRow], labels: Mapping[str, str], scale: _Scale) -> Markup:
    is_pairs = "other" in rows[0]
    extras = {
        "customers": ("Customers", ",d"),
        "excess_value": ("Excess value" + " of the first" * is_pairs, "+,.2f"),
    }
    extras = {column: form for column, form in extras.items() if rows[0][column] is not None}
    headings = ["Pair" if is_pairs else "Item or category", "Baskets with both", "Expected"]
    headings += ["Stratified lift", scale.axis(), *(heading for heading, _ in extras.values())]
    cells = [
        [
            markup.names([labels[item] for item in _items(row)]),
            f"{row['count']:,}",
            figure(row["expected_count"]),
            f"{row['stratified_lift']:,.2f}",
            scale.interval(row),
            *(format(row[column] or 0, form) for column, (_, form) in extras.items()),
        ]
        for row in rows
    ]
    return markup.table(headings, cells, "<>>><>>")
