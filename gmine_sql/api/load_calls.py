"""The calls that load baskets and taxonomies."""

import logging
import os
from contextlib import ExitStack, suppress
from pathlib import Path

from gmine_sql.api.connected import IF_EXISTS, Connected
from gmine_sql.count.plan import Plan
from gmine_sql.errors import OptionError
from gmine_sql.kernels.preload import preloading
from gmine_sql.load import taxonomy, transactions
from gmine_sql.load.basket_rows import Layout
from gmine_sql.load.edges import Shape
from gmine_sql.load.spelling import check_match
from gmine_sql.load.summary import LoadSummary, TaxonomySummary
from gmine_sql.load.table import Column, Columns, column_list
from gmine_sql.load.text_files import TextOptions
from gmine_sql.options import (
    one_of,
    positive,
    some_text,
)

log = logging.getLogger(__name__)


class LoadCalls(Connected):
    def load_transactions(
        self,
        source: object,
        *,
        basket: Columns = None,
        item: Column | None = None,
        items: Column | None = None,
        item_separator: str | None = None,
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
    ) -> LoadSummary:
        """Load baskets from a file, relation, frame or list, and say what was read and left out.

        `basket` names the key column or columns, and `item` a column with one item a row or `items`
        one with a list. `keep` names basket columns for `mine(where=...)`. `format` is "baskets"
        for one basket a line, "spmf" or "onehot". `if_exists` is "fail", "replace" or "append"; a
        source with no keys is appended under a `load_name`. `match` is "loose" or "exact", and
        settles names that differ from the taxonomy's only by letter case or a trailing ".0". The
        baskets of a Spark DataFrame stay in Spark.

        `value` names a column with an amount on each row; the rows of one basket and item add up.
        `customer` names the column that says who made the basket, and keeps it too. Findings then
        give their `excess_value` and their number of `customers`.
        """
        one_of("if_exists", if_exists, IF_EXISTS)
        check_match(match)
        name = None if load_name is None else some_text("load_name", load_name)
        layout = Layout(
            column_list(basket),
            item,
            items,
            item_separator,
            column_list(keep),
            format,
            value,
            customer,
        )
        text = TextOptions(encoding, delimiter, header)
        with ExitStack() as background, self._operation(write=True) as session:
            if not self._may_fill_memory(source):  # Numba's 110 MB would come on top of the limit.
                background.enter_context(preloading(source))
            if _is_spark(source):
                if name is not None:
                    raise OptionError("load_name is for appending, which Spark baskets cannot do.")
                summary = self._spark_baskets().load(session, source, layout, if_exists, match)
            else:
                summary = transactions.load_transactions(
                    session, source, layout, text, if_exists, name, match
                )
        log.info("%s", summary)
        return summary

    def load_taxonomy(
        self,
        source: object,
        *,
        child: Column | None = None,
        parent: Column | None = None,
        item: Column | None = None,
        levels: Columns = None,
        label: Column | None = None,
        format: str | None = None,
        if_exists: str = "fail",
        match: str | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        max_depth: int = taxonomy.MAX_DEPTH,
        max_closure: int = taxonomy.MAX_CLOSURE,
    ) -> TaxonomySummary:
        """Load a tree, forest or DAG, before or after the transactions.

        Name `child` and `parent` for edges, or `item` and `levels`, most specific first, for a
        table with a column a level. `label` names a column with a readable name for each child or
        item.
        """
        one_of("if_exists", if_exists, IF_EXISTS)
        check_match(match)
        shape = Shape(child, parent, item, column_list(levels), label, format)
        extent = taxonomy.Extent(
            positive("max_depth", max_depth), positive("max_closure", max_closure)
        )
        text = TextOptions(encoding, delimiter, header)
        if _is_spark(source):
            source = self._spark_baskets().collect(source)
        with self._operation(write=True) as session:
            summary = taxonomy.load_taxonomy(session, source, shape, text, if_exists, match, extent)
        log.info("%s", summary)
        return summary

    def drop_taxonomy(self) -> None:
        """Make the data flat again. Stored runs keep their own copy of what they used."""
        with self._operation(write=True) as session:
            taxonomy.drop_taxonomy(session)

    def _may_fill_memory(self, source: object) -> bool:
        """Whether this is a file above an eighth of `memory_limit`, or half the default budget."""
        if isinstance(source, str | os.PathLike):
            budget = Plan().settled(self._session).memory_budget
            with suppress(OSError, ValueError):
                return Path(source).stat().st_size > budget // 2
        return False


def _is_spark(source: object) -> bool:
    return any(each.__module__.startswith("pyspark.") for each in type(source).__mro__)
