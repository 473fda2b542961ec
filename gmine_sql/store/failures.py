"""How an operation ends early: Ctrl-C, and DuckDB's errors in this library's terms."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import duckdb

from gmine_sql.errors import DatabaseError, GmineError, LimitError

LOST = "Your open transaction is lost: roll it back, and repeat its statements."
UNCHANGED = "Nothing was changed."
UNKNOWN = "The call was stored whole or not at all. Open the database again to see which."


@contextmanager
def interruptible(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Pass Ctrl-C on to DuckDB's threads. Left alone, each would first finish its whole scan."""
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def handle(number: int, frame: FrameType | None) -> None:
        try:
            previous(number, frame)
        except BaseException:
            connection.interrupt()
            raise

    signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is handle:
            signal.signal(signal.SIGINT, previous)


def translated(error: BaseException, outcome: str) -> BaseException:
    """The error to raise, which says what became of the database."""
    interrupted = isinstance(error, RuntimeError) and "Query interrupted" in str(error)
    if interrupted or isinstance(error, KeyboardInterrupt | duckdb.InterruptException):
        return KeyboardInterrupt(outcome)
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        cause = str(error).split("\n")[0] or "Out of memory"
        advice = (
            "Raise DuckDB's memory_limit; for a run, raise the threshold or lower memory_budget."
        )
        return LimitError(f"{cause.rstrip('.')}. {advice} {outcome}")
    if isinstance(error, duckdb.Error) and "transaction is aborted" in str(error):
        return DatabaseError(f"An earlier failure has aborted the transaction. {outcome}")
    if isinstance(error, duckdb.Error):
        return DatabaseError(f"{str(error).rstrip('.')}. {outcome}")
    if outcome == LOST and isinstance(error, GmineError):
        return type(error)(f"{str(error).removesuffix(UNCHANGED).rstrip()} {LOST}")
    if outcome == LOST:
        error.add_note(LOST)
    return error
