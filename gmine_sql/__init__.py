"""Maximal frequent generalized itemsets and essential generalized rules, inside DuckDB.

`connect` gives a `Database`, which loads baskets and a taxonomy. Its `mine` gives a `Run`, which
holds the itemsets, the rules and the findings.

Example:
    >>> import gmine_sql
    >>> db = gmine_sql.connect()
    >>> _ = db.load_transactions([["tea", "jam"], ["coffee", "jam"]])
    >>> _ = db.load_taxonomy([("tea", "drink"), ("coffee", "drink")])
    >>> db.mine(min_count=2).itemsets.select("items").fetchall()
    [(['drink', 'jam'],)]
"""

import importlib
from typing import TYPE_CHECKING, Any

from gmine_sql.errors import DatabaseError, GmineError, InputError, LimitError, OptionError

if TYPE_CHECKING:
    from gmine_sql.database import Database, connect
    from gmine_sql.load.summaries import LoadSummary, TaxonomySummary
    from gmine_sql.model.bounds import count_itemsets, count_rules, itemset_bounds, rule_bounds
    from gmine_sql.offers.recommender import Offer, Recommender
    from gmine_sql.progress import Progress
    from gmine_sql.run import Run
    from gmine_sql.synthetic import generate

__version__ = "0.1.0"
__all__ = [
    "Database",
    "DatabaseError",
    "GmineError",
    "InputError",
    "LimitError",
    "LoadSummary",
    "Offer",
    "OptionError",
    "Progress",
    "Recommender",
    "Run",
    "TaxonomySummary",
    "connect",
    "count_itemsets",
    "count_rules",
    "generate",
    "itemset_bounds",
    "rule_bounds",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `gmine --help` waits for neither DuckDB nor NumPy."""
    if name in __all__:
        for module in (
            "progress",
            "model.bounds",
            "load.summaries",
            "database",
            "run",
            "synthetic",
            "offers.recommender",
        ):
            found = getattr(importlib.import_module(f"gmine_sql.{module}"), name, None)
            if found is not None:
                return found
    raise AttributeError(f"module 'gmine_sql' has no attribute {name!r}")


def __dir__() -> list[str]:
    """The public names, so that completion offers them before they are imported."""
    return [*__all__, "__version__"]
