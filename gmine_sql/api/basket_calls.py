"""The call that loads baskets."""

from __future__ import annotations

import logging
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal

from gmine_sql.api.connected import Connected
from gmine_sql.basket_holder import LoadRequest
from gmine_sql.count.plan import Plan
from gmine_sql.declarations import checked, gathered
from gmine_sql.kernels.preload import preloading
from gmine_sql.load.columns.basket_options import BasketFormat, BasketOptions
from gmine_sql.load.opening.source_table import column_list
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.option_kinds import (
    ColumnName,
    ColumnNames,
    GivenName,
    Sql,
)

log = logging.getLogger(__name__)


class BasketCalls(Connected):
    @checked
    def load_transactions(
        self,
        source: object,
        *,
        basket: ColumnNames | None = None,
        item: ColumnName | None = None,
        items: ColumnNames | None = None,
        item_separator: str | None = None,
        attributes: ColumnNames | None = None,
        label: ColumnName | None = None,
        filter: Sql | None = None,
        keep: ColumnNames | None = None,
        value: ColumnName | None = None,
        customer: ColumnName | None = None,
        format: BasketFormat | None = None,
        if_exists: Literal["fail", "replace", "append", "upsert"] = "fail",
        load_name: GivenName | None = None,
        match: Literal["loose", "exact"] | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
    ) -> LoadSummary:
        """Load baskets, and say what was read and left out.

        Columns need naming only where the source can be read in more than one way.

        Args:
            source: A file or several, a relation, a frame, a list of baskets, or a mapping from
                keys to baskets. The baskets of a Spark DataFrame stay in Spark.
            basket: The column or columns of the basket's key.
            item: The column with one item a row.
            items: One column with a list of items in each row, or several with an item each.
            item_separator: The text between the items of the one column that `items` names.
            attributes: Columns that become items such as weekend=true, or "*" for all that are
                left. With no `item` or `items` these are the only items, as in a survey.
            label: A column with a readable name for each item.
            filter: An SQL condition on the rows to load, such as "quantity > 0".
            keep: Columns of the basket to store, so that `where` can choose by them.
            value: The column with an amount on each row, such as its sales value. The rows of one
                basket and item add up, and findings then give their excess value.
            customer: The column that says who made the basket. It is kept too, and findings then
                give their number of customers.
            format: The kind of file, where its name does not say, or its layout: "baskets" has one
                basket a line, and "onehot" has a column of flags or quantities for each item.
            if_exists: What to do when data is already loaded. "upsert" replaces the stored baskets
                that have the same keys, and appends the others.
            load_name: A name for an appended source that has no basket keys.
            match: Whether names that differ from the taxonomy's only by letter case or a trailing
                ".0" are the same ("loose") or not ("exact").
            encoding: The encoding of a text file.
            delimiter: The character between the cells of a text file. By default it is detected.
            header: Whether a text file has a header row. Without one, columns go by their places.
            sheet: The sheet of a workbook, by its name or its place from 1.

        Returns:
            The numbers of rows, baskets and items, and the rows left out with their reasons.

        Raises:
            InputError: The source is unreadable, ambiguous or empty, or matches no item of the
                taxonomy.
            OptionError: An option is wrong, or the options contradict each other.
            DatabaseError: Baskets are already loaded, and `if_exists` is "fail".

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> sales = db.sql("FROM (VALUES (1, 'tea'), (1, 'jam'), (2, 'tea')) t(till, sku)")
            >>> print(db.load_transactions(sales, basket="till", item="sku"))
            Read 3 rows: 2 baskets of 2 items
        """
        layout = gathered(
            BasketOptions, locals(), basket=column_list(basket), keep=column_list(keep)
        )
        request = LoadRequest(layout, gathered(FileOptions, locals()), if_exists, load_name, match)
        with ExitStack() as background, self._operation(write=True) as session:
            if not self._may_fill_memory(source):  # Numba's 110 MB would come on top of the limit.
                background.enter_context(preloading(source))
            summary = self._holders.of_source(source).load(session, source, request)
        log.info("%s", summary)
        return summary

    def _may_fill_memory(self, source: object) -> bool:
        """Whether this is a file above an eighth of `memory_limit`, or half the default budget."""
        if isinstance(source, str | os.PathLike):
            budget = Plan().settled(self._session).memory_budget
            with suppress(OSError, ValueError):
                return Path(source).stat().st_size > budget // 2
        return False
