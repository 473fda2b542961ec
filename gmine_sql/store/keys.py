"""Numbers the baskets by the values of a user's expressions on their kept columns."""

from collections.abc import Sequence

import duckdb

from gmine_sql.errors import OptionError
from gmine_sql.store.arrow import ArrowStream
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier


def kept_columns(session: Session, names: Sequence[str], option: str) -> list[str]:
    """The named columns, quoted. As in SQL, letter case does not matter."""
    kept = _attributes(session).columns[1:]
    if unknown := [name for name in names if name.lower() not in map(str.lower, kept)]:
        raise OptionError(f"{option}: there is no kept column {unknown[0]!r}. {_listed(kept)}")
    return [identifier(name) for name in names]


def number_baskets(
    session: Session, baskets: str, name: str, expressions: Sequence[str], option: str
) -> int:
    """See `Engine.number_baskets`. `baskets` is the table of those to number."""
    attributes, names = _attributes(session), [f"key_{no}" for no in range(len(expressions))]
    quoted = dict(zip(map(str.lower, attributes.columns), map(identifier, attributes.columns)))
    try:
        parsed = [quoted.get(each.lower()) or duckdb.SQLExpression(each) for each in expressions]
        keys = ", ".join(f"(\n{each}\n) AS {key}" for each, key in zip(parsed, names))

        def query(source: str) -> str:
            all_null = " AND ".join(f"{key} IS NULL" for key in names)
            parts = {"keys": keys, "names": ", ".join(names), "all_null": all_null}
            return session.sql("catalog.keys", attributes=source, **parts)

        session.rehearse(
            query(session.scratch_name("attributes")), {"attributes": ArrowStream(attributes)}
        )
        chosen = session.sql("catalog.attributes_of", baskets=baskets)
        table = session.scratch(name, query(f"({chosen})"))
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        cause = str(error).split("\n")[0]
        raise OptionError(
            f"{option}={', '.join(expressions)!r} cannot be evaluated. "
            f"{_listed(attributes.columns[1:])} {cause}"
        ) from error
    return int(session.value("catalog.key_range", table=table))


def _attributes(session: Session) -> duckdb.DuckDBPyRelation:
    return session.connection.sql(session.sql("catalog.attributes"))


def _listed(kept: list[str]) -> str:
    return f"The kept columns are {kept}." if kept else "No column was kept: load with keep=."
