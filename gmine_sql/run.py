"""A stored run, and all that can be asked of it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, cast

from duckdb import DuckDBPyRelation

from gmine_sql.api.offer_calls import OfferCalls
from gmine_sql.api.report_calls import ReportCalls
from gmine_sql.declarations import checked
from gmine_sql.errors import DatabaseError, GmineError
from gmine_sql.messages import Message
from gmine_sql.option_kinds import (
    Names,
    PositiveInt,
)
from gmine_sql.present import wording
from gmine_sql.present.export import export, to_mlxtend
from gmine_sql.present.next_steps import advice, funnel_of
from gmine_sql.present.summary import Summary, summarise
from gmine_sql.present.terminal import printable
from gmine_sql.present.whole_files import FilePath
from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import ItemNames, StoredRun, need_rules


class Run(OfferCalls, ReportCalls):
    """A stored run, from `Database.mine` or `Database.run`. Its database must still be open.

    Printing it shows its findings, or why it has none.

    Attributes:
        id: The run's number in its database.
        info: Its row of `Database.runs` as a mapping: its options, sizes, time and prunings.

    Example:
        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
        >>> run = db.mine(min_count=2)
        >>> run.id, run.info["baskets"]
        (1, 3)
    """

    @property
    def itemsets(self) -> DuckDBPyRelation:
        """The stored itemsets: maximal, closed or all frequent ones, as `mine` was asked.

        Returns:
            A relation with a row for each, which has its `items`, `count` and `support`.

        Raises:
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> run.itemsets.select("items, count").fetchall()
            [(['jam', 'tea'], 2)]
        """
        return self._rows("itemsets")

    @property
    def rules(self) -> DuckDBPyRelation:
        """The stored rules: the essential or all strong ones, as `mine` was asked.

        Returns:
            A relation with a row for each, with its `antecedent`, `consequent` and `count`, and
            measures such as `confidence` and `lift`. It is empty without `min_confidence`.

        Raises:
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2, min_confidence=0.9)
            >>> run.rules.select("antecedent, consequent, count").fetchall()
            [(['jam'], ['tea'], 2)]
        """
        return self._rows("rules")

    @property
    def findings(self) -> DuckDBPyRelation:
        """The rules that basket size, chance, the taxonomy and simpler rules do not explain.

        Returns:
            A relation, best first, with `rank`, `antecedent`, `consequent`, `count`,
            `antecedent_count`, `confidence`, `expected_count`, `stratified_lift`, `q_value`,
            `customers`, `excess_value`, `antecedent_labels`, `consequent_labels` and `run_name`.
            Where it is empty, `print(run)` says why.

        Raises:
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "milk"], ["jam", "bread"]] * 50)
            >>> run = db.mine(min_count=10, min_confidence=0.5)
            >>> run.findings.select("count").fetchall()
            [(50,), (50,)]
        """
        self._warn_if_never_searched(stacklevel=3)
        return self._rows("findings").order("rank")

    @property
    def trace(self) -> DuckDBPyRelation:
        """Each node that the published algorithms visited.

        Returns:
            A relation in tree order, with each node's counts and its outcome.

        Raises:
            DatabaseError: The run was not mined with `trace=True`.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea"], ["tea"], ["jam"]])
            >>> run = db.mine(min_count=2, algorithm="published", trace=True)
            >>> run.trace.select("node, outcome").fetchall()
            [('(tea)()()', 'frequent')]
        """
        if not self.info["trace"]:
            raise DatabaseError(
                Message(
                    'Run {number} has no trace. Mine with {algorithm="published"} and '
                    "{trace=True}.",
                    number=self.id,
                )
            )
        return self._rows("traces").order("node_id")

    def expand_itemsets(self) -> Iterator[ItemNames]:
        """Every frequent itemset within the run's constraints, from the stored ones.

        Returns:
            An iterator that gives each once, as a tuple of sorted names, without its count.

        Raises:
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> sorted(run.expand_itemsets())
            [('jam',), ('jam', 'tea'), ('tea',)]
        """
        with self._reading():
            return self._stored.expand_itemsets()

    def expand_rules(self) -> Iterator[tuple[ItemNames, ItemNames]]:
        """Every strong rule within the run's constraints, from the stored ones.

        Returns:
            An iterator that gives each once, as (antecedent, consequent), without counts.

        Raises:
            OptionError: The run was mined without `min_confidence`.
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2, min_confidence=0.9)
            >>> list(run.expand_rules())
            [(('jam',), ('tea',))]
        """
        with self._reading():
            return self._stored.expand_rules()

    @checked
    def is_frequent(self, items: Names) -> bool:
        """Whether an itemset is frequent. The stored itemsets tell, so no basket is read.

        Args:
            items: One name or several, of items and categories.

        Returns:
            True if enough baskets contain all of them.

        Raises:
            OptionError: A name is unknown, or the itemset is outside the run's constraints.
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> run.is_frequent(["tea", "jam"])
            True
        """
        with self._reading():
            return self._stored.is_frequent(cast(list[str], items))

    @checked
    def implies(self, antecedent: Names, consequent: Names) -> bool:
        """Whether a rule is strong. The stored rules tell, so no basket is read.

        Args:
            antecedent: The items and categories that a basket has, as one name or several.
            consequent: Those that the rule then predicts.

        Returns:
            True if a stored rule implies this one.

        Raises:
            OptionError: The run has no rules, a name is unknown, or the rule is outside the run's
                constraints.
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2, min_confidence=0.9)
            >>> run.implies("jam", "tea"), run.implies("tea", "jam")
            (True, False)
        """
        with self._reading():
            return self._stored.implies(cast(list[str], antecedent), cast(list[str], consequent))

    @checked
    def top_rules(self, n: PositiveInt = 10) -> DuckDBPyRelation:
        """The first of `findings`, with every column of `rules` too.

        Args:
            n: How many findings to give.

        Returns:
            A relation, best first. `rule_id` is NULL for a finding that stored rules only imply.

        Raises:
            OptionError: `n` is not a whole number of at least 1.
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "milk"], ["jam", "bread"]] * 50)
            >>> run = db.mine(min_count=10, min_confidence=0.5)
            >>> run.top_rules(1).select("count, lift").fetchall()
            [(50, 2.0)]
        """
        self._warn_if_never_searched(stacklevel=4)  # The wrapper of `checked` is one frame more.
        with self._reading() as session:
            query = session.sql("present/patterns.top_rules", run=self.id, n=n)
        return session.relation(query)

    @checked
    def summary(self, n: PositiveInt = 10) -> Summary:
        """The run's sizes and first findings in words, or why it has none.

        Args:
            n: How many findings to show.

        Returns:
            An object that prints as text, and that a notebook draws. `print(run)` shows the same.

        Raises:
            OptionError: `n` is not a whole number of at least 1.
            DatabaseError: The run has been dropped, or the database is closed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> "3 baskets" in str(run.summary())
            True
        """
        with self._reading() as session:
            return summarise(session, self.info, n)

    @checked
    def export(
        self,
        path: FilePath,
        what: Literal["findings", "rules", "itemsets"] | None = None,
        *,
        format: Literal["csv", "parquet", "json", "jsonl"] | None = None,
    ) -> Path:
        """Write the run's results to a file, whole or not at all.

        Args:
            path: The file to write. It replaces an earlier one.
            what: Which results. By default the rules if the run has them, or else the itemsets.
            format: The kind of file. By default it follows the ending of the file's name.

        Returns:
            The file's absolute path.

        Raises:
            OptionError: The format is unknown, the path is the database or in no folder, or the run
                was mined without the rules that are asked for.
            GmineError: The file cannot be written.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> run = db.mine(min_count=2)
            >>> import tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     run.export(f"{folder}/itemsets.csv").name
            'itemsets.csv'
        """
        with self._reading() as session:
            return export(session, self.id, path, self._what(what), format)

    @checked
    def to_mlxtend(
        self, what: Literal["rules", "itemsets"] | None = None, *, labels: bool = True
    ) -> Any:
        """The run's results in the form that mlxtend gives them.

        Args:
            what: Which results. By default the rules if the run has them, or else the itemsets.
            labels: Whether the frozensets hold the labels of items and categories, or their names.

        Returns:
            A pandas frame with mlxtend's columns.

        Raises:
            OptionError: The run was mined without the rules that are asked for.
            GmineError: pandas is not installed.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["1365"], ["1365"]])
            >>> _ = db.load_taxonomy({"child": ["1365"], "parent": ["Soda"]})
            >>> db.mine(min_count=2).to_mlxtend()["itemsets"].tolist()
            [frozenset({'1365 (Soda)'})]
        """
        with self._reading() as session:
            return to_mlxtend(session, self.id, self._what(what), labels)

    def __repr__(self) -> str:
        return printable(f"<{wording.title(self.info)}: {wording.answer(self.info)}>")

    def __str__(self) -> str:
        try:
            return str(self.summary())
        except GmineError:  # Closed or dropped since.
            return repr(self)

    def _repr_html_(self) -> str | None:
        try:
            return self.summary()._repr_html_()
        except GmineError:
            return None

    def _warn_if_never_searched(self, stacklevel: int) -> None:
        """A run from stored format 1 has no findings, which must not pass for a result."""
        if self.info["rule_count"] and funnel_of(self.info) is None:
            warnings.warn(advice(self.info), stacklevel=stacklevel)

    def _what(self, what: str | None) -> str:
        if what is None:
            return "itemsets" if self.info["min_confidence"] is None else "rules"
        if what in ("rules", "findings"):
            need_rules(self.info)
        if what == "findings" and funnel_of(self.info) is None:
            raise DatabaseError(advice(self.info))
        return what

    @cached_property
    def _stored(self) -> StoredRun:
        return StoredRun(self._session, self.info)

    def _rows(self, table: str) -> DuckDBPyRelation:
        with self._reading() as session:
            query = session.sql("results.of_run", table=table, run=self.id)
        return session.relation(query)


def find_run(session: Session, key: int | str | None) -> Run | None:
    """The run with this id or name or, for None, the latest."""
    column = "run_name" if isinstance(key, str) else "run_id"
    query = session.sql("results.run", condition=f"($key IS NULL OR {column} = $key)")
    rows = session.records(query, {"key": key if isinstance(key, str | None) else int(key)})
    return Run(session, rows[0]) if rows else None
