"""A load that may fill DuckDB's `memory_limit` does not put Numba on top of it."""

import subprocess
import sys

import pytest

JOB = """
import sys, duckdb, gmine_sql
connection = duckdb.connect(config={"memory_limit": sys.argv[2], "threads": 1})
print(gmine_sql.connect(connection).load_transactions(sys.argv[1]).baskets, "numba" in sys.modules)
"""


@pytest.mark.parametrize(("limit", "expected"), [("1GB", "5000 True"), ("150MB", "5000 False")])
def test_numba_waits_for_the_run_where_the_file_is_large_for_the_limit(tmp_path, limit, expected):
    file, rows = tmp_path / "sales.csv", range(20_000)
    lines = (f"{i // 4},tea {i % 7},{'x' * 1000}\n" for i in rows)
    file.write_text("basket_id,item,note\n" + "".join(lines))
    done = subprocess.run([sys.executable, "-c", JOB, file, limit], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (expected, "")
