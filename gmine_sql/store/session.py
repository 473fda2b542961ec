"""The one place that runs SQL on DuckDB, and keeps each operation whole.

The connection may be the caller's, with a transaction open. DuckDB has no savepoints, and any
failed statement aborts that transaction. So an operation checks before it writes, tries on a side
connection whatever a user's file or text could make fail, and names a way to take back its writes.
"""

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from gmine_sql.errors import DatabaseError
from gmine_sql.messages import Message
from gmine_sql.store.arrow import ArrowColumns, ArrowStream, arrow_table, batches, held_rows
from gmine_sql.store.failures import (
    CONNECTION_IN_USE,
    LOST,
    UNCHANGED,
    UNKNOWN,
    interruptible,
    translated,
)
from gmine_sql.store.templates import identifier, template
from gmine_sql.store.turns import Turn

log = logging.getLogger(__name__)

Parameters = Mapping[str, Any] | None

MAX_PARSED = 512
_parsed: dict[str, list[duckdb.Statement]] = {}
"""Parsing is a third of a small statement's time, and most come again in every operation.

Settings such as integer_division act on parsing, so these are all parsed with DuckDB's defaults.
"""
_PREFIX = f"gmine_{uuid.uuid4().hex[:8]}_"
"""Keeps the names of temporary tables and views apart from the caller's."""
_BYTE_ORDER_COLLATIONS = ("", "binary", "c", "posix")


