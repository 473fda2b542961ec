"""What every call on a `Run` stands on: its session and its row of `runs`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gmine_sql.errors import DatabaseError
from gmine_sql.store.schema import ensure_schema
from gmine_sql.store.session import Session


class OpenRun:
    """A stored run in a database that is open."""

    def __init__(self, session: Session, info: Mapping[str, Any]) -> None:
        self._session = session
        self.info = info
        """The run's row of `runs`: its parameters, sizes, time and prunings."""
        self.id: int = info["run_id"]

    @contextmanager
    def _reading(self) -> Iterator[Session]:
        with self._session.operation(write=False):
            ensure_schema(self._session)  # The caller may have rolled a migration back.
            if not self._session.value("results.has_run", {"run": self.id}):
                raise DatabaseError(f"Run {self.id} has been dropped or replaced.")
            yield self._session
