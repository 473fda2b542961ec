"""The package keeps the layers of docs/architecture.md, and gives no two things the same name."""

import ast
from collections import defaultdict

from tests.helpers import ROOT

LAYERS = [
    "messages",
    "errors",
    "progress",
    "options",
    "option_kinds",
    "declarations",
    "kernels",
    "model",
    "store",
    "synthetic",
    "load",
    "count",
    "basket_holder",
    "search",
    "published",
    "algorithms",
    "findings",
    "present",
    "offers",
    "contradictions",
    "mining",
    "questions",
    "api.open_run",  # These four are what a `Run` is built from.
    "api.level_names",
    "api.offer_calls",
    "api.report_calls",
    "run",
    "spark",
    "holder_choice",
    "api",
    "database",
    "precompile",
    "__init__",
    "cli",
    "__main__",
]
"""From the bottom up. A module may import from its own layer and from those before it."""

PACKAGE = ROOT / "gmine_sql"
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in sorted(PACKAGE.rglob("*.py"))
}


def layer_of(module):
    """The place in `LAYERS` of the longest name that the module is, or lies under."""
    names = [name for name in LAYERS if f"{module}.".startswith(f"{name}.")]
    assert names, f"{module} has no place in LAYERS."
    return LAYERS.index(max(names, key=len))


def imports_of(tree):
    """The package's modules that are imported anywhere in a file, inside functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "Imports are absolute."
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for package, _, rest in (name.partition(".") for name in names):
            if package == "gmine_sql":
                first = rest.partition(".")[0]
                yield rest if first in MODULES or f"{first}.__init__" in MODULES else "__init__"


def types_of(tree):
    """A file's public classes, type aliases and type variables, which are all in CamelCase."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [target.id for target in targets if isinstance(target, ast.Name)]
        else:
            continue
        yield from (name for name in names if name[0].isupper() and not name.isupper())


def doubled(names_and_modules):
    modules = defaultdict(list)
    for name, module in names_and_modules:
        modules[name].append(module)
    return {name: found for name, found in modules.items() if len(found) > 1}


def test_no_module_imports_from_a_higher_layer():
    layers = {module: layer_of(module) for module in MODULES}
    upward = [
        f"{module} imports {imported}"
        for module, tree in MODULES.items()
        for imported in imports_of(tree)
        if layer_of(imported) > layers[module]
    ]
    assert upward == []
    assert set(layers.values()) == set(range(len(LAYERS))), "A layer has no module."


def test_no_two_modules_share_a_name():
    files = ((module.rpartition(".")[2], module) for module in MODULES)
    assert doubled((name, module) for name, module in files if name != "__init__") == {}


def test_no_two_types_share_a_name():
    types = ((name, module) for module, tree in MODULES.items() for name in types_of(tree))
    assert doubled(types) == {}
