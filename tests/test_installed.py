"""The built wheel, in processes of its own and away from the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from helpers import FIXTURES, ROOT

JOB = """
import sys, gmine_sql
db = gmine_sql.connect()
db.load_transactions(sys.argv[1] + "/baskets.csv")
db.load_taxonomy(sys.argv[1] + "/taxonomy.csv")
run = db.mine(min_support=1 / 3, min_confidence=1, counting=sys.argv[2])
rules = run.rules.select("antecedent, consequent").fetchall()
print(gmine_sql.__file__, rules, "numba" in sys.modules)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def mine(site, counting, **environment):
    command = [sys.executable, "-c", JOB, FIXTURES / "fig1", counting]
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.check_output(command, cwd=site, env={**inherited, **environment}, text=True)


def test_the_wheel_holds_all_that_a_run_needs(site):
    assert mine(site, "auto").startswith(
        f"{site / 'gmine_sql' / '__init__.py'} [(['X'], ['A', 'C'])]"
    )
    assert mine(site, "sql").startswith(
        f"{site / 'gmine_sql' / '__init__.py'} [(['X'], ['A', 'C'])]"
    )
    assert len(list((site / "gmine_sql" / "sql").rglob("*.sql"))) == len(
        list((ROOT / "sql").rglob("*.sql"))
    )


def test_compiling_works_where_no_cache_can_be_written(site):
    """A file stands where each cache folder would go, which stops even root."""
    blocked = site / "gmine_sql" / "kernels" / "__pycache__"
    for file in blocked.glob("*"):
        file.unlink()
    if blocked.exists():
        blocked.rmdir()
    blocked.touch()
    output = mine(site, "memory", HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert output.endswith("[(['X'], ['A', 'C'])] True\n")
