"""The call that loads baskets."""

import logging
import os
from contextlib import ExitStack, suppress
from pathlib import Path

from gmine_sql.api.connected import IF_EXISTS, Connected, is_spark_frame
from gmine_sql.count.plan import Plan
from gmine_sql.errors import OptionError
from gmine_sql.kernels.preload import preloading
from gmine_sql.load import transactions
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.source_table import Column, Columns, column_list
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.spelling import check_match
from gmine_sql.load.summaries import LoadSummary
from gmine_sql.options import (
    one_of,
    some_text,
)

log = logging.getLogger(__name__)


class BasketCalls(Connected):
    def load_transactions(
        self,
        source: object,
        *,
        basket: Columns = None,
        item: Column | None = None,
        items: Columns = None,
        item_separator: str | None = None,
        attributes: Columns = None,
        label: Column | None = None,
        filter: str | None = None,
        keep: Columns = None,
        value: Column | None = None,
        customer: Column | None = None,
        format: str | None = None,
        if_exists: str = "fail",
        load_name: str | None = None,
        match: str | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
    ) -> LoadSummary:
        """Load baskets from a file, relation, frame or list, and say what was read and left out.

        `basket` names the key column or columns, and `item` a column with one item a row. `items`
        names one column with a list in each row, which may be written as text or be split at
        `item_separator`, or several columns that each hold an item. `format` is "baskets" for one
        basket a line, "spmf", or "onehot" for a column an item, of flags or quantities.

        Each column in `attributes` gives items such as `weekend=true`; "*" takes all that are left.
        With no `item` or `items`, these are the only items, as in a survey. `label` names a column
        with a readable name for the item. `filter` is an SQL condition on the source's rows, such
        as "quantity > 0". `keep` names basket columns for `mine(where=...)`.

        `if_exists` is "fail", "replace", "append" or "upsert", which replaces the stored baskets
        that have the same keys; a source with no keys is appended under a `load_name`. `match` is
        "loose" or "exact", and settles names that differ from the taxonomy's only by letter case or
        a trailing ".0". `encoding`, `delimiter` and `header` describe a text file, and `sheet`
        picks a workbook's sheet. The baskets of a Spark DataFrame stay in Spark.

        `value` names a column with an amount on each row; the rows of one basket and item add up.
        `customer` names the column that says who made the basket, and keeps it too. Findings then
        give their `excess_value` and their number of `customers`.
        """
        one_of("if_exists", if_exists, (*IF_EXISTS, "upsert"))
        check_match(match)
        name = None if load_name is None else some_text("load_name", load_name)
        layout = BasketOptions(
            column_list(basket),
            item,
            items,
            item_separator,
            column_list(keep),
            format,
            value,
            customer,
            attributes,
            label,
            filter,
        )
        text = FileOptions(encoding, delimiter, header, sheet)
        with ExitStack() as background, self._operation(write=True) as session:
            if not self._may_fill_memory(source):  # Numba's 110 MB would come on top of the limit.
                background.enter_context(preloading(source))
            if is_spark_frame(source):
                if name is not None:
                    raise OptionError("load_name is for appending, which Spark baskets cannot do.")
                summary = self._spark_baskets().load(session, source, layout, if_exists, match)
            else:
                summary = transactions.load_transactions(
                    session, source, layout, text, if_exists, name, match
                )
        log.info("%s", summary)
        return summary

    def _may_fill_memory(self, source: object) -> bool:
        """Whether this is a file above an eighth of `memory_limit`, or half the default budget."""
        if isinstance(source, str | os.PathLike):
            budget = Plan().settled(self._session).memory_budget
            with suppress(OSError, ValueError):
                return Path(source).stat().st_size > budget // 2
        return False
