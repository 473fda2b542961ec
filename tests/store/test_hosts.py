"""The documented programs run inside the tools that people run them in."""

import os
import re
import shutil
import subprocess
import sys

import duckdb
import pytest

import gmine_sql
from tests.helpers import FIXTURES, ROOT, rules_of

DBT_PROJECT = """
name: shop
profile: shop
flags: {send_anonymous_usage_stats: false}
"""
DBT_PROFILES = """
shop:
  target: local
  outputs:
    local: {type: duckdb, path: shop.duckdb}
"""


def example(page, containing):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    return next(block for block in blocks if containing in block)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with the fixtures, of processes that import this checkout."""
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    return tmp_path


def test_the_readme_in_a_jupyter_kernel(folder, monkeypatch):
    pytest.importorskip("ipykernel")
    manager = pytest.importorskip("jupyter_client.manager")
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(folder / "jupyter"))
    without_widgets = "import sys; sys.modules['ipywidgets'] = None\n"
    program = without_widgets + example("README.md", "gmine_sql.connect(")
    outputs = []
    with manager.run_kernel() as kernel:
        reply = kernel.execute_interactive(program, output_hook=outputs.append, timeout=120)
    assert reply["content"]["status"] == "ok", reply["content"]
    assert "confidence" in "".join(str(output["content"].get("text")) for output in outputs)
    with gmine_sql.connect("shop.duckdb", read_only=True) as db:
        assert db.sql("SELECT count(*) FROM gmine.rules").fetchall()[0][0] > 0


def test_the_nightly_job_as_a_dbt_model(folder):
    pytest.importorskip("dbt.adapters.duckdb")
    (folder / "dbt_project.yml").write_text(DBT_PROJECT)
    (folder / "profiles.yml").write_text(DBT_PROFILES)
    (folder / "models").mkdir()
    (folder / "models/sales.sql").write_text("SELECT * FROM 'fixtures/fig1/baskets.csv'")
    (folder / "models/rules.py").write_text(example("docs/pipelines.md", "def model("))
    two_nights = (
        "from dbt.cli.main import dbtRunner\n"
        "assert all(dbtRunner().invoke(['run', '--profiles-dir', '.']).success for _ in range(2))"
    )
    done = subprocess.run(
        [sys.executable, "-c", two_nights],
        env=os.environ | {"DO_NOT_TRACK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr

    with gmine_sql.connect() as db:
        db.load_transactions("fixtures/fig1/baskets.csv")
        db.load_taxonomy("fixtures/fig1/taxonomy.csv")
        expected = rules_of(db.mine(min_support=0.3, min_confidence=0.6))
    with duckdb.connect("shop.duckdb", read_only=True) as stored:
        runs = stored.sql("SELECT run_name, baskets FROM gmine.runs").fetchall()
        rules = stored.sql("SELECT antecedent, consequent FROM main.rules").fetchall()
    assert runs == [("nightly", 6)]
    assert len(rules) == len(expected) > 0
    assert {(frozenset(left), frozenset(right)) for left, right in rules} == set(expected)
