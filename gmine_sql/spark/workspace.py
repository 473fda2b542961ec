"""The one place that runs SQL on Spark, and leaves the caller's session as it was."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, TypeAlias

from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.messages import Message
from gmine_sql.store.templates import template

log = logging.getLogger(__name__)

# Classic Spark and Spark Connect each have their own classes, and pyspark may be absent.
SparkSession: TypeAlias = Any
Frame: TypeAlias = Any
ArrowTable: TypeAlias = Any


def checked_session(spark: Any) -> SparkSession:
    """The session itself, or the one that a builder starts."""
    try:
        from pyspark.errors import PySparkException

        import_module("pyarrow")
    except ImportError as error:
        raise OptionError(
            Message(
                '{spark=} needs {name}, and Java 17 or later: pip install ".[spark]".',
                name=error.name,
            )
        ) from error
    if hasattr(spark, "getOrCreate"):
        try:
            spark = spark.getOrCreate()
        except PySparkException as error:
            raise DatabaseError(
                f"Spark did not start. It needs Java 17 or later, on PATH or at JAVA_HOME. {error}"
            ) from error
    if not hasattr(spark, "createDataFrame"):
        raise OptionError(
            Message("{spark} must be a SparkSession or its builder; got {given!r}.", given=spark)
        )
    return spark


class Workspace:
    """Temporary views, under names that nobody else has."""

    def __init__(self, spark: SparkSession) -> None:
        self.spark, self.tag = spark, f"gmine_{uuid.uuid4().hex[:12]}"
        self.caches = True
        """False once Spark has refused to cache."""
        self._views: dict[str, None] = {}

    def name(self, name: str) -> str:
        """The name that a view has in this workspace."""
        return f"{self.tag}_{name}"

    def frame(self, sql: str) -> Frame:
        """The DataFrame of a query."""
        log.debug("%s", sql)
        return self.spark.sql(sql)  # With no keyword arguments, braces are left alone.

    def query(self, query: str, /, **parts: object) -> Frame:
        """A named query of `sql/spark.sql`."""
        return self.frame(spark_sql(query, **parts))

    def view(self, name: str, frame: Frame, *, cached: bool = False) -> str:
        """Make or replace a view. Dropping it uncaches its frame too.

        Where caching is forbidden, each query computes the view again, and gets the same rows.
        """
        view = self.name(name)
        self._views[view] = None
        frame.createOrReplaceTempView(view)
        if cached and self.caches:
            try:
                self.spark.catalog.cacheTable(view)
            except Exception as error:
                # Each platform refuses in its own way. Any other failure stops the next query too.
                log.info("Spark does not cache, so each query reads the source: %s", error)
                self.caches = False
        return view

    def send(self, name: str, table: ArrowTable) -> str:
        """Make a view of an Arrow table, and return its name."""
        return self.view(name, self.frame_of(table))

    def frame_of(self, table: ArrowTable) -> Frame:
        """An Arrow table in Spark, with its types as they are, even if it has no rows."""
        from pyspark.sql.pandas.types import from_arrow_schema

        # An empty table from DuckDB has no chunks at all, and pyspark cannot convert that.
        rows = table if len(table) else table.schema.empty_table()
        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        return self.spark.createDataFrame(rows, schema)

    def clear(self) -> None:
        """Drop the views, the latest first, as Spark plans anew any cache on a dropped one."""
        while self._views:
            self.spark.catalog.dropTempView(self._views.popitem()[0])
        self.spark.removeTag(self.tag)


@contextmanager
def workspace(spark: SparkSession) -> Iterator[Workspace]:
    """Within the block Spark's errors become ours, and Ctrl-C cancels the block's jobs."""
    space, failures = Workspace(spark), _failures()
    try:
        spark.addTag(space.tag)
        yield space
    except failures as error:
        raise DatabaseError(f"Spark failed: {cause_of(error)}") from error
    except KeyboardInterrupt:
        with suppress(*failures):
            spark.interruptTag(space.tag)
        raise
    finally:
        with suppress(*failures):  # A session that has stopped holds nothing.
            space.clear()


def _failures() -> tuple[type[Exception], ...]:
    """The errors that Spark raises. The thin client, `pyspark-client`, has no py4j."""
    from pyspark.errors import PySparkException

    try:
        from py4j.protocol import Py4JError
    except ImportError:
        return (PySparkException,)
    return PySparkException, Py4JError


def spark_sql(query: str, /, **parts: object) -> str:
    """The text of a named query of `sql/spark.sql`, with its parts filled in."""
    return template(f"spark.{query}").format(**parts)


def cause_of(error: Exception) -> str:
    """Spark's account of an error, without the plan and the stack."""
    lines = [line.strip() for line in str(error).split("\n") if line.strip()] or [repr(error)]
    from_java = lines[0].startswith("An error occurred while calling")
    return lines[1].lstrip(": ") if from_java and len(lines) > 1 else lines[0]
