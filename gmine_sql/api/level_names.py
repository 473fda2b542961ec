"""The `level=` keyword of the calls that keep to one level of the taxonomy."""

from gmine_sql.store import catalog
from gmine_sql.store.session import Session

SOLD_ITEMS = "item"
"""As a level, this stands for the items that baskets hold, wherever they hang in the taxonomy."""


def ids_on_level(session: Session, level: str | int) -> list[int]:
    """The ids of the items and categories on a level, which is given by its name or its number."""
    if level == SOLD_ITEMS:
        return list(catalog.sold_ids(session).tolist())
    return catalog.on_levels(session, [str(level)], "level")
