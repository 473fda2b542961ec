"""The calls that count the baskets as they are, and need no run."""

from gmine_sql.api.connected import Connected
from gmine_sql.options import (
    Names,
    name_list,
)
from gmine_sql.present.profile import Profile
from gmine_sql.questions import count_itemset, profile


class CountCalls(Connected):
    def count(self, items: Names, *, where: str | None = None) -> int:
        """The exact number of baskets that support a g-itemset."""
        names = name_list("items", items)
        with self._operation(write=False) as session, self._engine(where) as engine:
            return count_itemset(session, engine, names)

    def profile(self, *, where: str | None = None) -> Profile:
        """The data's shape, and how many g-items are frequent at each of a range of supports."""
        with self._operation(write=False) as session, self._engine(where) as engine:
            return profile(session, engine, self._plan)
