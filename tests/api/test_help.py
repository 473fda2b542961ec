"""`help()` explains every public name, and a call's signature is what checks its arguments."""

import dataclasses
import inspect
import re
import subprocess
import sys

import pytest

import gmine_sql
from gmine_sql import Database, OptionError, Run
from gmine_sql.declarations import declarations, described
from gmine_sql.options import SERVES

EXPORTED = {name: getattr(gmine_sql, name) for name in gmine_sql.__all__}
CLASSES = {name: each for name, each in EXPORTED.items() if inspect.isclass(each)}
CANNOT_FAIL = {"Database.close"}


def public_calls():
    yield from ((name, each) for name, each in EXPORTED.items() if name not in CLASSES)
    for owner, cls in CLASSES.items():
        for name, member in inspect.getmembers(cls):
            call = member.fget if isinstance(member, property) else member
            is_ours = inspect.isroutine(call) and "gmine_sql" in str(inspect.getmodule(call))
            if is_ours and (name == "__call__" or not name.startswith("_")):
                yield f"{owner}.{name}", call


CALLS = dict(public_calls())


def assert_stands_alone(text):
    assert ">>> " in text
    assert not re.search(r"docs/|\.md\b|README", text)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_gives_its_arguments_result_errors_and_an_example(name):
    call = CALLS[name]
    text, signature = inspect.getdoc(call), inspect.signature(call)
    assert list(described(call)) == [each for each in signature.parameters if each != "self"]
    assert ("\nReturns:\n" in text) == (signature.return_annotation not in (None, "None"))
    errors = set(described(call, "Raises"))
    assert errors <= set(CLASSES)
    assert errors or name in CANNOT_FAIL
    owner, _, member = name.partition(".")
    assert_stands_alone(text + CLASSES[owner].__doc__ if member == "__call__" else text)


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_gives_its_fields_and_an_example(name):
    cls = CLASSES[name]
    if dataclasses.is_dataclass(cls):
        fields = [field.name for field in dataclasses.fields(cls)]
    else:
        fields = getattr(cls, "_fields", ())
    assert set(fields) <= set(described(cls, "Attributes"))
    assert_stands_alone(cls.__doc__)


def test_the_calls_of_every_class_are_found():
    assert {"connect", "Database.mine", "Run.findings", "Recommender.__call__"} <= set(CALLS)


def test_completion_lists_every_public_name_before_any_is_used():
    program = "import gmine_sql; assert set(gmine_sql.__all__) <= set(dir(gmine_sql))"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_that_declares_checks_applies_them(name):
    declared = declarations(CALLS[name]).values()
    if any(each.choices or (each.kind and each.kind.check) for each in declared):
        assert hasattr(CALLS[name], "__wrapped__")


def test_every_algorithm_says_what_it_serves():
    assert set(declarations(Database.mine)["algorithm"].choices) == set(SERVES)


def test_arguments_are_checked_by_place_and_by_name_before_the_call_runs():
    with pytest.raises(OptionError, match="n must be a whole number"):
        Run.top_rules(None, 0)
    with pytest.raises(OptionError, match="what must be one of 'findings'"):
        Run.export(None, "rules.csv", what="all")
    with pytest.raises(OptionError, match="max_patterns must be"):
        Database.mine(None, min_count=1, max_patterns=None)
    with pytest.raises(TypeError, match="min_suport"):
        Database.mine(None, min_suport=0.1)
    with pytest.raises(TypeError, match="positional"):
        Run.top_rules(None, 1, 2)