class Session:
    """A connection and the schema in which gmine keeps its tables.

    `sql`, `rows` and `value` take the name of a query in `sql/`, as `templates.py` describes. The
    other methods take finished SQL.

    Attributes:
        schema: The schema's name, as the user gave it.
        catalog: The name of the database that holds it.
        qualified: Both, quoted. It is the `{g}` of the queries.
        in_callers_transaction: Whether the operation under way runs in the caller's transaction.
        turn: The lock that a thread holds while it uses the connection.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: str, read_only: bool) -> None:
        self.connection, self.schema, self.read_only = connection, schema, read_only
        self._parses_by_default = True  # The statements that find this out parse alike anyway.
        try:
            self.catalog: str = self.execute("SELECT current_database()").fetchall()[0][0]
        except duckdb.Error as error:
            raise DatabaseError(f"The connection cannot be used: {error}") from error
        self.qualified = f"{identifier(self.catalog)}.{identifier(schema)}"
        self.in_callers_transaction = False
        self.closed = False
        self.turn = Turn()
        self._depth = 0
        self._tables: set[str] = set()
        self._views: set[str] = set()
        self._sent: dict[str, ArrowStream] = {}
        self._undo: list[Callable[[], object]] = []

    def sql(self, query: str, /, **parts: object) -> str:
        """A named query, with `{g}` as the schema. Parts are SQL, so users' text comes quoted."""
        return template(query).format(g=self.qualified, **parts)

    def execute(self, sql: str, parameters: Parameters = None) -> duckdb.DuckDBPyConnection:
        """Run one or more statements, and return the last one's result. It takes the parameters."""
        log.debug("%s", sql)
        if (statements := _parsed.get(sql)) is None:
            if len(_parsed) >= MAX_PARSED:
                _parsed.clear()
            parser = self.connection if self._parses_by_default else self._default_parser
            statements = _parsed[sql] = parser.extract_statements(sql)
        for statement in statements[:-1]:
            self.connection.execute(statement).fetchall()
        return self.connection.execute(statements[-1], parameters)

    @cached_property
    def _default_parser(self) -> duckdb.DuckDBPyConnection:
        return duckdb.connect(config={"threads": 1})

    def rows(self, query: str, parameters: Parameters = None, /, **parts: object) -> list[Any]:
        """Run a named query to its end."""
        return self.execute(self.sql(query, **parts), parameters).fetchall()

    def value(self, query: str, parameters: Parameters = None, /, **parts: object) -> Any:
        """The first cell of a named query's result."""
        return self.rows(query, parameters, **parts)[0][0]

    def records(self, sql: str, parameters: Parameters) -> list[dict[str, Any]]:
        """A query's rows, as dicts by column name."""
        result = self.execute(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row)) for row in result.fetchall()]

    def arrays(self, sql: str) -> dict[str, NDArray[Any]]:
        """A query's columns, as NumPy arrays by name."""
        return {name: np.asarray(column) for name, column in self.execute(sql).fetchnumpy().items()}

    def batches(self, sql: str) -> Iterator[list[NDArray[Any]]]:
        """Stream a query's columns. Read them to the end before the next statement."""
        log.debug("%s", sql)
        return batches(self.connection.sql(sql))

    def database_files(self) -> set[Path]:
        """The files of the attached databases and their logs, with links followed."""
        names = self.rows("session.database_files")
        return {Path(name + end).resolve() for (name,) in names for end in ("", ".wal")}

    def size_of(self, table: str) -> int:
        """The number of rows in a table."""
        return int(self.value("session.size_of", table=table))

    def relation(self, sql: str) -> duckdb.DuckDBPyRelation:
        """A lazy relation for the user, with errors in its text as ours."""
        with self.turn:
            self._check_open()
            try:
                return self.turn.share(self.connection.sql(sql))
            except duckdb.Error as error:
                raise DatabaseError(str(error)) from error

    def result(self, sql: str) -> duckdb.DuckDBPyRelation:
        """A relation whose rows are held in memory, so that it outlives the tables that it read."""
        query = self.relation(sql)
        held = self.connection.from_arrow(held_rows(query))
        as_typed = [  # Arrow has no types for some of DuckDB's, such as UUID.
            f"{identifier(name)}::{kind} AS {identifier(name)}"
            for name, kind in zip(query.columns, query.types)
        ]
        return self.turn.share(held.select(", ".join(as_typed)))

    def scratch_name(self, name: str) -> str:
        """What `scratch`, `view` and `send` call the table that they make under this name."""
        return _PREFIX + name

    def scratch(self, name: str, sql: str, parameters: Parameters = None) -> str:
        """Keep a query's rows in a temporary table until the operation ends."""
        table = self.scratch_name(name)
        self._tables.add(table)
        self.rows("session.create_scratch", parameters, table=table, rows=sql)
        return table

    def view(self, name: str, data: object) -> str:
        """Let queries read a frame or a relation until the operation ends."""
        view = self.scratch_name(name)
        self.connection.register(view, data)
        self._views.add(view)
        return view

    def send(self, name: str, columns: ArrowColumns) -> str:
        """Let queries read arrays of numbers. Sending others under the same name frees them."""
        table = arrow_table(columns)
        view = self.view(name, table)
        if view in self._sent:
            self._sent[view].release()
        self._sent[view] = table
        return view

    def rehearse(self, sql: str, views: Mapping[str, object] = {}) -> None:
        """Let a query fail on a side connection, where it would abort the caller's transaction."""
        if self.in_callers_transaction:
            with self.connection.cursor() as side, interruptible(side):
                for name, data in views.items():
                    side.register(self.scratch_name(name), data)
                side.execute(self.sql("session.rehearse", rows=sql)).fetchall()

    def on_failure(self, undo: Callable[[], object] | None) -> None:
        """Say how to take back the writes that follow, or with None that there is no way."""
        self._undo.append(undo or self._abort)

    @contextmanager
    def operation(self, *, write: bool) -> Iterator[None]:
        """Run a block whole or not at all, in the transaction that is open or else in its own."""
        if write and self.read_only:
            raise DatabaseError(Message("The database was opened with {read_only=True}."))
        with self.turn, interruptible(self.connection):
            self._check_open()
            outermost, begun, ending = self._depth == 0, False, False
            if outermost:
                self.in_callers_transaction, self._undo = False, []
            earlier_writes, earlier_objects = len(self._undo), {*self._tables, *self._views}
            self._depth += 1
            try:
                transaction = self._look_at_connection()
                if outermost:
                    self.in_callers_transaction = transaction == self._transaction_id()
                    if begun := not self.in_callers_transaction:
                        self.execute("BEGIN").fetchall()
                with self._headroom() if begun and write else nullcontext():
                    yield
                    self._clean_up(earlier_objects)
                ending = True
                # An aborted transaction refuses the SELECT. COMMIT alone would quietly roll back.
                self.execute("SELECT 1; COMMIT" if begun else "SELECT 1").fetchall()
            except BaseException as error:
                outcome = UNCHANGED
                if not self._recover(begun, earlier_writes, earlier_objects) and outermost:
                    if self.in_callers_transaction:
                        outcome = LOST
                    elif ending:  # The commit may have come first.
                        outcome = UNKNOWN
                if (ours := translated(error, outcome)) is error:
                    raise
                raise ours from error
            finally:
                self._depth -= 1

    def _check_open(self) -> None:
        if self.closed:
            raise DatabaseError("The database is closed. Use its runs inside the `with` block.")

    def _transaction_id(self) -> int:
        """Each statement gets a new one, unless a transaction is open."""
        return int(self.value("session.transaction_id"))

    def _look_at_connection(self) -> int:
        """Refuse settings that would change answers. Returns the transaction's id."""
        transaction, order, collation, self._parses_by_default = self.rows("session.state")[0]
        if order.upper().startswith("DESC") or collation.lower() not in _BYTE_ORDER_COLLATIONS:
            raise DatabaseError(
                "This connection's default_order or default_collation would change how items are "
                "sorted and told apart. RESET both while gmine_sql uses it."
            )
        return int(transaction)

    def _headroom(self) -> duckdb.DuckDBPyConnection:
        """Holds a little of DuckDB's memory until it is closed, since even ROLLBACK needs some."""
        return self.connection.cursor().execute(self.sql("session.headroom"))

    def _abort(self) -> None:
        """Make sure that nobody commits a write that is half done."""
        self.rows("session.abort")

    def _recover(self, begun: bool, earlier_writes: int, earlier_objects: set[str]) -> bool:
        """Take back an operation. Returns whether the transaction around it is intact."""
        try:
            self._execute_when_free("ROLLBACK" if begun else "SELECT 1")
            while not begun and len(self._undo) > earlier_writes:
                self._undo.pop()()
            self._clean_up(earlier_objects)
        except duckdb.Error:
            if self._depth == 1:  # The rollback that must follow removes them.
                self._tables, self._views, self._sent = set(), set(), {}
            return False
        return True

    def _execute_when_free(self, sql: str) -> None:
        """Wait out a thread that takes no turns. A missed ROLLBACK would swallow later writes."""
        while True:
            try:
                self.execute(sql).fetchall()
                return
            except CONNECTION_IN_USE:
                time.sleep(0.01)

    def _clean_up(self, keep: set[str]) -> None:
        for view in self._views - keep:
            self.connection.unregister(view)
            if view in self._sent:
                self._sent.pop(view).release()
        for table in self._tables - keep:
            self.rows("session.drop_scratch", table=table)
        self._views &= keep
        self._tables &= keep
