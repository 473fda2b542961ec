"""Renders a counting query, which is written in DuckDB's SQL, in another engine's dialect."""

import functools
import re

_QUOTED_OR_OPERATOR = re.compile(r"""('(?:\\.|[^'\\])*'|`[^`]*`)| (?=[+|&] )""")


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
