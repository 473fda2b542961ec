"""The tables and views that this version stores, as `schema.sql` and `views.sql` define them."""

import functools
import json
import re
import zlib

import duckdb

from gmine_sql.store.run_details import DETAIL_TYPES
from gmine_sql.store.templates import literal, template

FORMAT_VERSION = 2

_VIEW_OPTIONS = "" if duckdb.__version__.startswith("1.") else "WITH (defer_binding = true)"
"""A hint from DuckDB 2.0 on. Binding each view as it is made would triple the schema's cost."""


@functools.cache
def tables() -> dict[str, dict[str, str]]:
    """Each table's columns, with their types.

    >>> tables()["item_names"]
    {'item_id': 'INTEGER', 'item': 'VARCHAR'}
    """
    found = re.findall(r"CREATE TABLE \{g\}\.(\w+) \(([^;]+)\);", template("schema.tables"))
    return {name: dict(re.findall(r"(\w+) ([^,\n]+)", columns)) for name, columns in found}


def create_table(schema: str, table: str) -> str:
    """The statement that creates one table in a schema, whose name comes quoted."""
    columns = ", ".join(f"{name} {kind}" for name, kind in tables()[table].items())
    return f"CREATE TABLE {schema}.{table} ({columns});"


def create_views(schema: str, view_options: str = _VIEW_OPTIONS) -> str:
    """The statements that create or renew every view in a schema, whose name comes quoted."""
    measures = template("views.measures")
    return f"{template('views.data')}\n{template('views.results')}".format(
        g=schema,
        view_options=view_options,
        detail_types=literal(json.dumps(DETAIL_TYPES)),
        measured_rules=measures.format(rules="rule_rows", more=""),
        measured_findings=measures.format(
            rules=template("views.findings_as_rules"), more=template("views.measures_of_findings")
        ),
    )


@functools.cache
def objects() -> tuple[str, ...]:
    """The name of everything that a schema holds."""
    views = re.findall(r"CREATE OR REPLACE \w+ g\.(\w+)", create_views("g"))
    return ("run_ids", *tables(), *views)


@functools.cache
def digest() -> str:
    """Changes whenever the definition of a table or a view does."""
    text = template("schema.tables") + create_views("g", view_options="")
    return f"{zlib.crc32(text.encode()):08x}"


def marks() -> dict[str, object]:
    """What `gmine_dataset` records of this definition, as parts of a query."""
    return {
        "format": FORMAT_VERSION,
        "digest": literal(digest()),
        "objects": literal(" ".join(objects())),
    }
