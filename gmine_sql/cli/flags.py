"""Makes the command line's flags from the declarations of the Python calls.

A flag that is not given is not passed on, so every default is the library's own.
"""

import argparse
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from gmine_sql.declarations import Declaration, declarations, described
from gmine_sql.option_kinds import Kind


@dataclass(frozen=True)
class Flag:
    """One option of the command line.

    Attributes:
        name: As it is typed, such as --min-support.
        keyword: The Python argument that it stands for.
        help: Its description, in which other arguments stand between backticks.
        settings: The keywords for argparse's `add_argument`.
    """

    name: str
    keyword: str
    help: str
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def dest(self) -> str:
        """The attribute under which argparse stores the value."""
        return self.name.removeprefix("--").replace("-", "_")


class Group:
    """Flags that are listed under one title, and passed to one call."""

    def __init__(self, title: str, *flags: Flag) -> None:
        self.title, self.flags = title, flags

    def given(self, arguments: argparse.Namespace) -> list[Flag]:
        """The flags that the user typed."""
        return [flag for flag in self.flags if flag.dest in arguments]


def flags_of(
    call: Callable[..., object], keywords: str = "", prefix: str = "", **renamed: str
) -> Iterator[Flag]:
    """The flags for some arguments of a public call.

    Args:
        call: The call whose signature and docstring declare them.
        keywords: The arguments whose flag is their name with dashes, with spaces between them.
        prefix: Goes before each of those names.
        renamed: Further arguments, each with the name of its flag.

    >>> from gmine_sql import Database
    >>> [flag.name for flag in flags_of(Database.load_taxonomy, "sheet header", "taxonomy-")]
    ['--taxonomy-sheet', '--taxonomy-header', '--taxonomy-no-header']
    """
    declared, helps = declarations(call), described(call)
    names = {keyword: f"--{prefix}{keyword.replace('_', '-')}" for keyword in keywords.split()}
    for keyword, name in (names | renamed).items():
        option, help = declared[keyword], helps.get(keyword, "")  # `python -OO` drops docstrings.
        if not option.is_switch:
            yield Flag(name, keyword, help + _default(option), _settings(option))
            continue
        yield Flag(name, keyword, help, {"action": "store_true"})
        if option.default is not False:
            opposite = f"--{prefix}no-{name.removeprefix(f'--{prefix}')}"
            yield Flag(opposite, keyword, f"The opposite of {name}.", {"action": "store_false"})


def _settings(option: Declaration) -> dict[str, Any]:
    settings: dict[str, Any] = {"required": option.default is inspect.Parameter.empty}
    if option.choices:
        return settings | {"choices": option.choices}
    kind = option.kind or Kind("TEXT")
    if kind.takes_several:
        settings |= {"nargs": "+", "action": "extend"}
    return settings | {"metavar": kind.placeholder, "type": kind.from_text}


def _default(option: Declaration) -> str:
    has_none = option.default is None or option.default is inspect.Parameter.empty
    return "" if has_none else f" (default: {option.default})"
