"""The calls that mine runs, and find or drop the stored ones."""

from __future__ import annotations

from numbers import Integral
from typing import Literal

import duckdb

from gmine_sql.api.connected import Connected
from gmine_sql.declarations import checked, gathered
from gmine_sql.errors import DatabaseError, OptionError
from gmine_sql.messages import Message
from gmine_sql.mining import Miner
from gmine_sql.option_kinds import (
    GivenName,
    KeptNames,
    Names,
    PositiveInt,
    Share,
    Sigma,
    Size,
    Sql,
    Switch,
)
from gmine_sql.options import MAX_PATTERNS, Options
from gmine_sql.progress import Callback, reporter
from gmine_sql.run import Run, find_run
from gmine_sql.store.writer import drop_run


class RunCalls(Connected):
    @checked
    def mine(
        self,
        *,
        min_support: Share | None = None,
        min_count: PositiveInt | None = None,
        top_k: PositiveInt | None = None,
        min_confidence: Share | None = None,
        itemsets: Literal["maximal", "closed", "frequent"] = "maximal",
        rules: Literal["essential", "strong"] = "essential",
        max_length: PositiveInt | None = None,
        max_consequent: PositiveInt | None = None,
        exclude: Names | None = None,
        containing: Names | None = None,
        antecedent: Names | None = None,
        consequent: Names | None = None,
        levels: Names | None = None,
        where: Sql | None = None,
        adjust_for: KeptNames | None = None,
        algorithm: Literal["classification", "published", "prutax", "lattice", "cumulate", "basic"]
        | None = None,
        counting: Literal["auto", "sql", "memory"] = "auto",
        batch_size: PositiveInt | None = None,
        sigma: Sigma | None = None,
        memory_budget: Size | None = None,
        threads: PositiveInt | None = None,
        max_patterns: PositiveInt = MAX_PATTERNS,
        trace: Switch = False,
        progress: Callback | bool | None = None,
        run_name: GivenName | None = None,
        if_exists: Literal["fail", "replace"] = "fail",
    ) -> Run:
        """Mine the loaded baskets, store the run and return it.

        Give exactly one of `min_support`, `min_count` and `top_k`, and `min_confidence` for rules
        and findings. The options from `max_length` to `where` narrow the question. Those from
        `algorithm` to `threads` change the cost, and never the answer.

        Args:
            min_support: The least share of baskets that a pattern must be in, such as 0.01.
            min_count: The least number of baskets that a pattern must be in.
            top_k: Use the highest threshold that leaves at least this many frequent itemsets.
            min_confidence: Find rules too. Of the baskets with a rule's antecedent, at least this
                share must have its consequent.
            itemsets: Which frequent itemsets to store: those with no frequent superset ("maximal"),
                those with no superset of the same count ("closed"), or all.
            rules: Which strong rules to store: those that no other implies ("essential"), or all.
            max_length: The most items and categories in a pattern.
            max_consequent: The most items and categories in a consequent.
            exclude: Items and categories to bar, along with all that is under them.
            containing: Items and categories that every pattern must contain.
            antecedent: Items and categories that every antecedent must contain.
            consequent: Items and categories at or under which every consequent must lie.
            levels: The levels of the taxonomy to keep to, by their names or numbers.
            where: An SQL condition on the kept columns, which chooses the baskets.
            adjust_for: Kept columns on which the baskets that a finding compares must also agree.
            algorithm: The search. The default, "classification", serves every question. "published"
                is the paper's own, and the others are those that the paper compares it with.
            counting: Where to count. With "sql" no basket leaves the database, and "memory" hands
                the baskets over as soon as they fit.
            batch_size: The most nodes in a batch or, with `algorithm="published"`, the most
                frequencies in a scan. By default it suits the counter.
            sigma: From depth-first (-1) to breadth-first (1), which holds more nodes in memory.
                By default it is -1, or 1 with `algorithm="published"`.
            memory_budget: What bitmaps and known counts may take outside the database, in bytes or
                as a size such as "2GB". By default it is a quarter of DuckDB's memory limit.
            threads: The cores for work outside the database. By default as many as DuckDB uses.
            max_patterns: Stop a run that would store more patterns than this.
            trace: Store each node of `algorithm="published"`, for the view gmine.traces.
            progress: True for a bar, or a function that gets a `Progress` after each batch.
            run_name: A name to find the run by.
            if_exists: What to do when a stored run has the same `run_name`.

        Returns:
            The stored run. Printing it shows the findings, or why there are none.

        Raises:
            OptionError: An option is out of range, a name is unknown, options contradict each
                other, or no basket meets `where`.
            DatabaseError: No transactions are loaded, `run_name` is taken, or the database is
                read-only.
            LimitError: The run exceeds `max_patterns` or the memory. Nothing of it is stored.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_support=0.5, min_confidence=0.9)
            >>> run.rules.select("antecedent, consequent, confidence").fetchall()
            [(['jam'], ['tea'], 1.0)]
        """
        if sigma is None:
            sigma = 1.0 if algorithm == "published" else -1.0
        options = gathered(Options, locals(), algorithm=algorithm or "classification")
        with reporter(progress) as tell, self._operation(write=True) as session:
            taken = None if run_name is None else find_run(session, run_name)
            if taken and if_exists == "fail":
                raise DatabaseError(
                    Message(
                        'There is already a run named {name!r}. Pass {if_exists="replace"}.',
                        name=run_name,
                    )
                )
            with self._engine(where) as engine:
                miner = Miner(session, engine, options, self._plan, tell)
                return Run(session, miner.run(taken.id if taken else None))

    @property
    def runs(self) -> duckdb.DuckDBPyRelation:
        """The stored runs.

        Returns:
            A relation with a row for each run: `run_id`, `run_name`, its options, sizes and time.

        Raises:
            DatabaseError: The database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> db.runs.select("run_id, min_count, itemset_count").fetchall()
            [(1, 2, 1)]
        """
        return self.sql(self._session.sql("results.runs"))

    def run(self, id: int | str | None = None) -> Run:
        """Find a stored run.

        Args:
            id: The run's id or its name. By default it is the latest run.

        Returns:
            The run, as `mine` returned it.

        Raises:
            DatabaseError: There is no such run.
            OptionError: `id` is neither a whole number nor text.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> _ = db.mine(min_count=2, run_name="spring")
            >>> db.run("spring").id
            1
        """
        if not isinstance(id, Integral | str | None):
            raise OptionError(f"A run is known by its id or its name; got {id!r}.")
        with self._operation(write=False) as session:
            run = find_run(session, id)
        if run is None:
            raise DatabaseError("No run is stored." if id is None else f"There is no run {id!r}.")
        return run

    def drop_run(self, id: int | str) -> None:
        """Remove a stored run, with its itemsets, rules and findings.

        Args:
            id: The run's id or its name.

        Raises:
            DatabaseError: There is no such run, or the database is read-only.
            OptionError: `id` is neither a whole number nor text.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> db.drop_run(run.id)
            >>> db.runs.fetchall()
            []
        """
        with self._operation(write=True) as session:
            if id is None:
                raise OptionError(Message("{drop_run} needs the id or the name of a run."))
            run = self.run(id)
            session.on_failure(None)
            drop_run(session, run.id)

    @checked
    def to_spark(
        self,
        run: Run | int | str,
        prefix: GivenName,
        *,
        if_exists: Literal["fail", "replace"] = "fail",
        findings: bool = False,
    ) -> list[str]:
        """Write a run as the Spark tables `<prefix>_itemsets` and `<prefix>_rules`.

        Args:
            run: A run, or its id or name.
            prefix: The start of the tables' names. It may begin with a catalog and a schema.
            if_exists: What to do when Spark already has one of the tables.
            findings: Whether to write `<prefix>_findings` too.

        Returns:
            The names of the tables.

        Raises:
            OptionError: `connect` was given no `SparkSession`.
            DatabaseError: There is no such run, or a table exists and `if_exists` is "fail".

        Example:
            With a `SparkSession` called `spark`:

            >>> import gmine_sql
            >>> db = gmine_sql.connect(spark=spark)
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> db.to_spark(db.mine(min_count=2), "breakfast", if_exists="replace")
            ['breakfast_itemsets', 'breakfast_rules']
        """
        from gmine_sql.spark.tables import write_tables

        spark = self._holders.spark().spark
        stored = run if isinstance(run, Run) else self.run(run)
        return write_tables(spark, stored, prefix, if_exists == "replace", findings)
