"""The calls that score given rules, and compare two segments."""

from duckdb import DuckDBPyRelation

from gmine_sql.api.connected import Connected
from gmine_sql.errors import OptionError


class ScoreCalls(Connected):
    def score(
        self, rules: object, by: str | None = None, where: str | None = None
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
            `lift` and `stratified_lift`. A ratio is NULL where it would divide by 0.

        Raises:
            OptionError: A name is unknown, `by` or `where` cannot be evaluated, no basket meets
                `where`, or `by` is given for Spark baskets.
            InputError: `rules` cannot be read.

        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea", "jam"], ["tea"], ["jam"], ["tea", "jam"]])
        >>> db.score([("tea", "jam")]).select("baskets, count, antecedent_count").fetchall()
        [(4, 2, 3)]
        """
        from gmine_sql.findings.scores import score

        if by is not None:
            _check_sql("by", by, "a kept column or one SQL expression")
        with self._operation(write=False) as session, self._engine(where) as engine:
            return score(session, engine, self._plan, rules, by)


def _check_sql(option: str, value: object, allowed: str) -> None:
    if not isinstance(value, str) or not value.strip():
        raise OptionError(f"{option} must be {allowed}, as text; got {value!r}.")
