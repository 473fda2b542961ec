"""Gives single relations a display of their own in IPython, and so in Jupyter.

A relation of DuckDB 1.5 can take neither another class nor an attribute. So IPython is given a
formatter for the class, which answers only for the relations that are listed here.
"""

import sys
from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary, WeakSet

from duckdb import DuckDBPyRelation

Display = Callable[[DuckDBPyRelation], str]

_displays: WeakKeyDictionary[DuckDBPyRelation, Display] = WeakKeyDictionary()
_formatters: WeakSet[object] = WeakSet()
"""IPython's HTML formatters that have been told of these displays."""


def displayed(relation: DuckDBPyRelation, display: Display) -> DuckDBPyRelation:
    """The same relation. If a notebook shows it, `display` is called with it to write the HTML."""
    ipython = sys.modules.get("IPython")
    if shell := ipython and ipython.get_ipython():
        formatter = shell.display_formatter.formatters["text/html"]
        if formatter not in _formatters:
            _formatters.add(formatter)
            earlier = formatter.for_type(DuckDBPyRelation)
            formatter.for_type(DuckDBPyRelation, partial(_html, earlier))
        _displays[relation] = display
    return relation


def _html(earlier: Display | None, relation: DuckDBPyRelation) -> str | None:
    """Any other relation keeps the user's own formatter or, given None, DuckDB's display."""
    display = _displays.get(relation, earlier)
    return display(relation) if display else None
