"""The calls that load and drop a taxonomy."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from gmine_sql.api.connected import IF_EXISTS, Connected, is_spark_frame
from gmine_sql.count.plan import Plan
from gmine_sql.load.hierarchy import closure
from gmine_sql.load.hierarchy.edges import TaxonomyOptions
from gmine_sql.load.opening.source_table import Column, Columns, column_list
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.spelling import check_match
from gmine_sql.load.summaries import TaxonomySummary
from gmine_sql.options import (
    one_of,
    positive,
)

log = logging.getLogger(__name__)


class TaxonomyCalls(Connected):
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
        sheet: str | int | None = None,
        max_depth: int = closure.MAX_DEPTH,
        max_closure: int = closure.MAX_CLOSURE,
    ) -> TaxonomySummary:
        """Load a tree, forest or DAG, before or after the transactions.

        Name `child` and `parent` for edges, or `item` and `levels`, most specific first, for a
        table with a column a level. `label` names a column with a readable name for each child or
        item.
        """
        one_of("if_exists", if_exists, IF_EXISTS)
        check_match(match)
        shape = TaxonomyOptions(child, parent, item, column_list(levels), label, format)
        extent = closure.Extent(
            positive("max_depth", max_depth), positive("max_closure", max_closure)
        )
        text = FileOptions(encoding, delimiter, header, sheet)
        if is_spark_frame(source):
            source = self._spark_baskets().collect(source)
        with self._operation(write=True) as session:
            summary = closure.load_taxonomy(session, source, shape, text, if_exists, match, extent)
        log.info("%s", summary)
        return summary

    def drop_taxonomy(self) -> None:
        """Make the data flat again. Stored runs keep their own copy of what they used."""
        with self._operation(write=True) as session:
            closure.drop_taxonomy(session)

    def _may_fill_memory(self, source: object) -> bool:
        """Whether this is a file above an eighth of `memory_limit`, or half the default budget."""
        if isinstance(source, str | os.PathLike):
            budget = Plan().settled(self._session).memory_budget
            with suppress(OSError, ValueError):
                return Path(source).stat().st_size > budget // 2
        return False
