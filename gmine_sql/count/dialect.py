"""Renders the counting queries for an engine. This is the only module that uses sqlglot."""

import functools
import re
from typing import NamedTuple

from gmine_sql.count.engine import Engine
from gmine_sql.store.templates import has_template, template

TABLES: tuple[str, ...] = ("baskets", "lifts", "lineage", "blocks", "heads", "wanted", "gates")
TABLES += ("members", "uncounted", "group_blocks", "group_sets")
_FIELD = re.compile(r"\{(\w+):?(.*?)\}")


class Each(NamedTuple):
    """A part that repeats the query named after its colon, with `variable` as 0, 1 and so on."""

    variable: str
    times: int


def counting_query(engine: Engine, name: str, /, **parts: object) -> str:
    """A query of `sql/count/counter.sql`, or the engine's own where it has one, filled in.

    A name such as `groups.counts` is of another file in that folder. The result is still in
    DuckDB's SQL, so that it can be a part of another.
    """

    def filling(field: str, spec: str) -> str:
        if field in TABLES and field not in parts:
            return engine.table(field)
        if field not in parts:
            return counting_query(engine, field, **parts)
        if not isinstance(part := parts[field], Each):
            return str(part)
        query, _, operator = spec.partition(" ")
        return (f" {operator} " if operator else ", ").join(
            counting_query(engine, query, **parts, **{part.variable: i}) for i in range(part.times)
        )

    own = f"count/{name}" if "." in name else f"count/{engine.dialect}.{name}"
    text = template(own if has_template(own) else f"count/counter.{name}")
    return _FIELD.sub(lambda found: filling(found[1], found[2]), text)


@functools.lru_cache(maxsize=256)
def rendered(query: str, dialect: str) -> str:
    """A query in DuckDB's SQL, quoted and spelled for an engine. DuckDB takes it as it is."""
    if dialect == "duckdb":
        return query
    import sqlglot

    strict = sqlglot.ErrorLevel.RAISE
    return sqlglot.transpile(query, "duckdb", dialect, identify=True, unsupported_level=strict)[0]
