"""How an operation ends early: a signal, and DuckDB's errors in this library's terms."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import duckdb

from gmine_sql.errors import DatabaseError, GmineError, LimitError
from gmine_sql.messages import Message

LOST = "Your open transaction is lost: roll it back, and repeat its statements."
UNCHANGED = "Nothing was changed."
UNKNOWN = "The call was stored whole or not at all. Open the database again to see which."

CONNECTION_IN_USE: tuple[type[Exception], ...] = tuple(
    error for name, error in vars(duckdb).items() if name == "ResourceInUseException"
)
"""What DuckDB raises, from version 2.0 on, while another thread's result is open."""

_STOPPING = ("SIGINT", "SIGTERM", "SIGALRM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGXCPU")
_SIGNALS = [getattr(signal, name) for name in _STOPPING if hasattr(signal, name)]
"""The signals by which people and schedulers stop a job."""

_from_handler: list[BaseException] = []
"""What a signal handler has just raised. DuckDB drops it, and raises an error of its own."""


@contextmanager
def interruptible(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Stop DuckDB's threads when a signal handler raises. Each would first finish its scan."""
    if not _in_main_thread():
        yield
        return
    handlers = {each: handler for each in _SIGNALS if callable(handler := signal.getsignal(each))}

    def handle(number: int, frame: FrameType | None) -> None:
        try:
            handlers[number](number, frame)
        except BaseException as error:
            _from_handler[:] = [error]
            connection.interrupt()
            raise

    try:
        _from_handler.clear()
        for number in handlers:
            signal.signal(number, handle)
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) is handle:
                signal.signal(number, handler)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _without_outcome(message: Message) -> Message:
    """The message less the `UNCHANGED` with which an inner operation may have ended it."""
    parts, ending = list(message.parts), ""
    while parts and isinstance(parts[-1], str):
        ending = f"{parts.pop()}{ending}"
    return Message.joined("", [*parts, ending.removesuffix(UNCHANGED).rstrip()])


def translated(error: BaseException, outcome: str) -> BaseException:
    """The error to raise, which says what became of the database."""
    if _from_handler and _in_main_thread():
        stop = _from_handler.pop()
        if error is stop or isinstance(error, duckdb.Error | RuntimeError | GmineError):
            error = stop
            if not isinstance(error, KeyboardInterrupt):
                error.add_note(outcome)
                return error
    if isinstance(error, KeyboardInterrupt):
        return KeyboardInterrupt(outcome)
    if isinstance(error, duckdb.Error | GmineError) and "maximum execution time" in str(error):
        return LimitError(f"A query took longer than DuckDB's max_execution_time. {outcome}")
    if isinstance(error, CONNECTION_IN_USE):
        return DatabaseError(
            "Another thread is using this DuckDB connection. Give each thread its own, as in "
            f"gmine_sql.connect(connection.cursor()). {outcome}"
        )
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        cause = str(error).split("\n")[0] or "Out of memory"
        return LimitError(
            Message(
                "{cause}. Raise DuckDB's memory_limit; for a run, raise the threshold or lower "
                "{memory_budget}. {outcome}",
                cause=cause.rstrip("."),
                outcome=outcome,
            )
        )
    if isinstance(error, duckdb.Error) and "transaction is aborted" in str(error):
        return DatabaseError(f"An earlier failure has aborted the transaction. {outcome}")
    if isinstance(error, duckdb.Error):
        return DatabaseError(f"{str(error).rstrip('.')}. {outcome}")
    if outcome == LOST and isinstance(error, GmineError):
        return type(error)(Message.joined(" ", [_without_outcome(error.message), LOST]))
    if outcome == LOST:
        error.add_note(LOST)
    return error
