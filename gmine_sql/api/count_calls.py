"""The calls that count the baskets as they are, and need no run."""

from __future__ import annotations

from typing import cast

from gmine_sql.api.connected import Connected
from gmine_sql.declarations import checked
from gmine_sql.option_kinds import (
    Names,
    Sql,
)
from gmine_sql.present.profile import Profile
from gmine_sql.questions import count_itemset, profile


class CountCalls(Connected):
    @checked
    def count(self, items: Names, *, where: Sql | None = None) -> int:
        """Count the baskets that contain all of some items and categories.

        Args:
            items: One name or several. A basket contains its items and all of their ancestors.
            where: An SQL condition on the kept columns, which chooses the baskets.

        Returns:
            The exact number of baskets.

        Raises:
            OptionError: A name is unknown, or `where` cannot be evaluated or meets no basket.
            DatabaseError: No transactions are loaded.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> db.count("tea"), db.count(["tea", "jam"])
            (3, 2)
        """
        with self._operation(write=False) as session, self._engine(where) as engine:
            return count_itemset(session, engine, cast(list[str], items))

    @checked
    def profile(self, *, where: Sql | None = None) -> Profile:
        """Take a first look at the data, to choose a threshold by.

        Args:
            where: An SQL condition on the kept columns, which chooses the baskets.

        Returns:
            An object that prints as a table. It has `baskets`, `items_per_basket`, `items`,
            `categories`, `levels` and `frequent_items`, which lists for a range of supports the
            support, its count, and how many items and categories reach it.

        Raises:
            OptionError: `where` cannot be evaluated, or meets no basket.
            DatabaseError: No transactions are loaded.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> db.profile().frequent_items[0]
            (0.5, 2, 2)
        """
        with self._operation(write=False) as session, self._engine(where) as engine:
            return profile(session, engine, self._plan)
