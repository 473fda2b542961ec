"""The command line's options, in groups that each feed one Python call.

An option that is not given is not passed on, so every default is the library's own.
"""

import argparse
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gmine_sql.errors import GmineError

_QUOTED = r"""(?<!\w)'[^']*'|(?<![\w=])"[^"]*\""""
_KEYWORD = r"""(?<![\w/.\\-])(?P<word>[a-z_]+)(?:=(?P<value>"[a-z]+"|True|False|)|(?![\w/]|\.\w))"""
_CALLS = {
    "Call load_transactions first": "Give a sales file, or a --db that holds one",
    "call drop_taxonomy()": "run `gmine drop --taxonomy`",
    "eave algorithm out": "eave --algorithm out",
    "was opened with read_only=True": "was opened for reading",
    "readers with read_only=True": "readers",
}


class Flag:
    """One option, and the Python keyword that it stands for."""

    def __init__(self, name: str, help: str, keyword: str | None = None, **settings: Any) -> None:
        self.name, self.dest = name, name.removeprefix("--").replace("-", "_")
        self.keyword = keyword or self.dest
        switch = {"store_true": "=True", "store_false": "=False"}.get(
            settings.get("action", ""), ""
        )
        self.spelling = self.keyword + switch
        """How Python's messages write it: `header=False` for --no-header."""
        self.settings = {"help": help, "default": argparse.SUPPRESS, **settings}


class Group:
    def __init__(self, title: str, *flags: Flag) -> None:
        self.title, self.flags = title, flags

    def add_to(self, parser: argparse.ArgumentParser) -> None:
        section = parser.add_argument_group(self.title)
        for flag in self.flags:
            section.add_argument(flag.name, **flag.settings)

    def given(self, arguments: argparse.Namespace) -> list[Flag]:
        return [flag for flag in self.flags if flag.dest in arguments]


@contextmanager
def keywords(arguments: argparse.Namespace, *groups: Group) -> Iterator[dict[str, Any]]:
    """The keywords for a call. Errors that name them leave the block naming the options."""
    given = [flag for group in groups for flag in group.given(arguments)]
    try:
        yield {flag.keyword: getattr(arguments, flag.dest) for flag in given}
    except GmineError as error:
        flags = [flag for group in groups for flag in group.flags]
        names = {key: flag.name for flag in flags for key in (flag.keyword, flag.spelling)}
        error.args = (in_flags(str(error), names),)
        raise


def in_flags(message: str, names: Mapping[str, str]) -> str:
    """Respell the keywords of a message. Quoted names, paths and ordinary words stay."""

    def respell(found: re.Match[str]) -> str:
        word, value = found["word"], found["value"]
        if value in ("True", "False") and found[0] in names:
            return names[found[0]]
        if word not in names:
            return found[0]
        if value is None:
            opens = found.start() == 0 and re.match(r"\w+(:| must| is about| holds)", message)
            return names[word] if opens or "_" in word else word
        if value.startswith('"'):
            return f"{names[word]} {value[1:-1]}"
        return names[word] + " " * bool(re.match(r"['\"\d]", message[found.end() :]))

    for call, command in _CALLS.items():
        message = message.replace(call, command)
    message = re.sub(f"{_QUOTED}|{_KEYWORD}", respell, message)
    more_choices = r'--[a-z-]+ [a-z]+(, "[a-z]+")* or "[a-z]+"'
    return re.sub(more_choices, lambda found: found[0].replace('"', ""), message)
