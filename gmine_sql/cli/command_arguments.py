"""The arguments of each command, and their way from the command line into a Python call."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gmine_sql.cli import flag_groups as groups
from gmine_sql.cli.flag_spelling import spell, spell_help
from gmine_sql.cli.flags import Group
from gmine_sql.errors import GmineError
from gmine_sql.messages import Option

GROUPS = {
    "mine": (groups.DATABASE, *groups.MINE, groups.TOP, *groups.LOAD),
    "load": (groups.DATABASE, *groups.LOAD),
    "profile": (groups.DATABASE, groups.SEGMENT, *groups.LOAD),
    "affinities": (
        groups.DATABASE,
        groups.AFFINITIES,
        groups.SEGMENT,
        groups.ADJUSTING,
        groups.ANSWERS,
        *groups.LOAD,
    ),
    "score": (groups.DATABASE, groups.RULES_TO_SCORE, groups.SCORE, groups.SEGMENT, *groups.LOAD),
    "compare": (groups.DATABASE, groups.COMPARE, groups.ANSWERS, *groups.LOAD),
    "count": (groups.DATABASE, groups.SEGMENT),
    "runs": (groups.DATABASE,),
    "show": (groups.DATABASE, groups.TOP),
    "export": (groups.DATABASE, groups.EXPORT),
    "report": (groups.DATABASE, groups.REPORT),
    "recommend": (groups.DATABASE, groups.RECOMMEND, groups.BASKETS),
    "delete": (groups.DATABASE, groups.DELETING),
    "drop": (groups.DATABASE,),
    "generate": (groups.GENERATE,),
}


def add_arguments(command: str, parser: argparse.ArgumentParser) -> None:
    """Give a command's parser its groups of flags, and the arguments that only it has."""
    add = parser.add_argument
    add("--json", action="store_true", help="Print the result as JSON.")
    _add_groups(parser, GROUPS[command])
    if groups.TAXONOMY in GROUPS[command]:
        parser.usage = "%(prog)s [SALES ...] [--taxonomy FILE] [--db FILE] [options]"
        add("sales", nargs="*", metavar="SALES", help="Files of baskets.")
        add("--taxonomy", metavar="FILE", help="Edges, paths, or a column for each level.")
    if command in ("show", "export", "report", "recommend", "score"):
        add("--run", help="An id or a name. (default: the latest)")
    match command:
        case "mine":
            add("--output", metavar="FILE", help="Also write the patterns, as export does.")
            add("--report", metavar="FILE", help="Also write the HTML report.")
        case "count":
            add("names", nargs="+", metavar="NAME", help="Items or categories.")
        case "export":
            add("path", metavar="FILE", help="Ends in .csv, .parquet, .json or .jsonl.")
        case "report":
            add("path", metavar="FILE", help="The page to write.")
        case "recommend":
            add("baskets", nargs="+", metavar="BASKETS", help="Files of new baskets.")
            add("--output", metavar="FILE", help="Write a file, as export does.")
        case "drop":
            target = parser.add_mutually_exclusive_group(required=True)
            target.add_argument("--run", help="An id or a name.")
            target.add_argument("--taxonomy", action="store_true", help="Make the data flat again.")
        case "generate":
            add("folder", metavar="FOLDER", help="Gets two Parquet files.")


@contextmanager
def keywords(arguments: argparse.Namespace, *passed: Group) -> Iterator[dict[str, Any]]:
    """The keywords for a call, from the flags of these groups that the user gave.

    An error that leaves the block has these keywords spelled as flags. That is done here because
    only the call tells which flag is meant: `item` is --item for baskets and --taxonomy-item for a
    taxonomy. Other options stay data, for an outer block to spell.
    """
    given = [flag for group in passed for flag in group.given(arguments)]
    try:
        yield {flag.keyword: getattr(arguments, flag.dest) for flag in given}
    except GmineError as error:
        flags = [flag for group in passed for flag in group.flags]
        known = {flag.keyword for flag in flags}
        error.message.parts = [
            spell(part, flags) if isinstance(part, Option) and part.name in known else part
            for part in error.message.parts
        ]
        raise


def _add_groups(parser: argparse.ArgumentParser, listed: tuple[Group, ...]) -> None:
    for group in listed:
        section = parser.add_argument_group(group.title)
        nearest_first = [flag for each in (group, *listed, groups.SEGMENT) for flag in each.flags]
        for flag in group.flags:
            help = spell_help(flag.help, nearest_first).replace("%", "%%")
            section.add_argument(flag.name, help=help, default=argparse.SUPPRESS, **flag.settings)
