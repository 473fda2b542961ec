"""`connect`, and the `Database` that it returns."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import duckdb

from gmine_sql.count.engine import Engine
from gmine_sql.count.plan import Plan
from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.load import taxonomy, transactions
from gmine_sql.load.basket_rows import Layout
from gmine_sql.load.edges import Shape
from gmine_sql.load.spelling import check_match
from gmine_sql.load.summary import LoadSummary, TaxonomySummary
from gmine_sql.load.table import Column, Columns, column_list
from gmine_sql.load.text_files import TextOptions
from gmine_sql.mining import Miner
from gmine_sql.options import (
    MAX_PATTERNS,
    Names,
    Options,
    name_list,
    one_of,
    positive,
    size_in_bytes,
    some_text,
)
from gmine_sql.present.profile import Profile
from gmine_sql.progress import Callback, reporter
from gmine_sql.questions import count_itemset, profile
from gmine_sql.run import Run
from gmine_sql.store.engine import DuckDbEngine
from gmine_sql.store.files import callers_connection, close_file, open_file
from gmine_sql.store.schema import dataset, ensure_schema, search_overlay_first
from gmine_sql.store.session import Session
from gmine_sql.store.writer import drop_run

if TYPE_CHECKING:
    from gmine_sql.spark.baskets import SparkBaskets

log = logging.getLogger(__name__)

IF_EXISTS = ("fail", "replace", "append")
_connecting = threading.Lock()


def connect(
    database: str | os.PathLike[str] | duckdb.DuckDBPyConnection = ":memory:",
    *,
    schema: str = "gmine",
    read_only: bool = False,
    spark: Any = None,
) -> "Database":
    """Open a DuckDB file, or join an open connection, which stays the caller's.

    One schema holds one data set and its runs. With a `SparkSession` as `spark`, the transactions
    can stay in Spark. The `session` of a dbt-duckdb model counts as a connection. Threads that
    share the result take turns. A remote name, such as `md:shop`, raises a `DatabaseError`, and so
    does any use in a forked process.
    """
    if not isinstance(database, str | os.PathLike):
        database = callers_connection(database)
    with _connecting:
        return Database(database, some_text("schema", schema), read_only, spark)


class Database:
    """One data set, and the runs mined from it."""

    def __init__(
        self,
        database: str | os.PathLike[str] | duckdb.DuckDBPyConnection,
        schema: str,
        read_only: bool,
        spark: Any,
    ) -> None:
        self._plan = Plan()
        """How runs count, before their own options are added. Tests set another."""
        self._spark: SparkBaskets | None = None
        if spark is not None:
            from gmine_sql.spark import baskets

            self._spark = baskets.SparkBaskets(spark)
        self._owned = not isinstance(database, duckdb.DuckDBPyConnection)
        connection = (
            database
            if isinstance(database, duckdb.DuckDBPyConnection)
            else open_file(database, read_only)
        )
        self._session = Session(connection, schema, read_only)
        try:
            with self._session.operation(write=False):
                ensure_schema(self._session)
                if self._owned:
                    search_overlay_first(self._session)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file. A caller's connection stays open."""
        if self._owned and not self._session.turn.forked:  # A fork must not write to the file.
            with self._session.turn:
                self._session.closed = True
                close_file(self._session.connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Store all loads and runs of a `with` block together, or none of them."""
        with self._operation(write=True):
            yield

    def load_transactions(
        self,
        source: object,
        *,
        basket: Columns = None,
        item: Column | None = None,
        items: Column | None = None,
        item_separator: str | None = None,
        keep: Columns = None,
        format: str | None = None,
        if_exists: str = "fail",
        load_name: str | None = None,
        match: str | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
    ) -> LoadSummary:
        """Load baskets from a file, relation, frame or list, and say what was read and left out.

        `basket` names the key column or columns, and `item` a column with one item a row or `items`
        one with a list. `keep` names basket columns for `mine(where=...)`. `format` is "baskets"
        for one basket a line, "spmf" or "onehot". `if_exists` is "fail", "replace" or "append"; a
        source with no keys is appended under a `load_name`. `match` is "loose" or "exact", and
        settles names that differ from the taxonomy's only by letter case or a trailing ".0". The
        baskets of a Spark DataFrame stay in Spark.
        """
        one_of("if_exists", if_exists, IF_EXISTS)
        check_match(match)
        name = None if load_name is None else some_text("load_name", load_name)
        layout = Layout(column_list(basket), item, items, item_separator, column_list(keep), format)
        text = TextOptions(encoding, delimiter, header)
        with self._operation(write=True) as session:
            if _is_spark(source):
                if name is not None:
                    raise OptionError("load_name is for appending, which Spark baskets cannot do.")
                summary = self._spark_baskets().load(session, source, layout, if_exists, match)
            else:
                summary = transactions.load_transactions(
                    session, source, layout, text, if_exists, name, match
                )
        log.info("%s", summary)
        return summary

    def load_taxonomy(
        self,
        source: object,
        *,
        child: Column | None = None,
        parent: Column | None = None,
        item: Column | None = None,
        levels: Columns = None,
        label: Column | None = None,
        format: str | None = None,
        if_exists: str = "fail",
        match: str | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        max_depth: int = taxonomy.MAX_DEPTH,
        max_closure: int = taxonomy.MAX_CLOSURE,
    ) -> TaxonomySummary:
        """Load a tree, forest or DAG, before or after the transactions.

        Name `child` and `parent` for edges, or `item` and `levels`, most specific first, for a
        table with a column a level. `label` names a column with a readable name for each child or
        item.
        """
        one_of("if_exists", if_exists, IF_EXISTS)
        check_match(match)
        shape = Shape(child, parent, item, column_list(levels), label, format)
        extent = taxonomy.Extent(
            positive("max_depth", max_depth), positive("max_closure", max_closure)
        )
        text = TextOptions(encoding, delimiter, header)
        if _is_spark(source):
            source = self._spark_baskets().collect(source)
        with self._operation(write=True) as session:
            summary = taxonomy.load_taxonomy(session, source, shape, text, if_exists, match, extent)
        log.info("%s", summary)
        return summary

    def drop_taxonomy(self) -> None:
        """Make the data flat again. Stored runs keep their own copy of what they used."""
        with self._operation(write=True) as session:
            taxonomy.drop_taxonomy(session)

    def mine(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        top_k: int | None = None,
        min_confidence: float | None = None,
        itemsets: str = "maximal",
        rules: str = "essential",
        max_length: int | None = None,
        max_consequent: int | None = None,
        exclude: Names | None = None,
        containing: Names | None = None,
        antecedent: Names | None = None,
        consequent: Names | None = None,
        levels: Names | None = None,
        where: str | None = None,
        algorithm: str | None = None,
        counting: str = "auto",
        batch_size: int | None = None,
        sigma: float = -1.0,
        memory_budget: int | str | None = None,
        threads: int | None = None,
        max_patterns: int = MAX_PATTERNS,
        progress: Callback | bool | None = None,
        run_name: str | None = None,
        if_exists: str = "fail",
    ) -> Run:
        """Mine the loaded baskets, store the run and return it.

        Give one of `min_support` (a share), `min_count` (baskets) and `top_k` (frequent
        g-itemsets), and `min_confidence` for rules. `itemsets` is "maximal", "closed" or
        "frequent", and `rules` "essential" or "strong". The options from `max_length` to `where`
        narrow the question. Those from `algorithm` to `threads` change the cost, never the answer.
        `docs/api.md` has them all.
        """
        one_of("if_exists", if_exists, IF_EXISTS[:2])
        options = Options(
            min_support=min_support,
            min_count=min_count,
            top_k=top_k,
            min_confidence=min_confidence,
            itemsets=itemsets,
            rules=rules,
            algorithm="classification" if algorithm is None else algorithm,
            counting=counting,
            batch_size=batch_size,
            sigma=sigma,
            memory_budget=None
            if memory_budget is None
            else size_in_bytes("memory_budget", memory_budget),
            threads=threads,
            max_patterns=positive("max_patterns", max_patterns),
            max_length=max_length,
            max_consequent=max_consequent,
            exclude=name_list("exclude", exclude),
            containing=name_list("containing", containing),
            antecedent=name_list("antecedent", antecedent),
            consequent=name_list("consequent", consequent),
            levels=name_list("levels", levels),
            where=where,
            run_name=run_name,
        )
        with reporter(progress) as tell, self._operation(write=True) as session:
            taken = None if run_name is None else Run.find(session, run_name)
            if taken and if_exists == "fail":
                raise DatabaseError(
                    f'There is already a run named {run_name!r}. Pass if_exists="replace".'
                )
            with self._engine(where) as engine:
                miner = Miner(session, engine, options, self._plan, tell)
                return Run(session, miner.run(taken.id if taken else None))

    def count(self, items: Names, *, where: str | None = None) -> int:
        """The exact number of baskets that support a g-itemset."""
        names = name_list("items", items)
        with self._operation(write=False) as session, self._engine(where) as engine:
            return count_itemset(session, engine, names)

    def profile(self, *, where: str | None = None) -> Profile:
        """The data's shape, and how many g-items are frequent at each of a range of supports."""
        with self._operation(write=False) as session, self._engine(where) as engine:
            return profile(session, engine, self._plan)

    @property
    def runs(self) -> duckdb.DuckDBPyRelation:
        """A row for each stored run."""
        return self.sql(self._session.sql("results.runs"))

    def run(self, id: int | str | None = None) -> Run:
        """A stored run by its id or its name, or the latest."""
        if not isinstance(id, Integral | str | None):
            raise OptionError(f"A run is known by its id or its name; got {id!r}.")
        with self._operation(write=False) as session:
            run = Run.find(session, id)
        if run is None:
            raise DatabaseError("No run is stored." if id is None else f"There is no run {id!r}.")
        return run

    def drop_run(self, id: int | str) -> None:
        with self._operation(write=True) as session:
            if id is None:
                raise OptionError("drop_run needs the id or the name of a run.")
            run = self.run(id)
            session.on_failure(None)
            drop_run(session, run.id)

    def to_spark(self, run: Run | int | str, prefix: str, *, if_exists: str = "fail") -> list[str]:
        """Write a run as the Spark tables `<prefix>_itemsets` and `<prefix>_rules`, and name them.

        `prefix` may start with a catalog and a schema. `if_exists` is "fail" or "replace".
        """
        from gmine_sql.spark.tables import write_tables

        one_of("if_exists", if_exists, IF_EXISTS[:2])
        spark, prefix = self._spark_baskets().spark, some_text("prefix", prefix)
        stored = run if isinstance(run, Run) else self.run(run)
        return write_tables(spark, stored, prefix, replace=if_exists == "replace")

    def sql(self, query: str) -> duckdb.DuckDBPyRelation:
        """Any SQL, as a relation."""
        return self._session.relation(query)

    @contextmanager
    def _operation(self, *, write: bool) -> Iterator[Session]:
        with self._session.operation(write=write):
            if not self._owned:  # The caller may have rolled the schema back.
                ensure_schema(self._session)
            yield self._session

    @contextmanager
    def _engine(self, where: str | None) -> Iterator[Engine]:
        session, data = self._session, dataset(self._session)
        if not data.baskets:
            raise DatabaseError("No transactions are loaded. Call load_transactions first.")
        if data.held_in == "spark":
            with self._spark_baskets().engine(session, where) as engine:
                yield engine
        else:
            yield DuckDbEngine(session, where)

    def _spark_baskets(self) -> "SparkBaskets":
        if self._spark is None:
            raise OptionError("This needs the SparkSession: connect(..., spark=spark).")
        return self._spark


def _is_spark(source: object) -> bool:
    return any(each.__module__.startswith("pyspark.") for each in type(source).__mro__)
