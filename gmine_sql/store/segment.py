"""Finds the baskets that meet a user's `where` condition."""

import duckdb

from gmine_sql.errors import OptionError
from gmine_sql.store.arrow import ArrowStream
from gmine_sql.store.session import Session


def segment_table(session: Session, where: str) -> str:
    """A table of the numbers of the baskets that meet a condition on their kept columns."""
    attributes = session.connection.sql(session.sql("catalog.attributes"))
    kept = attributes.columns[1:]
    try:
        condition = duckdb.SQLExpression(where)  # One expression, and so no second statement.
        name = session.scratch_name("attributes")
        session.rehearse(
            session.sql("catalog.segment", attributes=name, condition=condition),
            {"attributes": ArrowStream(attributes)},
        )
        source = f"({session.sql('catalog.attributes')})"
        return session.scratch(
            "segment", session.sql("catalog.segment", attributes=source, condition=condition)
        )
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        columns = (
            f"The kept columns are {kept}." if kept else "No column was kept: load with keep=."
        )
        cause = str(error).split("\n")[0]
        raise OptionError(f"where={where!r} cannot be evaluated. {columns} {cause}") from error
