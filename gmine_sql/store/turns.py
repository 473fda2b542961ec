"""Who may use a connection: one thread at a time, and only in the process that opened it."""

import functools
import inspect
import os
import threading
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

import duckdb

from gmine_sql.errors import DatabaseError
from gmine_sql.messages import Message

Shared = TypeVar("Shared")

FORKED = Message(
    "This database was opened before the process was forked, and DuckDB would lose what a fork "
    "writes. Mine in the process that opened it, or close it before forking and call connect in "
    "each worker, on a file of the worker's own or with {read_only=True}."
)
ONE_THREAD = (
    "Another thread has results of this database, and before version 2.0 DuckDB cuts a result "
    "short when two threads use one connection. Upgrade DuckDB, or call connect in each thread."
)


class Turn:
    """A lock that a thread holds while it uses the connection. A forked process is refused."""

    def __init__(self) -> None:
        self._lock, self._process = threading.RLock(), os.getpid()
        self._relation_class = type("Relation", (_Relation,), {"__slots__": (), "_turn": self})
        self._sole_user: threading.Thread | None = None
        """The thread that was given a relation which cannot wait for its turn."""

    @property
    def forked(self) -> bool:
        """Whether this process is a fork of the one that opened the connection."""
        return os.getpid() != self._process

    def __enter__(self) -> None:
        if self.forked:
            raise DatabaseError(FORKED)
        self._lock.acquire()
        user = self._sole_user
        if user and user is not threading.current_thread() and user.is_alive():
            self._lock.release()
            raise DatabaseError(ONE_THREAD)

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def share(self, result: Shared) -> Shared:
        """Make a relation wait for its turn when it is read. Anything else is left as it is."""
        if type(result) is duckdb.DuckDBPyRelation:
            try:
                result.__class__ = self._relation_class
            except TypeError:  # The relations of DuckDB 1.5 are built in, and keep their class.
                self._sole_user = threading.current_thread()
        return result


class _Relation(duckdb.DuckDBPyRelation):
    """A relation runs long after the call that made it, so each of its methods takes a turn."""

    __slots__ = ()
    _turn: ClassVar[Turn]


def _in_turn(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(relation: _Relation, /, *arguments: Any, **keywords: Any) -> Any:
        with relation._turn:
            return relation._turn.share(method(relation, *arguments, **keywords))

    return call


# Not `__arrow_c_stream__`: DuckDB's own threads call it for the thread that has the turn.
_SPECIAL = ("__getattr__", "__getitem__", "__len__", "__repr__", "__str__", "_repr_mimebundle_")
for _name, _member in vars(duckdb.DuckDBPyRelation).items():
    if inspect.isfunction(_member) and (_name in _SPECIAL or not _name.startswith("_")):
        setattr(_Relation, _name, _in_turn(_member))
