"""Evaluates a user's SQL on the baskets' kept columns: to choose a segment, or to form groups."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import duckdb

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message, Option
from gmine_sql.store.arrow import ArrowStream
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier

_ROWS_OR_BASKETS = Message(
    'To leave out rows, such as returns, load with {filter="quantity > 0"}. To choose whole '
    "baskets by a column that has one value in each, such as the store, load with {keep=}."
)
_KEYS = "A basket's key is the text in the column basket, as in \"basket IN ('17', '18')\"."


def segment_table(session: Session, where: str) -> str:
    """A table of the numbers of the baskets that meet a condition on their kept columns."""
    with _blaming(session, "where", where):
        condition = duckdb.SQLExpression(where)  # One expression, and so no second statement.

        def query(source: str) -> str:
            return session.sql("catalog.segment", attributes=source, condition=condition)

        _rehearse(session, query, _attributes(session))
        return session.scratch("segment", query(f"({session.sql('catalog.attributes')})"))


def to_delete(session: Session, where: str) -> str:
    """The same for a condition that may also name `basket`, and that must be true or false.

    SQL takes any number but 0 as true, so a bare key such as "1042" would choose every basket.
    """
    has_own_basket = "basket" in map(str.lower, _attributes(session).columns)
    baskets = session.sql("catalog.attributes" if has_own_basket else "segment.with_keys")
    with _blaming(session, "where", where, _KEYS):
        condition = duckdb.SQLExpression(where)

        def query(source: str) -> str:
            return session.sql("segment.verdicts", attributes=source, condition=condition)

        _rehearse(session, query, session.connection.sql(baskets))
        verdicts = session.scratch("verdicts", query(f"({baskets})"))
    if (kind := session.value("segment.type_of_verdicts", verdicts=verdicts)) != "BOOLEAN":
        raise OptionError(
            Message(
                "{given} is no condition, but a value of type {kind}. {advice}",
                given=Option.set_to("where", where),
                kind=kind,
                advice=_KEYS,
            )
        )
    return session.sql("segment.met", verdicts=verdicts)


def kept_columns(session: Session, names: Sequence[str], option: str) -> list[str]:
    """The named columns, quoted. As in SQL, letter case does not matter."""
    kept = _attributes(session).columns[1:]
    if unknown := [name for name in names if name.lower() not in map(str.lower, kept)]:
        advice = (
            f"The kept columns are {kept}."
            if kept
            else Message("Name it in {keep=} when you load.")
        )
        raise OptionError(
            Message(
                "{option}: there is no kept column {name!r}. {advice}",
                option=Option(option),
                name=unknown[0],
                advice=advice,
            )
        )
    return [identifier(name) for name in names]


def number_baskets(
    session: Session, baskets: str, name: str, expressions: Sequence[str], option: str
) -> int:
    """See `Engine.number_baskets`. `baskets` is the table of those to number."""
    names = [f"key_{no}" for no in range(len(expressions))]
    quoted = {column.lower(): identifier(column) for column in _attributes(session).columns}
    with _blaming(session, option, ", ".join(expressions)):
        parsed = [quoted.get(each.lower()) or duckdb.SQLExpression(each) for each in expressions]
        parts = {
            "keys": ", ".join(f"(\n{each}\n) AS {key}" for each, key in zip(parsed, names)),
            "names": ", ".join(names),
            "all_null": " AND ".join(f"{key} IS NULL" for key in names),
        }

        def query(source: str) -> str:
            return session.sql("catalog.keys", attributes=source, **parts)

        _rehearse(session, query, _attributes(session))
        chosen = session.sql("catalog.attributes_of", baskets=baskets)
        table = session.scratch(name, query(f"({chosen})"))
    return int(session.value("catalog.key_range", table=table))


def _attributes(session: Session) -> duckdb.DuckDBPyRelation:
    return session.connection.sql(session.sql("catalog.attributes"))


@contextmanager
def _blaming(
    session: Session, option: str, text: str, advice: Message | str = ""
) -> Iterator[None]:
    """Turn DuckDB's complaint about a user's SQL into an error that names the option."""
    kept = _attributes(session).columns[1:]
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError) as error:
        columns = f"The kept columns are {kept}." if kept else "No column was kept."
        cause = str(error).split("\n")[0]
        if not advice and isinstance(error, duckdb.BinderException):
            advice = _ROWS_OR_BASKETS
        opening = Message("{given} cannot be evaluated.", given=Option.set_to(option, text))
        sentences = filter(None, [opening, columns, cause, advice])
        raise OptionError(Message.joined(" ", sentences)) from error


def _rehearse(
    session: Session, query: Callable[[str], str], baskets: duckdb.DuckDBPyRelation
) -> None:
    """Let a query on the kept columns fail where it cannot abort the caller's transaction.

    The side connection lacks the caller's temporary tables, and those that are not committed. Each
    one that it misses gets a stand-in with the same columns and no rows.
    """
    stand_ins: dict[str, str] = {}
    while True:
        named = ", ".join(f"{identifier(name)} AS ({rows})" for name, rows in stand_ins.items())
        tried = query(session.scratch_name("attributes"))
        try:
            session.rehearse(
                f"WITH {named} FROM ({tried})" if named else tried,
                {"attributes": ArrowStream(baskets)},
            )
            return
        except duckdb.CatalogException as error:
            missing = re.search(r"with name (.+?) does not exist", str(error))
            name = missing[1].split(".")[-1].strip('"') if missing else ""
            if not session.value("segment.is_known", {"name": name}):
                raise
            columns = session.rows("segment.columns", {"name": name})
            if name in stand_ins or not columns:  # A macro, or a name with its schema.
                return
            cells = ", ".join(f"NULL::{kind} AS {identifier(column)}" for column, kind in columns)
            stand_ins[name] = f"SELECT {cells} WHERE false"
