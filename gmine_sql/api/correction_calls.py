"""The call that removes baskets."""

from __future__ import annotations

import logging

from gmine_sql.api.connected import Connected
from gmine_sql.declarations import checked
from gmine_sql.load.storing import stored_baskets
from gmine_sql.load.summaries import counted
from gmine_sql.option_kinds import (
    Sql,
)

log = logging.getLogger(__name__)


class CorrectionCalls(Connected):
    @checked
    def delete_baskets(self, where: Sql) -> int:
        """Remove the baskets that meet a condition, all of them or none.

        Afterwards mining gives what a fresh load of the remaining baskets would. The taxonomy and
        the stored runs stay as they are.

        Args:
            where: An SQL condition on the kept columns and on basket, which is the key as text.
                A basket for which it is NULL stays. "true" removes every basket.

        Returns:
            How many baskets were removed.

        Raises:
            OptionError: `where` is no condition or cannot be evaluated, or the baskets are in
                Spark.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions({"A1": ["tea", "milk"], "A2": ["tea"], "B1": ["tea"]})
            >>> db.delete_baskets("basket LIKE 'A%'")
            2
            >>> db.count("tea")
            1
        """
        with self._operation(write=True) as session:
            deleted = stored_baskets.delete(session, where)
        log.info("Deleted %s", counted(deleted, "basket"))
        return deleted
