"""Evaluates a user's conditions and expressions on the kept columns, under their own names."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.spark.workspace import Frame, cause_of


class KeptColumns:
    """Queries call these columns a0, a1 and so on. Only here do they bear the user's names."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.aliases = [f"a{no}" for no in range(len(names))]
        self._alias_of = dict(zip(map(str.lower, names), self.aliases))

    def check(self, names: Sequence[str], option: str) -> None:
        """Refuse a name that is no kept column's. Letter case does not matter."""
        if unknown := [name for name in names if name.lower() not in self._alias_of]:
            raise OptionError(
                Message(
                    "{option}: there is no kept column {column!r}. {kept_columns}",
                    option=Option(option),
                    column=unknown[0],
                    kept_columns=self._listed(),
                )
            )

    def with_chosen(self, baskets: Frame, where: str | None) -> Frame:
        """Add the column `chosen`: whether a basket meets a condition."""
        if where is None:
            return baskets.selectExpr("*", "true AS chosen")
        named = self._named(baskets)
        with self._blaming("where", where):
            _ = named.where(where).schema  # Proves that it is one condition, and a valid one.
        return named.selectExpr("_gmine.*", f"if((\n{where}\n), true, false) AS chosen")

    def keys(self, baskets: Frame, expressions: Sequence[str], option: str) -> Frame:
        """`basket_no`, and `key_0`, `key_1` and so on, each a column's name or an expression."""
        cells = []
        for no, expression in enumerate(expressions):
            alias = self._alias_of.get(expression.lower())
            value = f"_gmine.{alias}" if alias else f"(\n{expression}\n)"
            cells.append(f"{value} AS key_{no}")
        with self._blaming(option, ", ".join(expressions)):
            keys = self._named(baskets).selectExpr("_gmine.basket_no", *cells)
            _ = keys.schema  # Spark Connect analyses a query only when it is asked for this.
        return keys

    def _named(self, baskets: Frame) -> Frame:
        """The kept columns by name, beside the whole row as the struct `_gmine`."""
        return baskets.selectExpr("struct(*)", *self.aliases).toDF("_gmine", *self._names)

    @contextmanager
    def _blaming(self, option: str, text: str) -> Iterator[None]:
        from pyspark.errors import AnalysisException

        try:
            yield
        except AnalysisException as error:
            raise OptionError(
                Message(
                    "{option} cannot be evaluated by Spark. {kept_columns} {cause}",
                    option=Option.set_to(option, text),
                    kept_columns=self._listed(),
                    cause=cause_of(error),
                )
            ) from error

    def _listed(self) -> str | Message:
        if self._names:
            return f"The kept columns are {self._names}."
        return Message("No column was kept: load with {keep=}.")
