"""A stored run, and all that can be asked of it."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyRelation

from gmine_sql.errors import DatabaseError, GmineError
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.source_table import Column, Columns, column_list
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.options import Names, name_list, positive
from gmine_sql.present import wording
from gmine_sql.present.advice import advice, funnel_of
from gmine_sql.present.export import export, to_mlxtend, write_rows
from gmine_sql.present.files import FilePath
from gmine_sql.present.recommend import recommend
from gmine_sql.present.report import MAX_RULES, write_report
from gmine_sql.present.summary import Summary, summarise
from gmine_sql.present.terminal import printable
from gmine_sql.store.schema import ensure_schema
from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import Itemset, StoredRun, need_rules


class Run:
    """What `mine` returns. It reads from the database, which must still be open."""

    def __init__(self, session: Session, info: Mapping[str, Any]) -> None:
        self._session = session
        self.info = info
        """The run's row of `runs`: its parameters, sizes, time and prunings."""
        self.id: int = info["run_id"]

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

    def expand_itemsets(self) -> Iterator[Itemset]:
        """Every frequent g-itemset within the run's constraints, once, as sorted names."""
        with self._reading():
            return self._stored.expand_itemsets()

    def expand_rules(self) -> Iterator[tuple[Itemset, Itemset]]:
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

    def recommend(
        self,
        baskets: object,
        n: int = 5,
        *,
        by: str = "confidence",
        path: FilePath | None = None,
        basket: Columns = None,
        item: Column | None = None,
        items: Columns = None,
        item_separator: str | None = None,
        attributes: Columns = None,
        filter: str | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
    ) -> DuckDBPyRelation:
        """For each basket, the top n g-items that it lacks, each with the best rule for it.

        `by` names the measure that ranks rules. A `path` also gets the result, as from `export`.
        The baskets, and the keywords after `path`, are those of `load_transactions`.
        """
        need_rules(self.info)
        layout = BasketOptions(
            basket=column_list(basket),
            item=item,
            items=items,
            item_separator=item_separator,
            format=format,
            attributes=attributes,
            filter=filter,
        )
        text = FileOptions(encoding, delimiter, header, sheet)
        with self._reading() as session:
            found = recommend(session, self.id, baskets, layout, text, n, by)
            if path is not None:
                write_rows(session, f"FROM {session.view('recommended', found)}", path)
        return found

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

    def report(self, path: FilePath, *, max_rules: int = MAX_RULES) -> Path:
        """Write the findings and up to `max_rules` rules as one HTML file that needs no network."""
        with self._reading() as session:
            return write_report(session, self.info, path, positive("max_rules", max_rules))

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

    @contextmanager
    def _reading(self) -> Iterator[Session]:
        with self._session.operation(write=False):
            ensure_schema(self._session)  # The caller may have rolled a migration back.
            if not self._session.value("results.has_run", {"run": self.id}):
                raise DatabaseError(f"Run {self.id} has been dropped or replaced.")
            yield self._session

    def _rows(self, table: str) -> DuckDBPyRelation:
        with self._reading() as session:
            query = session.sql("results.of_run", table=table, run=self.id)
        return session.relation(query)
