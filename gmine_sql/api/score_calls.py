"""The calls that score given rules, and compare two segments."""

from __future__ import annotations

from functools import partial

from duckdb import DuckDBPyRelation

from gmine_sql.api.connected import Connected
from gmine_sql.api.level_names import ids_on_level
from gmine_sql.declarations import checked
from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.option_kinds import (
    Level,
    Segment,
    Sql,
)
from gmine_sql.present.displays.hook import displayed
from gmine_sql.present.displays.score_display import score_display


class ScoreCalls(Connected):
    @checked
    def score(
        self, rules: object, by: Sql | None = None, where: Sql | None = None
    ) -> DuckDBPyRelation:
        """The exact counts of given rules, on any baskets. Nothing is stored.

        Args:
            rules: A relation or frame with `antecedent` and `consequent`, such as `run.findings`,
                or a list of such pairs. A side is a list of names, or one name.
            by: A kept column, or an SQL expression on them. Each value is a segment, NULL too.
            where: An SQL condition on the kept columns, which chooses the baskets.

        Returns:
            A row for each rule and segment, even where the count is 0: `antecedent`, `consequent`,
            `segment`, `baskets`, `count`, `antecedent_count`, `consequent_count`, `confidence`,
            `lift` and `stratified_lift`. A ratio is NULL where it would divide by 0. A notebook
            draws the first rules, as trends if the segments are dates or numbers such as weeks.

        Raises:
            OptionError: A name is unknown, `by` or `where` cannot be evaluated, no basket meets
                `where`, or `by` is given for Spark baskets.
            InputError: `rules` cannot be read.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea"], ["jam"], ["tea", "jam"]])
            >>> db.score([("tea", "jam")]).select("baskets, count, antecedent_count").fetchall()
            [(4, 2, 3)]
        """
        from gmine_sql.findings.scores import score

        with self._operation(write=False) as session, self._engine(where) as engine:
            scores = score(session, engine, self._plan, rules, by)
        return displayed(scores, partial(score_display, session, by, where))

    @checked
    def compare(self, a: Segment, b: Segment, level: Level | None = None) -> DuckDBPyRelation:
        """The pairs whose association differs between two segments, with the most at stake first.

        A product's season, larger baskets or one customer's habit is no difference. Each effect is
        shown once, at the level that carries it. Nothing is stored.

        Args:
            a: One segment, as an SQL condition on the kept columns.
            b: The other segment, which shares no basket with `a`.
            level: The name or number of the level to take pairs from, or "item" for the sold items.
                By default pairs are from all levels.

        Returns:
            `item`, `other`, `count_a`, `count_b`, `stratified_lift_a`, `stratified_lift_b` and
            `q_value`, which is corrected for all pairs. There is no row if nothing differs.

        Raises:
            OptionError: A condition cannot be evaluated, no basket meets it, some basket meets
                both, or the level is unknown.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> sales = db.sql('''
            ...     SELECT i, i < 400 AS is_early, unnest([
            ...         ['tea', 'coffee'][i % 2 + 1],
            ...         ['jam', 'honey'][if(i < 400, i, i // 2) % 2 + 1]
            ...     ]) AS item
            ...     FROM range(800) AS baskets(i)''')
            >>> _ = db.load_transactions(sales, basket="i", item="item", keep=["is_early"])
            >>> changes = db.compare("is_early", "NOT is_early").filter("item = 'jam'")
            >>> changes.select("other, stratified_lift_a, stratified_lift_b").fetchall()
            [('tea', 2.0, 1.0)]
        """
        from gmine_sql.findings.comparison import compare

        with self._operation(write=False) as session:
            level_ids = None if level is None else ids_on_level(session, level)
            apart = self._baskets_that_meet("a", a) + self._baskets_that_meet("b", b)
            with self._engine(f"(\n{a}\n) OR (\n{b}\n)") as engine:
                if shared := apart - engine.baskets:
                    raise OptionError(
                        Message(
                            "{a} and {b} must not overlap, but {shared:,} of the baskets meet "
                            "both. To compare a part with the rest, leave it out: "
                            "({rest}) AND NOT ({part}).",
                            shared=abs(shared),
                            rest=b,
                            part=a,
                        )
                    )
                return compare(session, engine, self._plan, a, level_ids)

    def _baskets_that_meet(self, option: str, condition: str) -> int:
        try:
            with self._engine(condition) as engine:
                return engine.baskets
        except OptionError as error:
            raise OptionError(
                Message("Segment {segment}: {cause}", segment=Option(option), cause=error.message)
            ) from error
