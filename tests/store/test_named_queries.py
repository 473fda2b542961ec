"""The package uses every part of `sql/`, and names no part that is missing."""

import ast
import re
from string import Formatter

from gmine_sql.store.templates import FOLDER, parts_of, template
from tests.helpers import ROOT

FILES = {path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.sql")}
QUERIES = {f"{file}.{part}" for file in FILES for part in parts_of(file)}
MODULES = [ast.parse(path.read_text("utf-8")) for path in (ROOT / "gmine_sql").rglob("*.py")]
NAME = re.compile(r"([\w/]+)\.\w+")


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def is_module(name):
    return (ROOT / "gmine_sql" / f"{name.replace('.', '/')}.py").exists()


def texts_in(tree):
    """The string literals, without the fixed pieces of f-strings."""
    nodes = list(ast.walk(tree))
    pieces = {piece for node in nodes if isinstance(node, ast.JoinedStr) for piece in node.values}
    return {node.value for node in nodes if is_text(node) and node not in pieces}


def first_arguments(tree, functions):
    """The literals that calls of these functions or methods get first, also under a condition."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and node.args:
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
            first = node.args[0]
            choices = [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]
            if name in functions:
                yield from (choice.value for choice in choices if is_text(choice))


def built_names(tree):
    """What f-strings such as f"present/export.{format}" make of the module's own literals."""
    texts = texts_in(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr) and node.values and is_text(node.values[0]):
            ending = "".join(piece.value for piece in node.values[1:] if is_text(piece))
            yield from (node.values[0].value + text + ending for text in texts)


def spark_names(tree):
    """`spark_sql` and `Workspace.query` take the name of a part of spark.sql."""
    names = first_arguments(tree, {"spark_sql", "query"})
    return {f"spark.{name}" for name in names if name.isidentifier()}


def test_every_query_is_used():
    used = set()
    for module in MODULES:
        used |= {*texts_in(module), *built_names(module), *spark_names(module)}
    assert sorted(QUERIES - used) == []


def test_every_name_that_is_called_exists():
    called = set()
    for module in MODULES:
        arguments = first_arguments(module, {"template", "sql", "rows", "value"})
        called |= {*filter(NAME.fullmatch, arguments), *spark_names(module)}
        names = filter(None, map(NAME.fullmatch, texts_in(module)))
        called |= {name[0] for name in names if name[1] in FILES and not is_module(name[0])}
    assert len(called) > len(QUERIES) / 2
    assert sorted(called - QUERIES) == []


def test_no_file_has_two_parts_of_one_name():
    for file in FILES:
        text = (FOLDER / f"{file}.sql").read_text("utf-8")
        assert re.findall(r"(?m)^-- name: (.*)$", text) == list(parts_of(file))


def test_no_field_has_a_syntax_of_its_own():
    for query in QUERIES:
        for _, field, spec, conversion in Formatter().parse(template(query)):
            assert re.fullmatch(r"\w*", field or "") and not spec and not conversion, query
