"""Renders the counting queries for an engine. This is the only module that uses sqlglot."""

import functools

from gmine_sql.count.engine import Engine
from gmine_sql.store.templates import has_template, template

TABLES = ("baskets", "lifts", "blocks", "heads", "wanted", "gates")


def counting_query(engine: Engine, name: str, **parts: object) -> str:
    """A query of `sql/count/counter.sql`, or the engine's own where it has one, filled in.

    The result is still in DuckDB's SQL, so that it can be a part of another.
    """
    own = f"count/{engine.dialect}.{name}"
    text = template(own if has_template(own) else f"count/counter.{name}")
    return text.format(**{table: engine.table(table) for table in TABLES}, **parts)


@functools.lru_cache(maxsize=256)
def rendered(query: str, dialect: str) -> str:
    """A query in DuckDB's SQL, quoted and spelled for an engine."""
    import sqlglot

    strict = sqlglot.ErrorLevel.RAISE
    return sqlglot.transpile(query, "duckdb", dialect, identify=True, unsupported_level=strict)[0]
