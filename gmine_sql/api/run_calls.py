"""The calls that mine runs, and find or drop the stored ones."""

from numbers import Integral

import duckdb

from gmine_sql.api.connected import IF_EXISTS, Connected
from gmine_sql.errors import DatabaseError, OptionError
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
from gmine_sql.progress import Callback, reporter
from gmine_sql.run import Run
from gmine_sql.store.writer import drop_run


class RunCalls(Connected):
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
        adjust_for: Names | None = None,
        algorithm: str | None = None,
        counting: str = "auto",
        batch_size: int | None = None,
        sigma: float | None = None,
        memory_budget: int | str | None = None,
        threads: int | None = None,
        max_patterns: int = MAX_PATTERNS,
        trace: bool = False,
        progress: Callback | bool | None = None,
        run_name: str | None = None,
        if_exists: str = "fail",
    ) -> Run:
        """Mine the loaded baskets, store the run and return it.

        Give one of `min_support` (a share), `min_count` (baskets) and `top_k` (frequent
        g-itemsets), and `min_confidence` for rules. `itemsets` is "maximal", "closed" or
        "frequent", and `rules` "essential" or "strong". The options from `max_length` to `where`
        narrow the question. Those from `algorithm` to `threads` change the cost, never the answer.
        With `algorithm="published"`, `trace` keeps every node, for `Run.trace`. `docs/api.md` has
        them all.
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
            sigma=(1 if algorithm == "published" else -1) if sigma is None else sigma,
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
            adjust_for=name_list("adjust_for", adjust_for),
            trace=trace,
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

    def to_spark(
        self, run: Run | int | str, prefix: str, *, if_exists: str = "fail", findings: bool = False
    ) -> list[str]:
        """Write a run as the Spark tables `<prefix>_itemsets` and `<prefix>_rules`, and name them.

        `prefix` may start with a catalog and a schema. `if_exists` is "fail" or "replace". With
        `findings`, it writes `<prefix>_findings` too.
        """
        from gmine_sql.spark.tables import write_tables

        one_of("if_exists", if_exists, IF_EXISTS[:2])
        spark, prefix = self._spark_baskets().spark, some_text("prefix", prefix)
        stored = run if isinstance(run, Run) else self.run(run)
        return write_tables(spark, stored, prefix, if_exists == "replace", findings)
