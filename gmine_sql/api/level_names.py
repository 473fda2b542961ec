"""The `level=` keyword of the calls that keep to one level of the taxonomy."""

from gmine_sql.errors import OptionError
from gmine_sql.options import Names, name_list
from gmine_sql.store import catalog
from gmine_sql.store.session import Session

SOLD_ITEMS = "item"
"""As a level, this stands for the items that baskets hold, wherever they hang in the taxonomy."""


def at_most_one(option: str, value: Names | None) -> str | None:
    """The one name that an option was given, or None if it was left out."""
    names = name_list(option, value)
    if value is not None and len(names) != 1:
        raise OptionError(f"{option} takes one name; got {value!r}.")
    return names[0] if names else None


def ids_on_level(session: Session, level: str) -> list[int]:
    """The ids of the items and categories on a level, which is given by its name or its number."""
    if level == SOLD_ITEMS:
        return list(catalog.sold_ids(session).tolist())
    return catalog.on_levels(session, [level], "level")
