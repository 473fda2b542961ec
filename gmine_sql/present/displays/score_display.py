"""Scores as a trend for each rule where the segments lie along an axis, and else as a table."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from duckdb import DuckDBPyRelation

from gmine_sql.present import wording
from gmine_sql.present.displays import markup
from gmine_sql.present.displays.labels import labels_of
from gmine_sql.present.displays.markup import Markup
from gmine_sql.store.session import Session

RULES, ROWS, MOST_POINTS = 10, 30, 1000
FEW_BASKETS = 10
WIDEST_MEAN_GAP = 10
"""Numbers that lie farther apart than this on average are codes, such as those of stores."""
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 250, 66, 36, 245, 6, 50

_LIFT = "The stratified lift is the count over what chance gives among baskets of like size. "
_UNTESTED = "Differences between segments may be chance: db.compare tests them. "


class _Score(NamedTuple):
    antecedent: list[str]
    consequent: list[str]
    segment: str | None
    place: float | None
    """Where the segment lies on the axis, if it does."""
    both: int
    antecedent_count: int
    confidence: float | None
    stratified_lift: float | None


def score_display(
    session: Session, by: str | None, where: str | None, scores: DuckDBPyRelation
) -> str:
    """`scores` has each rule's rows together, with the same segments in the same order."""
    kind, place = scores.types[scores.columns.index("segment")].id, "NULL::DOUBLE"
    if is_time := kind.startswith(("date", "timestamp")):
        place = "epoch(segment)"
    elif kind.endswith(("int", "integer", "double", "float", "decimal")):
        place = "CASE WHEN isfinite(segment::DOUBLE) THEN segment::DOUBLE END"
    scores = scores.select(session.sql("scores.displayed_columns", place=place))
    ((total, segments, points, span),) = scores.aggregate(session.sql("scores.extent")).fetchall()
    is_trend = 2 < points <= MOST_POINTS and (is_time or span <= WIDEST_MEAN_GAP * points)

    rows = list(map(_Score._make, scores.limit(RULES * segments if is_trend else ROWS).fetchall()))
    labels = labels_of(session, [item for row in rows for item in row.antecedent + row.consequent])
    subject = ["Rules"] if by is None else ["Rules by ", markup.name(by)]
    if where:
        subject += [", where ", markup.name(where)]
    explanation = _LIFT + _UNTESTED * (segments > 1)
    if is_trend:
        cut = wording.heading("", len(rows) // segments, total // segments)
        trends = [rows[first : first + segments] for first in range(0, len(rows), segments)]
        table = _trends(trends, labels)
        explanation += f"A hollow point has under {FEW_BASKETS} baskets with both sides. "
        explanation += "Baskets whose segment is NULL or infinite are not drawn. " * (
            points < segments
        )
    else:
        cut = f" (the first {len(rows)} of {total:,} rows)" * (len(rows) < total)
        table = _table(rows, labels, by)
    return markup.whole(
        markup.title(*subject, cut), table, markup.note(explanation, ".df() gives all rows.")
    )


def _rule(row: _Score, labels: Mapping[str, str]) -> Markup:
    left, right = ([labels[item] for item in side] for side in (row.antecedent, row.consequent))
    return markup.phrase(markup.names(left) if left else "Any basket", " → ", markup.names(right))


def _table(rows: Sequence[_Score], labels: Mapping[str, str], by: str | None) -> Markup:
    highest = max([1.0, *(row.stratified_lift or 0 for row in rows)])
    headings = ["Rule", *([] if by is None else [markup.name(by)])]
    headings += ["Baskets with the left side", "With both", "Confidence", "Stratified lift", ""]
    cells = [
        [
            _rule(row, labels),
            *([] if by is None else [markup.name("NULL" if row.segment is None else row.segment)]),
            f"{row.antecedent_count:,}",
            f"{row.both:,}",
            "none" if row.confidence is None else f"{row.confidence:.1%}",
            "none" if row.stratified_lift is None else f"{row.stratified_lift:,.2f}",
            markup.bar((row.stratified_lift or 0) / highest),
        ]
        for row in rows
    ]
    return markup.table(headings, cells, "<" * (len(headings) - 5) + ">>>><")


def _trends(trends: Sequence[Sequence[_Score]], labels: Mapping[str, str]) -> Markup:
    cells = []
    for trend in trends:
        rows = [row for row in trend if row.place is not None]
        confidences, lifts = [r.confidence for r in rows], [r.stratified_lift for r in rows]
        cells.append(
            [
                _rule(trend[0], labels),
                f"{sum(row.both for row in trend):,}",
                _chart(rows, confidences, ".0%", 0.01),
                _chart(rows, lifts, ",.1f", 1),
            ]
        )
    headings = ["Rule", "Baskets with both", "Confidence", "Stratified lift (dashes mark 1)"]
    return markup.table(headings, cells, "<><<")


def _chart(
    rows: Sequence[_Score], values: Sequence[float | None], form: str, least_top: float
) -> Markup:
    """From 0 up to the highest value. The line breaks at a segment that has no value.

    A `least_top` of 1 is for lifts, whose chart marks that height.
    """
    top = max([least_top, *(value or 0 for value in values)])
    places = [row.place or 0 for row in rows]
    xs = [LEFT + (RIGHT - LEFT) * (at - places[0]) / (places[-1] - places[0]) for at in places]
    ys = [None if value is None else BOTTOM - (BOTTOM - TOP) * value / top for value in values]
    first, last = (str(row.segment).removesuffix(" 00:00:00") for row in (rows[0], rows[-1]))
    shapes = [
        markup.guide(LEFT, BOTTOM, RIGHT, BOTTOM),
        markup.tick(LEFT - 5, TOP + 4, format(top, form), "end"),
        markup.tick(LEFT - 5, BOTTOM + 3, "0", "end"),
        markup.tick(LEFT, HEIGHT - 3, first, "start"),
        markup.tick(RIGHT, HEIGHT - 3, last, "end"),
    ]
    if least_top == 1:
        y = BOTTOM - (BOTTOM - TOP) / top
        shapes.append(markup.line(LEFT, y, RIGHT, y, stroke="gray", stroke_dasharray="3 3"))
    pen = {"stroke": markup.BLUE, "fill": "none"}
    for has_value, stretch in groupby(zip(xs, ys, rows), lambda point: point[1] is not None):
        if has_value:
            points = list(stretch)
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y, _ in points)
            shapes.append(markup.element("polyline", points=path, stroke_width=1.4, **pen))
            for x, height, row in points:
                if row.both < FEW_BASKETS:
                    shapes.append(markup.element("circle", cx=x, cy=height, r=2.2, **pen))
                elif len(points) == 1:
                    shapes.append(markup.element("circle", cx=x, cy=height, r=2, fill=markup.BLUE))
    description = f"From {first} to {last}, on a scale up to {top:{form}}"
    return markup.picture(WIDTH, HEIGHT, description, *shapes)
