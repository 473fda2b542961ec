"""Messages hold options as data, so the command line never has to read their English."""

import ast
import inspect
import re
from string import Formatter

import pytest

from gmine_sql import OptionError
from gmine_sql.cli import flag_groups
from gmine_sql.cli.flag_spelling import WITHOUT_A_FLAG, spell
from gmine_sql.load.opening import cell_faults
from gmine_sql.messages import Message, Option
from tests.api.test_help import CALLS
from tests.helpers import ROOT

KEYWORDS = {name for call in CALLS.values() for name in inspect.signature(call).parameters}
CALL_NAMES = {name.rpartition(".")[2] for name in CALLS}
NODES = [
    (f"{path.relative_to(ROOT)}:{node.lineno}", node)
    for path in sorted((ROOT / "gmine_sql").rglob("*.py"))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
]


def templates():
    """The place, the text (None if it is no literal) and the given values of each `Message`."""
    for place, node in NODES:
        if node.func.id != "Message":
            continue
        if "/cell_faults.py:" in place:  # It looks its template up, and SQL gives the values.
            values = {"row", "cell", "line", "column", "element"}
            yield from ((place, text, values) for text in cell_faults._WORDING.values())
        else:
            text = node.args[0].value if isinstance(node.args[0], ast.Constant) else None
            yield place, text, {keyword.arg for keyword in node.keywords}


def plain_texts(node):
    """The string literals under a node, outside any `Message` or `Option`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Call) and ast.unparse(node.func) in ("Message", "Option")):
        for child in ast.iter_child_nodes(node):
            yield from plain_texts(child)


def names_an_option(text):
    return KEYWORDS.intersection(re.findall(r"\b(\w+)=", text))


def test_templates_are_literals():
    assert list(templates())
    assert [place for place, template, _ in templates() if template is None] == []


def test_every_option_in_a_template_is_a_field_and_exists():
    wrong = []
    for place, template, values in templates():
        for text, field, _, _ in Formatter().parse(template or ""):
            wrong += [(place, name) for name in names_an_option(text)]
            if field is not None and field not in values:
                name = field.partition("=")[0]
                if name not in KEYWORDS and name.removesuffix("()") not in CALL_NAMES:
                    wrong.append((place, field))
    assert wrong == []


def test_no_plain_error_names_an_option():
    errors = [(place, node) for place, node in NODES if node.func.id.endswith("Error")]
    texts = [(place, text) for place, node in errors for text in plain_texts(node)]
    assert [(place, text) for place, text in texts if names_an_option(text)] == []


def test_what_has_no_flag_exists():
    assert set(WITHOUT_A_FLAG) <= KEYWORDS | CALL_NAMES


@pytest.mark.parametrize(
    ("message", "spelled"),
    [
        (Message("{header=False} or {header=True}"), "--no-header or --header"),
        (Message('Pass {format="onehot"}.'), "Pass --format onehot."),
        (Message('{basket=["till", "sold on"]}'), "--basket 'till' 'sold on'"),
        (Message("{it}", it=Option.set_to("item", "a; b")), "--item 'a; b'"),
        (Message("Call {drop_taxonomy()}."), "Call `gmine drop --taxonomy`."),
        (Message("{name} has no {item=}", name="item=.csv"), "item=.csv has no --item"),
    ],
)
def test_the_command_line_spells_options_and_leaves_text(message, spelled):
    flags = flag_groups.BASKETS.flags
    assert OptionError(message).message.spelled(lambda option: spell(option, flags)) == spelled
