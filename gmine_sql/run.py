"""A stored run, and all that can be asked of it."""

import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyRelation

from gmine_sql.api.offer_calls import OfferCalls
from gmine_sql.api.report_calls import ReportCalls
from gmine_sql.errors import DatabaseError, GmineError
from gmine_sql.options import Names, name_list, positive
from gmine_sql.present import wording
from gmine_sql.present.export import export, to_mlxtend
from gmine_sql.present.next_steps import advice, funnel_of
from gmine_sql.present.summary import Summary, summarise
from gmine_sql.present.terminal import printable
from gmine_sql.present.whole_files import FilePath
from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import ItemNames, StoredRun, need_rules


class Run(OfferCalls, ReportCalls):
    """What `mine` returns. It reads from the database, which must still be open."""

    @classmethod
    def find(cls, session: Session, key: int | str | None) -> Self | None:
        """The run with this id or name or, for None, the latest."""
        column = "run_name" if isinstance(key, str) else "run_id"
        query = session.sql("results.run", condition=f"($key IS NULL OR {column} = $key)")
        rows = session.records(query, {"key": key if isinstance(key, str | None) else int(key)})
        return cls(session, rows[0]) if rows else None

    @property
    def itemsets(self) -> DuckDBPyRelation:
        return self._rows("itemsets")

    @property
    def rules(self) -> DuckDBPyRelation:
        return self._rows("rules")

    @property
    def findings(self) -> DuckDBPyRelation:
        """The rules that basket size, chance, the taxonomy and simpler rules do not explain.

        They come best first, with the columns `rank`, `antecedent`, `consequent`, `count`,
        `antecedent_count`, `confidence`, `expected_count`, `stratified_lift`, `q_value`,
        `customers`, `excess_value`, `antecedent_labels`, `consequent_labels` and `run_name`. Where
        there are none, `print(run)` says why.

        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea", "milk"], ["jam", "bread"]] * 50)
        >>> db.mine(min_count=10, min_confidence=0.5).findings.select("count").fetchall()
        [(50,), (50,)]
        """
        self._warn_if_never_searched()
        return self._rows("findings").order("rank")

    @property
    def trace(self) -> DuckDBPyRelation:
        """Each node of the published algorithms, in tree order, with its counts and its outcome.

        It is a `DatabaseError` if the run was not mined with `trace=True`.

        >>> import gmine_sql
        >>> db = gmine_sql.connect()
        >>> _ = db.load_transactions([["tea"], ["tea"], ["jam"]])
        >>> run = db.mine(min_count=2, algorithm="published", trace=True)
        >>> run.trace.select("node, outcome").fetchall()
        [('(tea)()()', 'frequent')]
        """
        if not self.info["trace"]:
            raise DatabaseError(
                f'Run {self.id} has no trace. Mine with algorithm="published" and trace=True.'
            )
        return self._rows("traces").order("node_id")

    def expand_itemsets(self) -> Iterator[ItemNames]:
        """Every frequent g-itemset within the run's constraints, once, as sorted names."""
        with self._reading():
            return self._stored.expand_itemsets()

    def expand_rules(self) -> Iterator[tuple[ItemNames, ItemNames]]:
        """Every strong rule within the run's constraints, once, as (antecedent, consequent)."""
        with self._reading():
            return self._stored.expand_rules()

    def is_frequent(self, items: Names) -> bool:
        with self._reading():
            return self._stored.is_frequent(name_list("items", items))

    def implies(self, antecedent: Names, consequent: Names) -> bool:
        """Whether a stored rule implies this one, which is whether this one is strong."""
        with self._reading():
            return self._stored.implies(
                name_list("antecedent", antecedent), name_list("consequent", consequent)
            )

    def top_rules(self, n: int = 10) -> DuckDBPyRelation:
        """The first n of `findings`, with every column of `rules` too.

        `rule_id` is NULL for a finding that the stored rules only imply. An n that is not a
        positive whole number is an `OptionError`.
        """
        self._warn_if_never_searched()
        with self._reading() as session:
            query = session.sql("present/patterns.top_rules", run=self.id, n=positive("n", n))
        return session.relation(query)

    def summary(self, n: int = 10) -> Summary:
        """The run's sizes and first n findings in words, or why it has none, as `print` shows."""
        with self._reading() as session:
            return summarise(session, self.info, positive("n", n))

    def export(self, path: FilePath, what: str | None = None, *, format: str | None = None) -> Path:
        """Write the "findings", "rules" or "itemsets" as CSV, Parquet, JSON or JSON Lines.

        `what` is the rules if the run was mined for them, and `format` follows the path's ending.
        """
        with self._reading() as session:
            return export(session, self.id, path, self._what(what), format)

    def to_mlxtend(self, what: str | None = None, *, labels: bool = True) -> Any:
        """The "rules" or the "itemsets" as a pandas frame with mlxtend's columns.

        Its frozensets hold the g-items' labels or, with `labels=False`, their names. `what` is the
        rules if the run was mined for them. Without pandas it is a `GmineError`.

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

    def _warn_if_never_searched(self) -> None:
        """A run from stored format 1 has no findings, which must not pass for a result."""
        if self.info["rule_count"] and funnel_of(self.info) is None:
            warnings.warn(advice(self.info), stacklevel=3)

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
