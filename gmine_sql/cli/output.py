"""Results on standard output, as text or JSON, and notes on standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from duckdb import DuckDBPyRelation

from gmine_sql.present.terminal import printable
from gmine_sql.present.wording import together

Record = Mapping[str, Any]


def records(relation: DuckDBPyRelation) -> Iterator[Record]:
    columns = relation.columns
    return (dict(zip(columns, row)) for row in relation.fetchall())


def print_json(value: object) -> None:
    print(json.dumps(_finite(value), default=str))


def print_text(value: object, *, note: bool = False) -> None:
    lines = map(printable, str(value).split("\n"))
    print("\n".join(lines), file=sys.stderr if note else sys.stdout)


def print_table(rows: Iterable[Record], columns: Sequence[str]) -> None:
    lines = [list(columns), *([_cell(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, list):
        value = together(value)
    return "" if value is None else printable(str(value))


def _finite(value: object) -> object:
    """JSON has no infinity, so an infinite measure is null."""
    if isinstance(value, Mapping):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
