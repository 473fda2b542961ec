"""The commands, and the parser that tells them apart."""

import argparse
from collections.abc import Iterable
from typing import NoReturn

from gmine_sql import __version__
from gmine_sql.errors import OptionError

PURPOSES = {
    "mine": "load, mine and print the findings",
    "load": "load baskets, a taxonomy or both",
    "profile": "show the data's shape and supports",
    "affinities": "show what goes with an item or a category, and what takes its place",
    "score": "count given rules, in all baskets or by segment",
    "compare": "show the associations that differ between two segments",
    "count": "count the baskets that contain some items or categories",
    "runs": "list the stored runs",
    "show": "print a stored run's summary",
    "export": "write a run's findings, rules or itemsets",
    "report": "write a run as one HTML page",
    "recommend": "apply a run to new baskets",
    "delete": "remove the baskets that meet a condition",
    "drop": "remove a stored run, or the taxonomy",
    "generate": "write synthetic baskets and their taxonomy",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}. See `{self.prog} --help`.")


def build_parser(
    words: Iterable[str] = PURPOSES,
) -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The parser of `gmine`, and that of each command.

    Only the commands among `words` get their arguments. Those are read from the Python calls,
    which import DuckDB, and `gmine --help` should not wait for that.
    """
    parser = _Parser(
        prog="gmine",
        description="Find what is bought together, at every level of a product taxonomy.",
        epilog="example: gmine mine sales.csv --taxonomy taxonomy.csv --min-support 0.01",
    )
    parser.add_argument("--version", action="version", version=f"gmine {__version__}")
    choice = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands: dict[str, argparse.ArgumentParser] = {
        name: choice.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        for name, purpose in PURPOSES.items()
    }
    for name in commands.keys() & words:
        from gmine_sql.cli.command_arguments import add_arguments

        add_arguments(name, commands[name])
    return parser, commands
