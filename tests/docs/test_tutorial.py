"""The examples of the docs on findings run, and print what the pages show."""

import re
import shlex

import pytest

from gmine_sql.cli.main import main
from tests.helpers import FIXTURES, ROOT


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "fixtures").symlink_to(FIXTURES)
    monkeypatch.chdir(tmp_path)


def blocks(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text)


def timeless(text):
    return re.sub(r" in [\d.]+ s", "", text).strip()


@pytest.mark.parametrize("page", ["tutorial.md", "recommendations.md", "sharing.md"])
def test_python_examples_print_the_text_that_follows_them(page, capsys):
    scope, printed = {}, None
    for language, body in blocks(page):
        if language == "python":
            exec(body, scope)
            printed = capsys.readouterr().out
        elif language == "sql":
            assert scope["db"].sql(body).fetchall(), body
        elif language == "text":
            assert timeless(printed) == timeless(body)
    assert printed is not None


def test_the_readme_shows_what_its_first_command_prints(capsys):
    (_, command), (_, shown), *_ = blocks("../README.md")
    assert main(shlex.split(command.partition("bin/gmine ")[2])) == 0
    assert timeless(capsys.readouterr().out).startswith(timeless(shown).removesuffix("  ..."))


@pytest.mark.parametrize("page", ["tutorial.md", "cli.md"])
def test_commands_succeed(page):
    script = "".join(body for language, body in blocks(page) if language == "sh")
    commands = [shlex.split(line) for line in script.replace("\\\n", "").splitlines()]
    assert commands
    for program, *arguments in commands:
        assert (program, main(arguments)) == ("gmine", 0), arguments
