"""Renders the counting queries for an engine. This is the only module that uses sqlglot."""

import functools
import re
from typing import NamedTuple

from gmine_sql.count.engine import Engine
from gmine_sql.store.templates import has_template, template

TABLES: tuple[str, ...] = (
    "baskets",
    "nearest_items",
    "lineage",
    "blocks",
    "heads",
    "wanted",
    "required_sold",
)
TABLES += ("members", "uncounted", "group_blocks", "group_sets")
_FIELD = re.compile(r"\{(\w+):?(.*?)\}")
_QUOTED_OR_OPERATOR = re.compile(r"""('(?:\\.|[^'\\])*'|`[^`]*`)| (?=[+|&] )""")


class Query(NamedTuple):
    """A part that stands for another query, filled in with the same parts."""

    name: str


class Each(NamedTuple):
    """A part that repeats the query named after its colon, with `variable` as 0, 1 and so on."""

    variable: str
    times: int


def counting_query(engine: Engine, name: str, margin: str = "", /, **parts: object) -> str:
    """A query of `sql/count/counter.sql`, or the engine's own where it has one, filled in.

    A name such as `groups.counts` is of another file in that folder. The result is still in
    DuckDB's SQL, so that it can be a part of another. Each line after its first starts with
    `margin`, and a repeated query takes a line each time.
    """
    own = f"count/{name}" if "." in name else f"count/{engine.dialect}.{name}"
    text = template(own if has_template(own) else f"count/counter.{name}")

    def filling(field: str, spec: str, margin: str) -> str:
        if field in TABLES and field not in parts:
            return engine.table(field)
        if isinstance(part := parts.get(field, Query(field)), Query):
            return counting_query(engine, part.name, margin, **parts)
        if not isinstance(part, Each):
            return str(part)
        query, _, operator = spec.partition(" ")
        return (f"\n{margin}{operator} " if operator else f",\n{margin}").join(
            counting_query(engine, query, margin, **parts, **{part.variable: i})
            for i in range(part.times)
        )

    def filled(line: str) -> str:
        deeper = margin + _indentation(line)
        return _FIELD.sub(lambda found: filling(found[1], found[2], deeper), line)

    return f"\n{margin}".join(map(filled, text.splitlines()))


@functools.lru_cache(maxsize=256)
def rendered(query: str, dialect: str) -> str:
    """A query in DuckDB's SQL, quoted and spelled for an engine. DuckDB takes it as it is."""
    if dialect == "duckdb":
        return query
    import sqlglot

    strict = sqlglot.ErrorLevel.RAISE
    (text,) = sqlglot.transpile(
        query, "duckdb", dialect, identify=True, pretty=True, unsupported_level=strict
    )
    return "\n".join(map(_broken, text.split("\n")))


def _broken(line: str) -> str:
    """A long line broken before each +, | and &, since sqlglot leaves a sum on one line."""
    if len(line) <= 100:
        return line
    return _QUOTED_OR_OPERATOR.sub(lambda found: found[1] or f"\n  {_indentation(line)}", line)


def _indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]
