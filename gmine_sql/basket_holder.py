"""Where baskets are held: in the database itself, or in another system that counts them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from gmine_sql.count.engine import Engine
from gmine_sql.load import transactions
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.store.duckdb_engine import DuckDbEngine
from gmine_sql.store.session import Session


@dataclass(frozen=True)
class LoadRequest:
    """What `load_transactions` was asked to do with a source. That call explains the fields."""

    layout: BasketOptions
    text: FileOptions
    if_exists: str
    load_name: str | None
    match: str | None


class BasketHolder(Protocol):
    """A system that holds baskets. The taxonomy and the runs are in DuckDB in any case."""

    def load(self, session: Session, source: Any, request: LoadRequest) -> LoadSummary:
        """Take in the baskets of one of this system's sources."""

    def local(self, source: Any) -> object:
        """A small source of this system, such as a taxonomy, in a form that DuckDB reads."""

    def engine(self, session: Session, where: str | None) -> AbstractContextManager[Engine]:
        """What counts the baskets that meet `where`, for the length of a `with` block."""


class DuckDbBaskets:
    """The `BasketHolder` that keeps baskets in the database's own tables."""

    def load(self, session: Session, source: Any, request: LoadRequest) -> LoadSummary:
        return transactions.load_transactions(
            session,
            source,
            request.layout,
            request.text,
            request.if_exists,
            request.load_name,
            request.match,
        )

    def local(self, source: Any) -> object:
        return source

    @contextmanager
    def engine(self, session: Session, where: str | None) -> Iterator[Engine]:
        yield DuckDbEngine(session, where)
