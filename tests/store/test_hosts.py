"""The documented programs run inside the tools that people run them in."""

import os
import re
import shutil
import subprocess
import sys

import duckdb
import pytest

import gmine_sql
from tests.helpers import FIXTURES, ROOT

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
SALES = "'fixtures/shop/sales.csv'"
RECEIPTS = f"""
SELECT receipt, week, product, amount FROM {SALES}
{{% if var('night') == 1 %}} WHERE week <= 12
{{% else %}} WHERE week = 13 UNION ALL SELECT 1100, 11, 'stout', 2.9
{{% endif %}}
"""
SHOWN = "antecedent_labels, consequent_labels, count"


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


@pytest.mark.thorough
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


@pytest.mark.thorough
def test_the_nightly_job_as_a_dbt_model(folder):
    pytest.importorskip("dbt.adapters.duckdb")
    (folder / "dbt_project.yml").write_text(DBT_PROJECT)
    (folder / "profiles.yml").write_text(DBT_PROFILES)
    (folder / "models").mkdir()
    (folder / "models/receipts.sql").write_text(RECEIPTS)
    (folder / "models/dashboard.py").write_text(example("docs/pipelines.md", "def model("))
    two_nights = (
        "from dbt.cli.main import dbtRunner\n"
        "for night in ['night: 1', 'night: 2']:\n"
        "    assert dbtRunner().invoke(['run', '--profiles-dir', '.', '--vars', night]).success"
    )
    done = subprocess.run(
        [sys.executable, "-c", two_nights],
        env=os.environ | {"DO_NOT_TRACK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr

    with gmine_sql.connect() as db:
        window = db.sql(f"""
            SELECT receipt, product FROM {SALES} WHERE week BETWEEN 2 AND 13 AND receipt <> 1100
            UNION ALL SELECT 1100, 'stout'
        """)
        baskets = db.load_transactions(window).baskets
        db.load_taxonomy("fixtures/shop/taxonomy.csv")
        rules = db.mine(min_support=0.05, min_confidence=0.6).rules
        expected = rules.select(SHOWN).fetchall()
    with duckdb.connect("shop.duckdb", read_only=True) as stored:
        runs = stored.sql("SELECT run_name, baskets FROM gmine.runs").fetchall()
        shown = stored.sql(f"SELECT {SHOWN} FROM main.dashboard").fetchall()
    assert runs == [("nightly", baskets)]
    assert sorted(shown) == sorted(expected) != []
