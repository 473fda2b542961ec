"""Baskets that stay in a Spark DataFrame."""

from collections.abc import Iterator
from contextlib import contextmanager

from gmine_sql.basket_holder import LoadRequest
from gmine_sql.count.engine import Engine
from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.load.transactions import is_appending
from gmine_sql.messages import Message
from gmine_sql.spark.load import Load, load_frame
from gmine_sql.spark.source import Source
from gmine_sql.spark.spark_engine import SparkEngine
from gmine_sql.spark.workspace import ArrowTable, Frame, SparkSession, checked_session, workspace
from gmine_sql.store.session import Session


class SparkBaskets:
    """The `BasketHolder` that leaves baskets in Spark.

    It remembers the loaded DataFrame. Between calls, Spark holds nothing of ours.
    """

    def __init__(self, spark: SparkSession) -> None:
        self.spark = checked_session(spark)
        self._load: Load | None = None

    def load(self, session: Session, source: Frame, request: LoadRequest) -> LoadSummary:
        if request.load_name is not None:
            raise OptionError(
                Message("{load_name} is for appending, which Spark baskets cannot do.")
            )
        if is_appending(session, request.if_exists):
            raise OptionError(
                Message(
                    "A Spark DataFrame cannot be appended or upserted. Load the union of old and "
                    'new with {if_exists="replace"}.'
                )
            )
        with workspace(self.spark) as space:
            rows = Source.of(self._checked(source), request.layout)
            self._load, summary = load_frame(session, space, rows, request.match)
        return summary

    def local(self, source: Frame) -> ArrowTable:
        with workspace(self.spark):
            return self._checked(source).toArrow()

    @contextmanager
    def engine(self, session: Session, where: str | None) -> Iterator[Engine]:
        where_in_catalog = {"catalog": session.catalog, "schema": session.schema}
        load, mark = self._load, session.value("spark_store.mark", where_in_catalog)
        if load is None or load.mark != mark:
            raise DatabaseError(
                Message(
                    "The baskets are in a Spark DataFrame that this connection does not have. Load "
                    'it again with {if_exists="replace"}. Stored runs stay.'
                )
            )
        with workspace(self.spark) as space:
            engine = SparkEngine(space, load, where)
            yield engine
            engine.check_again()

    def _checked(self, frame: Frame) -> Frame:
        if not hasattr(type(frame), "toArrow"):
            raise OptionError(
                f"Of pyspark's objects only a SQL DataFrame can be loaded; got {type(frame)}."
            )
        if frame.isStreaming:
            raise OptionError("A streaming DataFrame cannot be loaded. Read it with spark.read.")
        if frame.sparkSession is not self.spark:
            raise OptionError(
                Message("The DataFrame belongs to another SparkSession than {spark=} gave.")
            )
        return frame
