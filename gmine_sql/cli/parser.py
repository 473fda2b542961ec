"""The commands, and the arguments of each."""

import argparse
from typing import NoReturn

from gmine_sql import __version__
from gmine_sql.cli import flag_groups as o
from gmine_sql.cli.flags import Group
from gmine_sql.errors import OptionError

LOAD = (o.BASKETS, o.STORING, o.TAXONOMY, o.LOADING)
MINE = (o.THRESHOLDS, o.CONSTRAINTS, o.SEGMENT, o.ADJUSTING, o.COST, o.NAMING)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}. See `{self.prog} --help`.")


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The parser of `gmine`, and that of each command."""
    parser = _Parser(
        prog="gmine",
        description="Find what is bought together, at every level of a product taxonomy.",
        epilog="example: gmine mine sales.csv --taxonomy taxonomy.csv --min-support 0.01",
    )
    parser.add_argument("--version", action="version", version=f"gmine {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(name: str, purpose: str, *groups: Group) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        for group in groups:
            group.add_to(command)
        return command

    mine = add("mine", "load, mine and print the findings", o.DATABASE, *MINE, o.TOP, *LOAD)
    load = add("load", "load baskets, a taxonomy or both", o.DATABASE, *LOAD)
    profile = add("profile", "show the data's shape and supports", o.DATABASE, o.SEGMENT, *LOAD)
    asking = (o.SEGMENT, o.ADJUSTING, o.ANSWERS)
    purpose = "show what goes with an item or a category, and what takes its place"
    affinities = add("affinities", purpose, o.DATABASE, o.AFFINITIES, *asking, *LOAD)
    purpose = "count given rules, in all baskets or by segment"
    score = add("score", purpose, o.DATABASE, o.RULES_TO_SCORE, o.SCORE, o.SEGMENT, *LOAD)
    purpose = "show the associations that differ between two segments"
    compare = add("compare", purpose, o.DATABASE, o.COMPARE, o.ANSWERS, *LOAD)
    for command in (mine, load, profile, affinities, score, compare):
        command.usage = "%(prog)s [SALES ...] [--taxonomy FILE] [--db FILE] [options]"
        command.add_argument("sales", nargs="*", metavar="SALES", help="files of baskets")
        command.add_argument("--taxonomy", metavar="FILE", help="edges, or a column a level")
    mine.add_argument("--output", metavar="FILE", help="also write the patterns, as export does")
    mine.add_argument("--report", metavar="FILE", help="also write the HTML report")

    count = add("count", "count the baskets that support a g-itemset", o.DATABASE, o.SEGMENT)
    count.add_argument("names", nargs="+", metavar="NAME", help="items or categories")
    add("runs", "list the stored runs", o.DATABASE)
    show = add("show", "print a stored run's summary", o.DATABASE, o.TOP)
    export = add("export", "write a run's findings, rules or itemsets", o.DATABASE, o.EXPORT)
    export.add_argument("path", metavar="FILE", help="ends in .csv, .parquet, .json or .jsonl")
    report = add("report", "write a run as one HTML page", o.DATABASE, o.REPORT)
    report.add_argument("path", metavar="FILE", help="the page to write")
    recommend = add("recommend", "apply a run to new baskets", o.DATABASE, o.RECOMMEND, o.BASKETS)
    recommend.add_argument("baskets", nargs="+", metavar="BASKETS", help="files of new baskets")
    recommend.add_argument("--output", metavar="FILE", help="write a file, as export does")
    for command in (show, export, report, recommend, score):
        command.add_argument("--run", help="an id or a name (default: the latest)")

    add("delete", "remove the baskets that meet a condition", o.DATABASE, o.DELETING)
    drop = add("drop", "remove a stored run, or the taxonomy", o.DATABASE)
    target = drop.add_mutually_exclusive_group(required=True)
    target.add_argument("--run", help="an id or a name")
    target.add_argument("--taxonomy", action="store_true", help="make the data flat again")
    generate = add("generate", "write synthetic baskets and their taxonomy", o.GENERATE)
    generate.add_argument("folder", metavar="FOLDER", help="gets two Parquet files")
    return parser, dict(commands.choices)
