"""Writes the options that errors and help texts name as the command line has them."""

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gmine_sql.messages import Option

if TYPE_CHECKING:
    from gmine_sql.cli.flags import Flag

WITHOUT_A_FLAG = {
    "load_transactions": "`gmine load`",
    "load_taxonomy": "`gmine load --taxonomy`",
    "drop_taxonomy": "`gmine drop --taxonomy`",
    "delete_baskets": "`gmine delete`",
    "drop_run": "`gmine drop --run`",
    "mine": "`gmine mine`",
    "profile": "`gmine profile`",
    "affinities": "`gmine affinities`",
    "read_only": "a command that only reads",
}
"""What the command line has in place of a call, or of an option that it sets by itself."""


def spell(option: Option, flags: Iterable["Flag"]) -> str:
    """An option as the first flag that stands for it, or else as Python writes it.

    >>> from gmine_sql.cli.flag_groups import TAXONOMY
    >>> for option in Option("item", "="), Option("header", "=False"), Option("delimiter", '=";"'):
    ...     print(spell(option, TAXONOMY.flags))
    --taxonomy-item
    --taxonomy-no-header
    --taxonomy-delimiter ';'
    """
    candidates = [flag for flag in flags if flag.keyword == option.name]
    if not candidates:
        return WITHOUT_A_FLAG.get(option.name.removesuffix("()"), str(option))
    name, value = candidates[0].name, option.value
    if value is False:
        opposites = (each for each in candidates if each.settings.get("action") == "store_false")
        return next((each.name for each in opposites), f"no {name}")
    if value is None or value is True:
        return name
    if "choices" in candidates[0].settings:
        return f"{name} {value}"
    return " ".join([name, *map(_typed, value if isinstance(value, list | tuple) else [value])])


def spell_help(text: str, flags: Sequence["Flag"]) -> str:
    """A docstring's entry as help. What stands between backticks is an option, or a literal."""
    return re.sub(r"`([^`=]+)(=[^`]*)?`", lambda code: spell(Option(*code.groups("")), flags), text)


def _typed(value: object) -> str:
    """A value as a shell takes it. Text is always quoted, so that it stands out in a sentence."""
    if not isinstance(value, str):
        return "..." if value is ... else str(value)
    quoted = shlex.quote(value)
    return f"'{value}'" if quoted == value else quoted
