"""Every option of the command line."""

from typing import Any

from gmine_sql.cli.flags import Flag, Group
from gmine_sql.options import COUNTING, ITEMSETS, RULES, SERVES

_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
_COLUMNS: dict[str, Any] = {"metavar": "COLUMN", "nargs": "+", "action": "extend"}
_NAMES: dict[str, Any] = {"metavar": "NAME", "nargs": "+", "action": "extend"}
_WHOLE: dict[str, Any] = {"metavar": "N", "type": int}
_NUMBER: dict[str, Any] = {"metavar": "X", "type": float}
_SHARE: dict[str, Any] = {"metavar": "SHARE", "type": float}


def _text_file(prefix: str) -> list[Flag]:
    return [
        Flag(f"--{prefix}encoding", "of a text file (default: utf-8)", "encoding", metavar="NAME"),
        Flag(f"--{prefix}delimiter", "between cells (default: found)", "delimiter", metavar="CHAR"),
        Flag(f"--{prefix}header", "the file has a header row", "header", action="store_true"),
        Flag(f"--{prefix}no-header", "it has none", "header", action="store_false"),
        Flag(f"--{prefix}sheet", "of a workbook, by its name or place", "sheet", metavar="SHEET"),
    ]


DATABASE = Group(
    "database",
    Flag("--db", "a DuckDB file", "database", metavar="FILE"),
    Flag("--schema", "holds one data set and its runs (default: gmine)", metavar="NAME"),
)
BASKETS = Group(
    "reading baskets",
    Flag("--basket", "the basket's key", **_COLUMNS),
    Flag("--item", "the column with one item a row", **_COLUMN),
    Flag("--items", "a column with a list of items, or several with an item each", **_COLUMNS),
    Flag("--attributes", "columns that become items such as sex=f, or * for all", **_COLUMNS),
    Flag("--filter", "an SQL condition on the rows to load", metavar="SQL"),
    Flag("--item-separator", "splits the text of --items", metavar="TEXT"),
    Flag("--format", "csv, parquet, json, excel, baskets (one a line), spmf or onehot"),
    *_text_file(""),
)
STORING = Group(
    "storing baskets",
    Flag("--keep", "basket columns to store for --where", **_COLUMNS),
    Flag("--value", "the amount on each row, such as its sales value", **_COLUMN),
    Flag("--customer", "who made the basket", **_COLUMN),
    Flag("--item-label", "a readable name for each item", "label", **_COLUMN),
    Flag("--load-name", "names an appended source that has no basket keys", metavar="NAME"),
)
LOADING = Group(
    "loading either file",
    Flag(
        "--if-exists",
        "when data is already loaded",
        choices=("fail", "replace", "append", "upsert"),
    ),
    Flag("--match", "names that differ by case or a trailing .0", choices=("loose", "exact")),
)
TAXONOMY = Group(
    "reading the taxonomy",
    Flag("--child", "for edges: the child", **_COLUMN),
    Flag("--parent", "for edges: the parent", **_COLUMN),
    Flag("--taxonomy-item", "for a column a level: the item", "item", **_COLUMN),
    Flag("--levels", "for a column a level: the categories, most specific first", **_COLUMNS),
    Flag("--path", "for paths such as Pets > Birds: their column", **_COLUMN),
    Flag("--path-separator", "between the steps of a path (default: >)", metavar="TEXT"),
    Flag("--label", "a readable name for each child or item", **_COLUMN),
    Flag("--taxonomy-format", "csv, parquet, json or excel", "format", metavar="FORMAT"),
    *_text_file("taxonomy-"),
    Flag("--max-depth", "the most levels to accept", **_WHOLE),
    Flag("--max-closure", "the most (category, ancestor) paths to accept", **_WHOLE),
)
THRESHOLDS = Group(
    "what to find (give one of the first three)",
    Flag("--min-support", "the least share of baskets, such as 0.01", **_SHARE),
    Flag("--min-count", "the least number of baskets", **_WHOLE),
    Flag("--top-k", "the highest threshold that leaves N frequent g-itemsets", **_WHOLE),
    Flag("--min-confidence", "find rules too, with at least this confidence", **_SHARE),
    Flag("--itemsets", "default: maximal", choices=ITEMSETS),
    Flag("--rules", "default: essential", choices=RULES),
)
CONSTRAINTS = Group(
    "constraints",
    Flag("--max-length", "the most g-items in a pattern", **_WHOLE),
    Flag("--max-consequent", "the most g-items in a consequent", **_WHOLE),
    Flag("--exclude", "bar these g-items and all under them", **_NAMES),
    Flag("--containing", "patterns must contain all of these", **_NAMES),
    Flag("--antecedent", "antecedents must contain all of these", **_NAMES),
    Flag("--consequent", "consequents must lie at or under these", **_NAMES),
    Flag("--only-levels", "keep to these levels, by column name or number", "levels", **_NAMES),
)
SEGMENT = Group(
    "segment", Flag("--where", "an SQL condition on the columns of --keep", metavar="SQL")
)
DELETING = Group(
    "baskets to delete",
    Flag(
        "--where", "an SQL condition on basket and the kept columns", metavar="SQL", required=True
    ),
)
ADJUSTING = Group(
    "telling an association from noise",
    Flag("--adjust-for", "kept columns on which compared baskets must agree", **_COLUMNS),
)
COST = Group(
    "cost (the answer stays the same)",
    Flag("--algorithm", "default: the best for what is asked", choices=tuple(SERVES)),
    Flag("--counting", "where to count (default: auto)", choices=COUNTING),
    Flag("--batch-size", "the most nodes in a batch or, if published, frequencies", **_WHOLE),
    Flag(
        "--sigma",
        "from depth-first, -1, to breadth-first, 1 (default: -1, or 1 if published)",
        **_NUMBER,
    ),
    Flag("--memory-budget", "to hold outside the database, such as 2GB", metavar="SIZE"),
    Flag("--threads", "cores for the memory counter", **_WHOLE),
    Flag("--max-patterns", "stop when a run would store more", **_WHOLE),
)
NAMING = Group(
    "storing the run",
    Flag("--trace", "keep each node of --algorithm published in --db", action="store_true"),
    Flag("--run-name", "a name to find the run by", metavar="NAME"),
    Flag(
        "--if-run-exists",
        "when the name is taken (default: replace with --if-exists replace, else fail)",
        "if_exists",
        choices=("fail", "replace"),
    ),
)
TOP = Group("findings", Flag("--top", "how many to show (default: 10)", "n", **_WHOLE))
_LEVEL: dict[str, Any] = {"metavar": "LEVEL"}
AFFINITIES = Group(
    "what to ask",
    Flag("--name", "an item or a category (default: all the pairs of a level)", metavar="NAME"),
    Flag("--level", "a level's column name or number, or item for the sold items", **_LEVEL),
)
SCORE = Group("segments", Flag("--by", "a kept column, or SQL on kept columns", metavar="SQL"))
RULES_TO_SCORE = Group(
    "the rules (default: the findings of --run)",
    Flag("--antecedent", "with --consequent, one rule", **_NAMES),
    Flag("--consequent", "its other side", **_NAMES),
    Flag("--rules", "a file with the columns antecedent and consequent", metavar="FILE"),
)
COMPARE = Group(
    "what to compare",
    Flag("--a", "one segment, as for --where", metavar="SQL", required=True),
    Flag("--b", "the other segment", metavar="SQL", required=True),
    Flag("--level", "a level's column name or number, or item for the sold items", **_LEVEL),
)
ANSWERS = Group(
    "answers", Flag("--top", "how many to show (default: 10, or all as JSON)", "n", **_WHOLE)
)
EXPORT = Group(
    "export",
    Flag(
        "--what", "default: rules, if the run has them", choices=("findings", "rules", "itemsets")
    ),
    Flag("--format", "csv, parquet, json or jsonl (default: by the file's ending)"),
)
REPORT = Group("report", Flag("--max-rules", "the most to list (default: 300000)", **_WHOLE))
RECOMMEND = Group(
    "recommendations",
    Flag("--top", "how many for each basket (default: 5)", "n", **_WHOLE),
    Flag("--by", "votes, or the measure that ranks rules (default: confidence)", metavar="MEASURE"),
    Flag("--level", "a level's column name or number, or item for the sold items", **_LEVEL),
    Flag("--fill", "top each basket up with best sellers", action="store_true"),
)
GENERATE = Group(
    "synthetic data",
    Flag("--baskets", "how many (default: 10000)", **_WHOLE),
    Flag("--items", "products, which are the leaves (default: 1000)", **_WHOLE),
    Flag("--levels", "of the taxonomy (default: 5)", **_WHOLE),
    Flag("--roots", "of the taxonomy", **_WHOLE),
    Flag("--fanout", "children of a category on average, in place of --levels", **_NUMBER),
    Flag("--depth-ratio", "how much patterns favour lower levels (default: 1)", **_NUMBER),
    Flag("--basket-size", "on average (default: 5)", **_NUMBER),
    Flag("--patterns", "how many to plant (default: 300)", **_WHOLE),
    Flag("--pattern-length", "on average (default: 4)", **_NUMBER),
    Flag("--seed", "default: 0", **_WHOLE),
)
