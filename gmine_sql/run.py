"""A stored run, and all that can be asked of it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyRelation

from gmine_sql.errors import DatabaseError
from gmine_sql.options import Names, name_list
from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import Itemset, StoredRun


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
        result = session.execute(query, {"key": key if isinstance(key, str | None) else int(key)})
        names = [column[0] for column in result.description]
        return next((cls(session, dict(zip(names, row))) for row in result.fetchall()), None)

    @property
    def itemsets(self) -> DuckDBPyRelation:
        return self._rows("itemsets")

    @property
    def rules(self) -> DuckDBPyRelation:
        return self._rows("rules")

    def expand_itemsets(self) -> Iterator[Itemset]:
        """Every frequent g-itemset within the run's constraints, once, as a tuple of sorted names."""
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

    @cached_property
    def _stored(self) -> StoredRun:
        return StoredRun(self._session, self.info)

    @contextmanager
    def _reading(self) -> Iterator[Session]:
        with self._session.operation(write=False):
            if self.find(self._session, self.id) is None:
                raise DatabaseError(f"Run {self.id} has been dropped or replaced.")
            yield self._session

    def _rows(self, table: str) -> DuckDBPyRelation:
        with self._reading() as session:
            query = session.sql("results.of_run", table=table, run=self.id)
        return session.relation(query)
