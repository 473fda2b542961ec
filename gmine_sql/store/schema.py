"""Creates the schema, and checks the format of one that exists."""

import re
from typing import NamedTuple

from gmine_sql.errors import DatabaseError
from gmine_sql.store.session import Session
from gmine_sql.store.templates import template

FORMAT_VERSION = 1
_PARTS = ("schema.tables", "views.data", "views.results")


class Dataset(NamedTuple):
    version: int
    baskets: int
    held_in: str


def dataset(session: Session) -> Dataset:
    return Dataset(*session.rows("schema.dataset")[0])


def ensure_schema(session: Session) -> None:
    where = {"catalog": session.catalog, "schema": session.schema}
    exists = session.value("schema.has_schema", where)
    names = {name for (name,) in session.rows("schema.objects", where)} if exists else set()
    if {"gmine_dataset", "runs"} <= names:
        version = session.value("schema.format_version")
        if version > FORMAT_VERSION:
            raise DatabaseError(
                f"The schema {session.schema!r} has format version {version}, and this gmine_sql "
                f"reads up to version {FORMAT_VERSION}. Upgrade gmine_sql."
            )
        return
    if session.read_only:
        raise DatabaseError(f"The database has no gmine_sql data in the schema {session.schema!r}.")
    if exists:
        names |= {name for (name,) in session.rows("schema.routines", where)}
    ours = re.findall(r"CREATE \w+ \{g\}\.(\w+)", "".join(map(template, _PARTS)))
    if taken := sorted(names.intersection(ours)):
        raise DatabaseError(
            f"The schema {session.schema!r} already holds {', '.join(taken)}, which gmine_sql did "
            "not create. Choose another with schema=."
        )
    try:
        for part in _PARTS:
            session.rows(part, format=FORMAT_VERSION, lazily="WITH (defer_binding = true)")
    except BaseException:
        session.on_failure(None)  # A whole, empty schema may stay. Half of one may not.
        raise
