"""Finds the baskets that meet a user's `where` condition."""

import duckdb

from gmine_sql.errors import OptionError
from gmine_sql.store.arrow import ArrowStream
from gmine_sql.store.session import Session

_POLICY = "current_transaction_invalidation_policy"
_ROWS_OR_BASKETS = (
    "To leave out rows, such as returns, filter the source before you load it. To choose whole "
    "baskets by a column that has one value in each, such as the store, load with keep=."
)


def segment_table(session: Session, where: str) -> str:
    """A table of the numbers of the baskets that meet a condition on their kept columns."""
    attributes = session.connection.sql(session.sql("catalog.attributes"))
    kept = attributes.columns[1:]
    try:
        condition = duckdb.SQLExpression(where)  # One expression, and so no second statement.
        source = f"({session.sql('catalog.attributes')})"
        query = session.sql("catalog.segment", attributes=source, condition=condition)
        name = session.scratch_name("attributes")
        try:
            session.rehearse(
                session.sql("catalog.segment", attributes=name, condition=condition),
                {"attributes": ArrowStream(attributes)},
            )
        except (duckdb.CatalogException, duckdb.BinderException):
            _check_names(session, query)  # The side connection lacks temporary and new tables.
        return session.scratch("segment", query)
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        columns = f"The kept columns are {kept}." if kept else "No column was kept."
        cause = str(error).split("\n")[0]
        advice = f" {_ROWS_OR_BASKETS}" if isinstance(error, duckdb.BinderException) else ""
        raise OptionError(
            f"where={where!r} cannot be evaluated. {columns} {cause}{advice}"
        ) from error


def _check_names(session: Session, query: str) -> None:
    """Look up a query's names in the caller's transaction, which a wrong one must not abort."""
    ((policy, locked),) = session.execute(
        f"SELECT current_setting('{_POLICY}'), current_setting('lock_configuration')"
    ).fetchall()
    if locked:
        return
    try:
        session.execute(f"SET {_POLICY} = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE'").fetchall()
        session.connection.sql(query)
    finally:
        session.execute(f"SET {_POLICY} = '{policy}'").fetchall()
