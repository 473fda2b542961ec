"""Results that travel as Arrow streams, from queries that read Python's own arrays."""

import uuid

import duckdb
import numpy as np
import pytest

import gmine_sql
from gmine_sql.store.arrow import held_rows


def test_a_stream_over_sent_arrays_never_waits_for_python():
    db = gmine_sql.connect()
    session = db._session
    for size in range(5000, 5100):
        with session.operation(write=False):
            sent = session.send("numbers", {"n": np.arange(size)})
            query = f"SELECT n FROM {sent} JOIN {sent} AS other USING (n) ORDER BY n"
            assert sum(len(numbers) for (numbers,) in session.batches(query)) == size


def test_a_result_keeps_its_types_and_outlives_its_table():
    db, key = gmine_sql.connect(), uuid.uuid4()
    with db._session.operation(write=False):
        table = db._session.scratch("rows", f"SELECT '{key}'::UUID AS key, ['tea'] AS items")
        result, empty = db._session.result(f"FROM {table}"), db._session.result("FROM range(0)")
    assert result.fetchall() == result.fetchall() == [(key, ["tea"])]
    assert empty.fetchall() == []


def test_an_error_midway_is_raised():
    late_error = "SELECT if(range = 2999999, error('late'), range) FROM range(3000000)"
    with pytest.raises(duckdb.Error, match="late"):
        held_rows(duckdb.connect().sql(late_error))
