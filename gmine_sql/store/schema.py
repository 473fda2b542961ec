"""Makes sure that a session's schema exists, and has this version's tables and views."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from gmine_sql.errors import DatabaseError
from gmine_sql.messages import Message
from gmine_sql.store import definition, migration
from gmine_sql.store.session import Session
from gmine_sql.store.templates import identifier, literal


class Dataset(NamedTuple):
    """The state of the loaded data. `version` rises whenever the baskets or the taxonomy change."""

    version: int
    baskets: int
    held_in: str
    value_column: str | None
    customer_column: str | None


def dataset(session: Session) -> Dataset:
    """The state of the data in the session's schema."""
    return Dataset(*session.rows("schema.dataset")[0])


def ensure_schema(session: Session) -> None:
    """Create the schema, or bring it up to date, within the operation that is under way.

    A schema that is out of date and may not be written stays as it is, and the session's queries
    go to an overlay of it.

    Raises:
        DatabaseError: The schema has a newer format, is missing from a read-only database, or
            holds something of the user's under a name that is needed.
    """
    session.qualified = _stored_schema(session)
    exists = session.value("schema.has_schema", **_where(session))
    if exists and session.value("schema.has_dataset", **_where(session)):
        _update(session, session.records(session.sql("schema.state"), None)[0])
        return
    if session.read_only:
        raise DatabaseError(f"The database has no gmine_sql data in the schema {session.schema!r}.")
    if exists:
        _refuse_taken_names(session, (), Message("Choose another with {schema=}."))
    with _whole(session):
        session.rows("schema.create", tables=session.sql("schema.tables"), **definition.marks())
        session.execute(definition.create_views(session.qualified)).fetchall()


def search_overlay_first(session: Session) -> None:
    """Let users' own SQL, such as `FROM gmine.findings`, reach the overlay if there is one.

    This changes the connection's search path, so it is not for a connection of the caller's.
    """
    if session.qualified != _stored_schema(session):
        main = f"{identifier(session.catalog)}.main"
        path = ",".join([main, session.qualified, _stored_schema(session)])
        session.rows("migration.set_search_path", path=literal(path))


def _stored_schema(session: Session) -> str:
    return f"{identifier(session.catalog)}.{identifier(session.schema)}"


def _update(session: Session, state: Mapping[str, Any]) -> None:
    version, digest = state["format_version"], state.get("digest")
    if version > definition.FORMAT_VERSION:
        raise DatabaseError(
            f"The schema {session.schema!r} has format version {version}, and this gmine_sql "
            f"reads up to version {definition.FORMAT_VERSION}. Upgrade gmine_sql."
        )
    if digest == definition.digest():
        return
    if session.read_only or session.value("migration.is_read_only", {"catalog": session.catalog}):
        session.read_only = True
        session.qualified = migration.overlay(session, version, digest)
        return
    _refuse_taken_names(
        session,
        state.get("objects", migration.FORMAT_1_OBJECTS),
        Message("This version needs the name: rename yours, or connect with {read_only=True}."),
    )
    with _whole(session):
        migration.migrate(session, version)


def _refuse_taken_names(session: Session, ours: Collection[str], advice: Message) -> None:
    present = {name for (name,) in session.rows("schema.objects", **_where(session))}
    if taken := sorted(present.intersection(definition.objects()).difference(ours)):
        raise DatabaseError(
            Message(
                "The schema {name!r} already holds {taken}, which gmine_sql did not create. "
                "{advice}",
                name=session.schema,
                taken=", ".join(taken),
                advice=advice,
            )
        )


@contextmanager
def _whole(session: Session) -> Iterator[None]:
    """A finished schema may stay if the operation fails later. A half-made one may not."""
    try:
        yield
    except BaseException:
        session.on_failure(None)
        raise


def _where(session: Session) -> dict[str, str]:
    """As literals, which DuckDB runs faster than parameters."""
    return {"catalog": literal(session.catalog), "schema": literal(session.schema)}
