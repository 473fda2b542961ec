"""Numba is loaded beside large data, and never for small data."""

import subprocess
import sys

import pytest

from gmine_sql.kernels import shipped

JOB = """
import sys, threading, gmine_sql
try:
    gmine_sql.connect().load_transactions(sys.argv[1], item=sys.argv[2])
except gmine_sql.GmineError:
    print("refused", end=" ")
print("numba" in sys.modules, threading.active_count())
"""


@pytest.mark.parametrize(
    ("rows", "column", "expected"),
    [(100, "item", "False 1"), (200_000, "item", "True 1"), (200_000, "no", "refused True 1")],
)
def test_only_a_large_file_loads_numba_and_no_thread_is_left(tmp_path, rows, column, expected):
    file = tmp_path / "sales.csv"
    file.write_text("basket_id,item\n" + "".join(f"{i // 4},tea {i % 7}\n" for i in range(rows)))
    done = subprocess.run([sys.executable, "-c", JOB, file, column], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (expected, "")


@pytest.mark.parametrize("target", shipped.TARGETS)
def test_a_processor_gets_no_code_that_needs_a_feature_it_lacks(target):
    assert shipped.best_target(target.features) == target
    for feature in filter(None, target.features.split(",")):
        lacking = [f"-{x[1:]}" if x == feature else x for x in target.features.split(",")]
        assert shipped.best_target(",".join(lacking)) != target
