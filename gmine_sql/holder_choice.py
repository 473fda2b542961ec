"""Chooses the `BasketHolder` for a source or a data set, so that no public call has to."""

from typing import TYPE_CHECKING, Any

from gmine_sql.basket_holder import BasketHolder, DuckDbBaskets
from gmine_sql.errors import OptionError
from gmine_sql.messages import Message

if TYPE_CHECKING:
    from gmine_sql.spark.baskets import SparkBaskets


class BasketHolders:
    """The holders that one connection has, and the choice between them."""

    def __init__(self, spark: Any) -> None:
        self._spark: SparkBaskets | None = None
        if spark is not None:
            from gmine_sql.spark import baskets  # Only now, since few connections need it.

            self._spark = baskets.SparkBaskets(spark)

    def of_source(self, source: object) -> BasketHolder:
        """The holder that can read a source."""
        packages = {each.__module__.partition(".")[0] for each in type(source).__mro__}
        return self.spark() if "pyspark" in packages else DuckDbBaskets()

    def named(self, held_in: str) -> BasketHolder:
        """The holder of the loaded baskets, by the name that the database has stored for it."""
        return self.spark() if held_in == "spark" else DuckDbBaskets()

    def spark(self) -> "SparkBaskets":
        """The Spark holder, or an `OptionError` if the connection has no `SparkSession`."""
        if self._spark is None:
            raise OptionError(Message("This needs the SparkSession: connect(..., {spark=}spark)."))
        return self._spark
