"""Every example in a docstring gives what it shows."""

import doctest
import importlib

import pytest

import gmine_sql
from tests.helpers import ROOT

MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "gmine_sql").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def assert_they_pass(docstrings):
    runner = doctest.DocTestRunner(verbose=False)
    outcomes = [runner.run(docstring) for docstring in docstrings]
    assert sum(outcome.attempted for outcome in outcomes)
    assert not sum(outcome.failed for outcome in outcomes)


@pytest.mark.parametrize("name", MODULES)
def test_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstrings = doctest.DocTestFinder().find(importlib.import_module(name))
    assert_they_pass(each for each in docstrings if not each.name.endswith(".to_spark"))


def test_the_example_of_to_spark(spark):
    finder = doctest.DocTestFinder()
    assert_they_pass(finder.find(gmine_sql.Database.to_spark, globs={"spark": spark}))
