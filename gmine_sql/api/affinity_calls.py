"""The call that asks what goes with what."""

from __future__ import annotations

from functools import partial

from duckdb import DuckDBPyRelation

from gmine_sql.api.connected import Connected
from gmine_sql.api.level_names import SOLD_ITEMS, ids_on_level
from gmine_sql.declarations import checked
from gmine_sql.findings.affinities_of_level import affinities_of_level
from gmine_sql.findings.affinities_of_one import affinities_of_one
from gmine_sql.option_kinds import (
    KeptNames,
    Level,
    Name,
    Sql,
)
from gmine_sql.present.displays.affinity_display import affinity_display
from gmine_sql.present.displays.hook import displayed
from gmine_sql.store import catalog


class AffinityCalls(Connected):
    @checked
    def affinities(
        self,
        name: Name | None = None,
        level: Level | None = None,
        where: Sql | None = None,
        adjust_for: KeptNames | None = None,
    ) -> DuckDBPyRelation:
        """What goes with one g-item and what is bought instead, or the pairs of a level.

        Each count is compared with what chance gives among baskets of like size. It needs no run
        and no threshold, and stores nothing. G-items with a sold item under both are left out.

        Args:
            name: An item or a category, by its name or its label. Without it, the result has the
                pairs on `level` that go together.
            level: A level's name or number, or "item" for the sold items. By default a named
                g-item is tested against all levels, and pairs are of sold items.
            where: An SQL condition on the kept columns, which chooses the baskets.
            adjust_for: Kept columns on which compared baskets must also agree.

        Returns:
            A relation, best first, with `item`, `other` (only for pairs), `label`, `count`,
            `expected_count`, `stratified_lift`, its 95% interval `low` and `high`, `q_value`,
            `direction`, `customers`, `value` and `excess_value`. `direction` is "more" or "less"
            where the effect is both credible and large enough to matter, and otherwise NULL.
            A notebook draws the first rows of each direction.

        Raises:
            OptionError: The name, the level or a column is unknown, the g-item was never sold,
                or no basket meets `where`.
            DatabaseError: No transactions are loaded.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> baskets = [["tea", "jam"], ["tea", "jam"], ["ham"], ["ham"], ["jam"]] * 30
            >>> _ = db.load_transactions(baskets)
            >>> db.affinities("tea").select("item, count, expected_count, direction").fetchall()
            [('jam', 60, 36.0, 'more'), ('ham', 0, 24.0, 'less')]
        """
        columns = list(adjust_for or ())
        with self._operation(write=False) as session, self._engine(where) as engine:
            if name is None:
                ids = ids_on_level(session, level or SOLD_ITEMS)
                item, found = None, affinities_of_level(session, engine, self._plan, ids, columns)
            else:
                ((item, item_id),) = catalog.resolve(session, [str(name)], "name").items()
                level_ids = None if level is None else ids_on_level(session, level)
                found = affinities_of_one(session, engine, self._plan, item_id, level_ids, columns)
        return displayed(found, partial(affinity_display, session, item, where, columns))
