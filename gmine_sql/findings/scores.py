"""`score`: the exact counts of given rules in each segment of the baskets."""

import numpy as np
from duckdb import DuckDBPyRelation

from gmine_sql.count.counting import Counting
from gmine_sql.count.engine import Engine
from gmine_sql.count.grouping import Grouping, by_columns
from gmine_sql.count.plan import Plan
from gmine_sql.errors import OptionError
from gmine_sql.findings.given_rules import GivenRules, given_rules
from gmine_sql.findings.strata import Strata
from gmine_sql.kernels.arrays import Floats, Ints
from gmine_sql.messages import Message
from gmine_sql.model.sets import lengths, packed, stacked, united
from gmine_sql.store.session import Session

CELLS_AT_A_TIME = 1 << 21
"""Of a table with a row for each rule and a column for each group of baskets."""


def score(
    session: Session, engine: Engine, plan: Plan, rules: object, by: str | None
) -> DuckDBPyRelation:
    """Count the rules in each segment that the column `by` makes, or in all baskets if it is None.

    The result is held in memory, so it outlives the temporary tables.
    """
    if by is not None and not engine.is_local:
        raise OptionError(
            Message("score has no {by=} on Spark baskets. Score each segment with {where=}.")
        )
    given = given_rules(session, rules)
    keys = [] if by is None else [by_columns(engine, "segments", [by], "by")]
    strata = Strata(session, engine, keys=keys).grouping
    segment_of = strata.numbers_by(keys[0]) if keys else np.zeros(len(strata), np.int64)
    numbers, firsts = np.unique(segment_of, return_index=True)
    with Counting(engine, given.survey, plan.settled(session)) as counting:
        (left, right, both), expected = _counted(counting, given, strata, firsts)

    rule, segment = np.indices(both.shape).reshape(2, -1)
    counts = {
        "rule_no": rule,
        "key_no": numbers[segment],
        "baskets": np.add.reduceat(strata.sizes, firsts)[segment],
        "count": both.ravel(),
        "antecedent_count": left.ravel(),
        "consequent_count": right.ravel(),
        "expected_count": expected.ravel(),
    }
    segments = session.sql(
        "scores.segments" if keys else "scores.one_segment", keys=session.scratch_name("segments")
    )
    query = session.sql(
        "scores.scores", counts=session.send("scores", counts), rules=given.table, segments=segments
    )
    return session.result(query)


def _counted(
    counting: Counting, rules: GivenRules, strata: Grouping, firsts: Ints
) -> tuple[Ints, Floats]:
    """By rule and segment: the counts of each side and of both, and the expected count of both.

    A segment is a range of the strata, and `firsts` has the start of each.
    """
    shape = len(rules.antecedents), len(firsts)
    counts, expected = np.zeros((3, *shape), np.int64), np.zeros(shape)
    if not len(expected):
        return counts, expected
    counter = counting.by_group(strata, np.arange(1, len(rules.survey.ids), dtype=np.int32))
    step = max(CELLS_AT_A_TIME // len(strata), 1)
    for first in range(0, len(expected), step):
        rows = slice(first, first + step)
        sides = rules.antecedents[rows], rules.consequents[rows]
        sets = packed(stacked([*sides, united(*sides)]))
        table, has_items = np.tile(strata.sizes, (len(sets), 1)), lengths(sets) > 0
        table[has_items] = counter.count(sets[has_items]).dense(len(strata))
        table = table.reshape(3, -1, len(strata))
        counts[:, rows] = np.add.reduceat(table, firsts, axis=2)
        expected[rows] = np.add.reduceat(table[0] / strata.sizes * table[1], firsts, axis=1)
    return counts, expected
