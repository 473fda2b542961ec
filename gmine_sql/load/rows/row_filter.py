"""`filter=`: leaves out the rows of a source that fail a user's condition.

A text file's columns are all text. The condition sees one as numbers or dates if all its values are
such, unless it uses the column as text. Either way, the rows that pass keep their cells as written.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import duckdb

from gmine_sql.errors import InputError, OptionError
from gmine_sql.load.opening.cell_faults import cell_fault
from gmine_sql.load.opening.source_table import Table, folded
from gmine_sql.load.rows.condition_columns import Use, column_uses
from gmine_sql.load.rows.item_cells import NO_VALUE_SQL
from gmine_sql.load.rows.source_scan import SourceScan
from gmine_sql.messages import Message, Option
from gmine_sql.store.templates import identifier, template


class _Operand(NamedTuple):
    """A column as the condition sees it."""

    sql: str
    type: str
    as_text: str | None = None
    """SQL for its text, if that was converted."""


def apply_filter(scan: SourceScan, condition: str) -> int:
    """Go on with the rows that meet the condition, and return how many do not."""
    session = scan.reader.session
    with _blaming(scan.table, condition):
        parsed = str(duckdb.SQLExpression(condition))  # One expression, and so no second statement.
        uses = _uses(scan.table, condition)
    places = {name: i for name in uses if (i := _place(scan.table, name)) is not None}
    source = scan.whole(list(places.values()))
    with _blaming(scan.table, condition):
        operands = {name: _operand(scan, column, uses[name]) for name, column in places.items()}
        operands = _operands_that_bind(session.connection, operands, parsed)
        before = session.size_of(source)
        query = template("load/filter.passing").format(
            results=", ".join(f'"gmine cell {i}" AS c{i}' for i in scan.columns),
            cells=", ".join(
                [f'c{i} AS "gmine cell {i}"' for i in scan.columns]
                + [f"{each.sql} AS {identifier(name)}" for name, each in operands.items()]
            ),
            source=source,
            condition=parsed,
        )
        if "(" in condition:  # A function such as random() may choose other rows each time.
            scan.continue_with("filtered", query)
        else:
            scan.table = replace(scan.table, query=f"({query})")
        after = scan.size_of(scan.table.query)
    if before and not after:
        scan.table = replace(
            scan.table, title=Message("What {filter=} leaves of {title}", title=scan.table.title)
        )
    return before - after


def _uses(table: Table, condition: str) -> dict[str, Use]:
    """The columns that the condition may name, each with what it takes them for.

    That matters only for text, so a typed table needs no parsing of the condition. It gives each
    name that occurs in the condition's text, and a few too many do no harm.
    """
    if table.untyped:
        return column_uses(condition)
    names = [name.lower() for name in table.names if name]
    text = condition.lower().replace('""', '"')
    return {name: "unknown" for name in names if name in text and names.count(name) == 1}


def _place(table: Table, name: str) -> int | None:
    """The column of a name, or None. That may be a subquery's, so DuckDB is left to judge it."""
    return table.find(name, "filter") if folded(name) in map(folded, table.names) else None


def _operand(scan: SourceScan, column: int, use: Use) -> _Operand:
    """A column as the condition is to see it. Text takes the type that all its values have."""
    table = scan.table
    if not table.untyped:
        return _Operand(f"c{column}", table.types[column])
    text = table.text(column)
    if use == "text":
        return _Operand(text, "VARCHAR")
    query = template("load/filter.type_of_text").format(
        cell=f"c{column}", text=text, source=table.query, no_value=NO_VALUE_SQL
    )
    ((type, no_number, no_date),) = scan.ask(query)
    name, quoted = table.names[column], identifier(table.names[column])
    if use == "number" and no_number is not None and type != "BOOLEAN":
        raise InputError(
            Message(
                "{filter}: the column {name!r} holds {no_number!r}, which is no number. Convert it "
                "in {filter=}, as try_cast({quoted} AS DOUBLE) does or, for a decimal comma, "
                "replace({quoted}, ',', '.')::DOUBLE.",
                name=name,
                no_number=no_number,
                quoted=quoted,
            )
        )
    if use == "date" and no_date is not None:
        raise InputError(
            Message(
                "{filter}: the column {name!r} holds {no_date!r}, which is no date of the form "
                "2024-12-31. Give its form in {filter=}, as strptime({quoted}, '%d/%m/%Y') does.",
                name=name,
                no_date=no_date,
                quoted=quoted,
            )
        )
    if type is None:  # It has no values.
        type = {"number": "DOUBLE", "date": "TIMESTAMP"}.get(use, "VARCHAR")
    if type == "VARCHAR":
        return _Operand(text, type)
    converted = template("load/filter.converted").format(
        text=text, type=type, no_value=NO_VALUE_SQL
    )
    return _Operand(converted, type, text)


def _operands_that_bind(
    connection: duckdb.DuckDBPyConnection, operands: dict[str, _Operand], condition: str
) -> dict[str, _Operand]:
    """Turn as few columns as will do back into text, as `length(sku)` needs."""
    texts = {name: _Operand(o.as_text, "VARCHAR") for name, o in operands.items() if o.as_text}
    if not texts:
        return operands
    with connection.cursor() as side:
        for size in range(len(texts) + 1):
            for names in combinations(texts, size):
                tried = {**operands, **{name: texts[name] for name in names}}
                cells = ", ".join(f"NULL::{o.type} AS {identifier(n)}" for n, o in tried.items())
                try:
                    side.sql(f"FROM (SELECT {cells}) WHERE (\n{condition}\n)")
                    return tried
                except (duckdb.BinderException, duckdb.CatalogException):
                    continue
    return operands


@contextmanager
def _blaming(table: Table, condition: str) -> Iterator[None]:
    """Turn DuckDB's complaint about the condition into an error that names the option."""
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError, InputError) as error:
        if isinstance(error, InputError) and not isinstance(error.__cause__, duckdb.Error):
            raise
        cause = cell_fault(error.__cause__ or error) or str(error.__cause__ or error).split("\n")[0]
        raise OptionError(
            Message(
                "{with_filter} cannot be evaluated. It is one SQL condition on the columns of "
                "{title}, {columns}, with double quotes around a name that has spaces. {cause}",
                with_filter=Option.set_to("filter", condition),
                title=table.title,
                columns=list(table.names),
                cause=cause,
            )
        ) from error
