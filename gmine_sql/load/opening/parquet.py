"""Parquet files as one table, with a column for each Hive partition such as `store=7/`."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gmine_sql.errors import InputError
from gmine_sql.load.opening.paths import path_literal
from gmine_sql.load.opening.source_table import Column, Table, as_text, folded, is_number
from gmine_sql.store.templates import identifier, literal, template

Ask = Callable[[str], list[Any]]
"""Runs a query on the files, and returns its rows."""
Partitions = dict[str, dict[Path, str]]
"""For each partition column, the value that each file has in it."""

EXACT_UP_TO = {"FLOAT": 2**24, "DOUBLE": 2**53}
"""Beyond these, a floating-point type cannot tell neighbouring whole numbers apart."""
_LOGGED_TABLES = {
    "_delta_log": ("Delta Lake", "db.sql(\"FROM delta_scan('folder')\")"),
    "metadata/*.metadata.json": ("Iceberg", "db.sql(\"FROM iceberg_scan('folder')\")"),
    ".hoodie": ("Hudi", "spark.read.format('hudi').load('folder')"),
}
_NO_VALUE = ("__HIVE_DEFAULT_PARTITION__", "NULL")


def parquet_table(
    paths: list[Path], wanted: Sequence[Column], ask: Ask, describe: Callable[[str], Table]
) -> Table:
    """The rows of all the files. `wanted` holds the columns that the user has named.

    Raises:
        InputError: The files belong to a table whose log says which of them are current.
    """
    paths = [path.absolute() for path in paths]
    _refuse_logged_tables(paths)
    groups = [(files, describe(_scan(files, "*"))) for files in _by_schema(paths, ask)]
    stored = {folded(name) for _, table in groups for name in table.names}
    partitions = {
        name: values for name, values in _partitions(paths, wanted) if folded(name) not in stored
    }
    if len(groups) == 1 and not partitions:
        return groups[0][1]
    rounded, scans = _would_be_rounded([table for _, table in groups], ask), []
    for files, table in groups:
        cells = [
            f"{_exact(identifier(name), type, name)} AS {identifier(name)}"
            if name.lower() in rounded
            else identifier(name)
            for name, type in zip(table.names, table.types)
        ]
        cells += [_partition_cell(name, values, files) for name, values in partitions.items()]
        scans.append(_scan(files, ", ".join(cells)))
    table = describe(" UNION ALL BY NAME ".join(scans))
    return replace(table, partitions=[table.names.index(name) for name in partitions])


def _refuse_logged_tables(paths: list[Path]) -> None:
    for folder in {folder for path in paths for folder in path.parents}:
        for marker, (kind, reader) in _LOGGED_TABLES.items():
            if any(folder.glob(marker)):
                raise InputError(
                    f"{folder} is a table of {kind}, whose files also hold deleted and overwritten "
                    f"rows. Read it with its own reader, such as {reader}, and load the result."
                )


def _scan(files: list[Path], cells: str) -> str:
    paths = ", ".join(map(path_literal, files))
    return template("load/opening.parquet").format(cells=cells, paths=paths)


def _by_schema(paths: list[Path], ask: Ask) -> list[list[Path]]:
    """The files in groups that have the same columns of the same types."""
    if len(paths) == 1:
        return [paths]
    query = template("load/opening.parquet_schemas").format(
        paths=", ".join(map(path_literal, paths))
    )
    schemas = {Path(name): schema for name, schema in ask(query)}
    groups: dict[object, list[Path]] = {}
    for path in paths:
        groups.setdefault(schemas.get(path, path), []).append(path)
    return list(groups.values())


def _would_be_rounded(tables: list[Table], ask: Ask) -> set[str]:
    """The columns with whole numbers too long for the floating-point type of another file."""
    columns = [
        (table, i, name.lower(), type.removesuffix("[]"))
        for table in tables
        for i, (name, type) in enumerate(zip(table.names, table.types))
    ]
    limits: dict[str, int] = {}
    for _, _, name, type in columns:
        if limit := EXACT_UP_TO.get(type):
            limits[name] = min(limit, limits.get(name, limit))
    rounded = set()
    for table, i, name, type in columns:
        if name in limits and is_number(type) and type not in EXACT_UP_TO:
            query = template("load/opening.exceeds").format(
                value=f"unnest(c{i})" if table.is_list(i) else f"c{i}",
                source=table.query,
                limit=limits[name],
            )
            if ask(query):
                rounded.add(name)
    return rounded


def _exact(value: str, type: str, name: str) -> str:
    """SQL for a number, or a list of numbers, as text."""
    if type.endswith("[]"):
        return f"list_transform({value}, lambda number: {as_text('number', type[:-2], name)})"
    return as_text(value, type, name)


def _partitions(paths: list[Path], wanted: Sequence[Column]) -> list[tuple[str, dict[Path, str]]]:
    """The partitions that tell the files apart or are named. Others may be any parent folder."""
    found: Partitions = {}
    for path in paths:
        for folder in path.parent.parts:
            name, equals, value = folder.partition("=")
            if name and equals:
                values = found.setdefault(unquote(name), {})
                if value not in _NO_VALUE:
                    values[path] = unquote(value)
    return [
        (name, values)
        for name, values in found.items()
        if len(set(map(values.get, paths))) > 1 or folded(name) in map(folded, wanted)
    ]


def _partition_cell(name: str, values: dict[Path, str], files: list[Path]) -> str:
    """SQL for a partition column. A code with a leading zero stays text."""
    type = "VARCHAR"
    for candidate, pattern in ("BIGINT", r"0|-?[1-9]\d{0,17}"), ("DATE", r"\d{4}-\d\d-\d\d"):
        if all(re.fullmatch(pattern, value, re.ASCII) for value in values.values()):
            type = candidate
    by_file = ", ".join(literal(values[file]) if file in values else "NULL" for file in files)
    return template("load/opening.partition").format(
        values=by_file, type=type, name=identifier(name)
    )
