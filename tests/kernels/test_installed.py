"""The built wheel, in processes of its own and away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder
from numba.core.codegen import get_host_cpu_features

from gmine_sql.kernels import shipped
from tests.helpers import FIXTURES, ROOT

JOB = """
import logging, sys, gmine_sql
logging.basicConfig()
db = gmine_sql.connect()
db.load_transactions(sys.argv[1] + "/baskets.csv")
db.load_taxonomy(sys.argv[1] + "/taxonomy.csv")
run = db.mine(min_support=1 / 3, min_confidence=1, counting=sys.argv[2])
rules = run.rules.select("antecedent, consequent").fetchall()
print(gmine_sql.__file__, rules, "numba" in sys.modules)
"""
MACHINE_CODE = "gmine_sql/kernels/machine_code"
RULES = "[(['X'], ['A', 'C'])]"

OTHER_JOBS = """
import logging, sys, gmine_sql
logging.basicConfig(format="%(message)s")
logging.getLogger("gmine_sql.kernels").setLevel(logging.DEBUG)
files = gmine_sql.generate(sys.argv[1], baskets=30_000, items=600, seed=5)
db = gmine_sql.connect()
db.load_transactions(files.baskets)
for taxonomy in (None, files.taxonomy):
    if taxonomy:
        db.load_taxonomy(taxonomy)
    for options in (
        {"min_support": 0.02},
        {"min_support": 0.04, "min_confidence": 0.7, "memory_budget": "2MB"},
        {"min_count": 100, "min_confidence": 0.4, "max_length": 2},
        {"min_support": 0.05, "min_confidence": 0.8, "rules": "strong", "max_consequent": 1},
        {"min_support": 0.05, "itemsets": "closed", "threads": 1},
        {"top_k": 300},
    ):
        run = db.mine(counting="memory", **options)
        print(run.itemsets.aggregate("count(*), sum(hash(items, count))").fetchall())
        print(run.info["rule_count"])
"""

UNCOMPILED = """
import importlib, pkgutil
from gmine_sql import kernels
from gmine_sql.kernels import jit, shipped
for module in pkgutil.iter_modules(kernels.__path__):
    importlib.import_module(f"gmine_sql.kernels.{module.name}")
files = {file.name.rpartition("_")[0] for file in shipped.FOLDER.glob("*/*")}
names = {f"{each.__module__.split('.')[-1]}.{each.__name__}" for each in jit.kernels}
print(sorted(names - files))
"""

pytestmark = pytest.mark.xdist_group("wheel")


def install(project, folder):
    (wheel,) = WheelBuilder(str(project)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return install(ROOT, tmp_path_factory.mktemp("site"))


def python(site, code, *arguments, **environment):
    """Runs code on the installed package, with nothing in Numba's own cache."""
    unwanted = ("NUMBA_CACHE_DIR", "PYTHONPATH")
    inherited = {name: value for name, value in os.environ.items() if name not in unwanted}
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(
        command, cwd=site, env=inherited | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def mine(site, counting, **environment):
    return python(site, JOB, FIXTURES / "fig1", counting, **environment)


@pytest.mark.parametrize("counting", ["auto", "sql", "memory"])
def test_the_wheel_holds_all_that_a_run_needs(site, counting):
    done = mine(site, counting)
    loads_numba = counting == "memory"
    assert done.stdout == f"{site / 'gmine_sql' / '__init__.py'} {RULES} {loads_numba}\n"
    assert done.stderr == ""
    assert len(list((site / "gmine_sql" / "sql").rglob("*.sql"))) == len(
        list((ROOT / "sql").rglob("*.sql"))
    )


def test_the_wheel_has_machine_code_for_every_kernel(site):
    """If this fails, add a job that reaches the kernel to `gmine_sql/precompile.py`."""
    assert python(site, UNCOMPILED).stdout == "[]\n"


def test_other_jobs_compile_nothing_and_agree_on_every_processor(site, tmp_path):
    """If this fails, give the kernel that it names the same types of argument in every call."""
    here = python(site, OTHER_JOBS, tmp_path / "here")
    assert here.stderr == ""
    best = shipped.best_target(get_host_cpu_features())
    for target in shipped.TARGETS[shipped.TARGETS.index(best) + 1 :]:
        processor = {"NUMBA_CPU_NAME": target.processor, "NUMBA_CPU_FEATURES": target.features}
        there = python(site, OTHER_JOBS, tmp_path / target.processor, **processor)
        assert (there.stdout, there.stderr) == (here.stdout, "")


def test_damaged_code_is_compiled_again_where_no_cache_can_be_written(site, tmp_path):
    """A file stands where each cache folder would go, which stops even root."""
    shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__"))
    blocked = tmp_path / "site" / "gmine_sql" / "kernels" / "__pycache__"
    blocked.touch()
    (damaged,) = (tmp_path / "site" / MACHINE_CODE).glob("*/bitmaps.set_bits_*")
    damaged.write_bytes(damaged.read_bytes()[:99])
    done = mine(tmp_path / "site", "memory", HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert done.stdout.endswith(f"{RULES} True\n")
    assert done.stderr.count("Compiling") == 1


def test_a_build_that_cannot_compile_still_installs(tmp_path, capfd):
    project = tmp_path / "project"
    for folder in ("gmine_sql", "sql", "build_support"):
        shutil.copytree(ROOT / folder, project / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, project)
    (project / "gmine_sql" / "precompile.py").write_text("raise MemoryError")
    site = install(project, tmp_path / "site")
    assert "compiled at first use" in capfd.readouterr().err
    assert not list((site / MACHINE_CODE).glob("*/*"))
    assert RULES in mine(site, "auto").stdout


def test_an_editable_install_compiles_nothing(tmp_path, monkeypatch):
    commands = []
    monkeypatch.setattr(subprocess, "run", lambda command, **_: commands.append(command))
    builder = WheelBuilder(str(ROOT))
    list(builder.build(directory=str(tmp_path), versions=["editable"], hooks_only=True))
    assert commands == []
