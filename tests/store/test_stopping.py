"""A signal or a time limit comes out as what it is, wherever it strikes."""

import os
import signal
import threading

import duckdb
import pytest

import gmine_sql
from tests.helpers import ON_DUCKDB_1

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

ENDLESS = "SELECT range AS basket, 'tea' AS item FROM range(10000000000000) WHERE hash(range) = 1"


class TimeIsUp(Exception):
    pass


def time_is_up(*_):
    raise TimeIsUp


def load(db):
    db.load_transactions(db.sql(ENDLESS))


def stream(db):
    with db._session.operation(write=False):
        list(db._session.batches(f"SELECT basket FROM ({ENDLESS})"))


@pytest.mark.parametrize("work", [load, stream])
@pytest.mark.parametrize(
    ("number", "handler", "raised"),
    [
        ("SIGUSR1", time_is_up, TimeIsUp),
        ("SIGINT", signal.default_int_handler, KeyboardInterrupt),
    ],
)
def test_a_handlers_exception_comes_out_as_it_is(work, number, handler, raised):
    number = getattr(signal, number)
    before = signal.signal(number, handler)
    try:
        with gmine_sql.connect() as db:
            with pytest.raises(raised, match="Nothing was changed"):
                threading.Timer(0.3, os.kill, (os.getpid(), number)).start()
                work(db)
            assert signal.getsignal(number) is handler
            db.load_transactions([["tea"]])
            assert db.count(["tea"]) == 1
    finally:
        signal.signal(number, before)


@pytest.mark.skipif(ON_DUCKDB_1, reason="it has no such setting")
@pytest.mark.parametrize("work", [load, stream])
def test_max_execution_time_is_a_limit(work):
    with duckdb.connect() as connection:
        db = gmine_sql.connect(connection)
        connection.execute("SET max_execution_time = 300")
        with pytest.raises(gmine_sql.LimitError, match="max_execution_time"):
            work(db)
