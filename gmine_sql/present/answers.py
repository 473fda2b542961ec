"""The results of `affinities` and `compare` in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from gmine_sql.load.summaries import counted
from gmine_sql.present import wording
from gmine_sql.present.terminal import printable
from gmine_sql.present.wording import Statement, figure

AnswerRow = Mapping[str, Any]
Labels = Mapping[str, str]
"""By a g-item's name, what to call it."""


def affinities_in_words(
    rows: Sequence[AnswerRow], name: str | None, labels: Labels, adjust_for: Sequence[str], n: int
) -> str:
    """The first n rows of each direction. `name` is None if the rows are the pairs of a level."""
    titles = {"more": "Pairs that go together"}
    if name is not None:
        titles = {"more": f"More often with {name}", "less": f"Less often with {name}"}
    lists = []
    for direction, title in titles.items():
        if found := [row for row in rows if row["direction"] == direction]:
            statements = [_affinity(row, labels, adjust_for) for row in found[:n]]
            lists.append(_listing(title, statements, len(found)))
    if lists:
        return "\n\n".join(lists)
    return no_affinity(name, len(rows))


def no_affinity(name: str | None, tested: int) -> str:
    """What to say if none of the tested g-items, or no pair of a level, has a direction."""
    if name is None:
        return "No pair on this level goes together beyond what basket size and chance would give."
    return printable(
        f"Of {counted(tested, 'g-item')} tested, none is with {name} more or less often, by a "
        "margin that matters, than basket size and chance would give."
    )


def differences_in_words(rows: Sequence[AnswerRow], a: str, b: str, labels: Labels, n: int) -> str:
    """The first n pairs whose association differs between the segments `a` and `b`."""
    if not rows:
        return printable(
            f"No association differs between {a} and {b} by more than chance would give."
        )
    statements = [
        Statement(
            wording.together([labels[row["item"]], labels[row["other"]]]),
            _in_segment(a, row["count_a"], row["stratified_lift_a"]),
            _in_segment(b, row["count_b"], row["stratified_lift_b"]),
        )
        for row in rows[:n]
    ]
    return _listing("Associations that differ", statements, len(rows))


def _affinity(row: AnswerRow, labels: Labels, adjust_for: Sequence[str]) -> Statement:
    names = [labels[row[column]] for column in ("item", "other") if column in row]
    return Statement(
        wording.together(names),
        f"both are in {counted(row['count'], 'basket')}; "
        f"{wording.against_expected(row['count'], row['expected_count'], adjust_for)} "
        f"(95% interval {figure(row['low'])} to {figure(row['high'])})",
        wording.stake(names[0], row["customers"], row["excess_value"]),
    )


def _in_segment(segment: str, count: int, lift: float | None) -> str:
    both = f"{segment}: both are in {counted(count, 'basket')}"
    if lift is None:
        return both
    return f"{both}, {figure(lift)} times what baskets of like size would give"


def _listing(title: str, statements: Sequence[Statement], total: int) -> str:
    lines = [wording.heading(title, len(statements), total), *wording.numbered(statements)]
    return "\n".join(map(printable, lines))
