"""Which arguments of the Python calls are flags, and under which titles help lists them.

A flag's check, choices, default and help are those that its call declares.
"""

from gmine_sql.cli.flags import Flag, Group, flags_of
from gmine_sql.database import Database, connect
from gmine_sql.run import Run
from gmine_sql.synthetic import generate

_TEXT_FILE = "encoding delimiter header sheet"

DATABASE = Group("database", *flags_of(connect, database="--db"), *flags_of(connect, "schema"))

BASKETS = Group(
    "reading baskets",
    *flags_of(Database.load_transactions, "basket item items item_separator attributes filter"),
    *flags_of(Database.load_transactions, f"format {_TEXT_FILE}"),
)
STORING = Group(
    "storing baskets",
    *flags_of(Database.load_transactions, "keep value customer load_name", label="--item-label"),
)
LOADING = Group("loading either file", *flags_of(Database.load_transactions, "if_exists match"))
TAXONOMY = Group(
    "reading the taxonomy",
    *flags_of(Database.load_taxonomy, "child parent levels path path_separator label"),
    *flags_of(Database.load_taxonomy, f"item format {_TEXT_FILE}", prefix="taxonomy-"),
    *flags_of(Database.load_taxonomy, "max_depth max_closure"),
)
LOAD = (BASKETS, STORING, TAXONOMY, LOADING)

THRESHOLDS = Group(
    "what to find (give one of the first three)",
    *flags_of(Database.mine, "min_support min_count top_k min_confidence itemsets rules"),
)
CONSTRAINTS = Group(
    "constraints",
    *flags_of(Database.mine, "max_length max_consequent exclude containing antecedent consequent"),
    *flags_of(Database.mine, levels="--only-levels"),
)
SEGMENT = Group("segment", *flags_of(Database.mine, "where"))
ADJUSTING = Group("telling an association from noise", *flags_of(Database.mine, "adjust_for"))
COST = Group(
    "cost (the answer stays the same)",
    *flags_of(Database.mine, "algorithm counting batch_size sigma memory_budget threads"),
    *flags_of(Database.mine, "max_patterns"),
)
NAMING = Group(
    "storing the run (--if-exists replace also replaces a run)",
    *flags_of(Database.mine, "trace run_name", if_exists="--if-run-exists"),
)
MINE = (THRESHOLDS, CONSTRAINTS, SEGMENT, ADJUSTING, COST, NAMING)

DELETING = Group("baskets to delete", *flags_of(Database.delete_baskets, "where"))
AFFINITIES = Group("what to ask", *flags_of(Database.affinities, "name level"))
SCORE = Group("segments", *flags_of(Database.score, "by"))
COMPARE = Group("what to compare", *flags_of(Database.compare, "a b level"))
TOP = Group("findings", *flags_of(Run.summary, n="--top"))
EXPORT = Group("export", *flags_of(Run.export, "what format"))
REPORT = Group("report", *flags_of(Run.report, "max_rules"))
RECOMMEND = Group("recommendations", *flags_of(Run.recommend, "by level fill", n="--top"))
GENERATE = Group(
    "synthetic data",
    *flags_of(generate, "baskets items levels roots fanout depth_ratio basket_size"),
    *flags_of(generate, "patterns pattern_length seed"),
)

# Only the command line has the flags below, so they are declared here.
_NAMES = {"metavar": "NAME", "nargs": "+", "action": "extend"}
RULES_TO_SCORE = Group(
    "the rules (default: the findings of --run)",
    Flag("--antecedent", "antecedent", "With `consequent`, one rule.", _NAMES),
    Flag("--consequent", "consequent", "Its other side.", _NAMES),
    Flag(
        "--rules",
        "rules",
        "A file with the columns antecedent and consequent.",
        {"metavar": "FILE"},
    ),
)
ANSWERS = Group(
    "answers",
    Flag(
        "--top",
        "n",
        "How many to show. (default: 10, or all as JSON)",
        {"metavar": "N", "type": int},
    ),
)
