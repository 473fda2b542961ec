"""A job that dies at any moment leaves earlier data and runs whole, and no partial run."""

import itertools
import logging
import os
import signal
import subprocess
import sys

import duckdb
import pytest

import gmine_sql
from tests.helpers import loaded
from tests.loading import SHOP, contents

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

# Billions of maximal sets at a count of 20, so that mining them never ends.
ALL_BUT_ONE = [set(range(40)) - {item} for item in range(40)]
ENDLESS = "db.mine(min_count=20, max_patterns=10**15, run_name='old', if_exists='replace', {})"
SALES = "SELECT range // 8 AS basket, hash(range) % 50000 AS item FROM range({}) WHERE {}"
LOAD = f"db.load_transactions(db.sql('{SALES}'), if_exists='replace')"
MINE = "db.mine(min_count={}, itemsets='frequent', run_name='old', if_exists='replace')"

JOB = """
import logging, os, resource, signal, sys, threading
import gmine_sql

def before(words, action, times=1):
    '''Act just before the statement that holds these words is run for the given time.'''
    def watch(record):
        nonlocal times
        times -= words in record.getMessage()
        if times == 0:
            times = -1
            action()
    logger = logging.getLogger("gmine_sql.store.session")
    logger.setLevel(logging.DEBUG)
    logger.addFilter(watch)

def kill():
    os.kill(os.getpid(), signal.SIGKILL)

def ctrl_c_soon():
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()

def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize(sys.argv[1]),) * 2)

signal.signal(signal.SIGINT, signal.default_int_handler)
with gmine_sql.connect(sys.argv[1]) as db:
    db.sql("SET max_temp_directory_size = '1GB'")
    try:
        exec(sys.argv[2])
    except (KeyboardInterrupt, gmine_sql.GmineError) as error:
        print(type(error).__name__, error)
        print("usable", db.count([0]))
"""


@pytest.fixture
def job(tmp_path):
    """Runs code in a process of its own, and checks that the database is as it was."""
    path = tmp_path / "shop.duckdb"
    with loaded(ALL_BUT_ONE, database=path) as db:
        db.mine(min_count=39, run_name="old")
        before = contents(db)

    def run(code):
        command = [sys.executable, "-c", JOB, path, code]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
        with gmine_sql.connect(path) as db:
            assert contents(db) == before
            assert db.mine(min_count=39).info["itemset_count"] == 40
        assert done.stderr == ""
        return done

    return run


@posix
@pytest.mark.parametrize(
    ("moment", "work"),
    [
        ("'MERGE INTO'", LOAD.format(1_000_000, True)),
        ("'COMMIT'", LOAD.format(1_000_000, True)),
        ("'.run_rows SET'", MINE.format(37)),
        ("'.itemset_rows', times=2", ENDLESS.format("")),
    ],
    ids=["in a load", "before its commit", "in replacing a run", "in a long run"],
)
@pytest.mark.thorough
def test_kill_9(job, moment, work):
    assert job(f"before(action=kill, words={moment}); {work}").returncode == -signal.SIGKILL


@posix
@pytest.mark.parametrize(
    ("moment", "work"),
    [
        ("CREATE OR REPLACE TEMP", LOAD.format(10**15, "hash(range) = 1")),
        (".run_items", ENDLESS.format("counting='sql'")),
        (".run_items", ENDLESS.format("counting='memory'")),
    ],
    ids=["load", "sql", "memory"],
)
@pytest.mark.thorough
def test_ctrl_c(job, moment, work):
    done = job(f"before({moment!r}, ctrl_c_soon); {work}")
    assert done.stdout == "KeyboardInterrupt Nothing was changed.\nusable 39\n"


@posix
@pytest.mark.parametrize(
    "work", [LOAD.format(1_000_000, True), MINE.format(35)], ids=["load", "mine"]
)
def test_a_full_disk(job, work):
    done = job(f"fill_disk(); {work}")
    assert done.stdout.startswith("DatabaseError") and "File too large" in done.stdout


@posix
@pytest.mark.parametrize(
    "work", [LOAD.format(20_000_000, True), ENDLESS.format("")], ids=["load", "mine"]
)
def test_out_of_memory(job, work):
    done = job(f"db.sql(\"SET memory_limit = '20MB'; SET temp_directory = ''\"); {work}")
    assert done.stdout.startswith("LimitError") and "memory_limit" in done.stdout
    assert done.stdout.endswith("Nothing was changed.\nusable 39\n")


class InterruptAt(logging.Filter):
    """Raises what Ctrl-C does, just before a given statement."""

    def __init__(self, statement):
        self.left = statement

    def filter(self, record):
        self.left -= 1
        if self.left == 0:
            raise KeyboardInterrupt
        return False


CALLS = {
    "append": lambda db: db.load_transactions([["tea"]], if_exists="append", load_name="monday"),
    "taxonomy": lambda db: db.load_taxonomy([("milk", "dairy")]),
    "mine": lambda db: db.mine(min_count=1, run_name="old", if_exists="replace"),
}


@pytest.mark.parametrize("call", CALLS)
def test_an_interrupt_before_any_statement_keeps_the_transaction_or_says_so(call, caplog):
    connection = duckdb.connect()
    connection.execute("CREATE TABLE theirs (x INTEGER)")
    db = loaded(SHOP, database=connection)
    db.mine(min_count=2, run_name="old")
    before, logger = contents(db), logging.getLogger("gmine_sql.store.session")
    caplog.set_level(logging.DEBUG, logger.name)
    for statement in itertools.count(1):
        connection.execute("BEGIN; INSERT INTO theirs VALUES (?)", [statement])
        logger.addFilter(interrupt := InterruptAt(statement))
        try:
            CALLS[call](db)
            break
        except KeyboardInterrupt as error:
            lost = "lost" in str(error)
        finally:
            logger.removeFilter(interrupt)
            connection.commit()
        assert bool(connection.execute(f"FROM theirs WHERE x = {statement}").fetchall()) != lost
        assert contents(db) == before
        assert connection.execute("FROM (SHOW ALL TABLES) WHERE temporary").fetchall() == []
    assert statement > 10
