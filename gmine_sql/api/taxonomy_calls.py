"""The calls that load and drop a taxonomy."""

from __future__ import annotations

import logging
from typing import Literal

from gmine_sql.api.connected import Connected
from gmine_sql.declarations import checked, gathered
from gmine_sql.load.hierarchy import closure
from gmine_sql.load.hierarchy.category_paths import PATH_SEPARATOR
from gmine_sql.load.hierarchy.edges import TaxonomyOptions
from gmine_sql.load.opening.source_table import column_list
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.summaries import TaxonomySummary
from gmine_sql.option_kinds import (
    ColumnName,
    ColumnNames,
    PositiveInt,
)

log = logging.getLogger(__name__)


class TaxonomyCalls(Connected):
    @checked
    def load_taxonomy(
        self,
        source: object,
        *,
        child: ColumnName | None = None,
        parent: ColumnName | None = None,
        item: ColumnName | None = None,
        levels: ColumnNames | None = None,
        path: ColumnName | None = None,
        path_separator: str = PATH_SEPARATOR,
        label: ColumnName | None = None,
        format: Literal["csv", "parquet", "json", "excel"] | None = None,
        if_exists: Literal["fail", "replace", "append"] = "fail",
        match: Literal["loose", "exact"] | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
        max_depth: PositiveInt = closure.MAX_DEPTH,
        max_closure: PositiveInt = closure.MAX_CLOSURE,
    ) -> TaxonomySummary:
        """Load a tree, forest or DAG, before or after the transactions.

        Args:
            source: A file, a relation, a frame, or a list of (child, parent) pairs.
            child: For edges, the column of the more specific name.
            parent: For edges, the column of the more general name. A root's is blank.
            item: With `levels` or `path`, the column of the items.
            levels: A column for each level, most specific first.
            path: A column of paths such as `Pets > Birds > Seed`. In a source with no other
                column, `7 - Pets > Birds` places the item 7, and a bare path is just a category.
            path_separator: The text between the steps of a path.
            label: A column with a readable name for each child or item.
            format: The kind of file, where its name does not say.
            if_exists: "fail", "replace", or "append" for more items or a second hierarchy.
            match: Whether names that all but match are the same ("loose") or differ ("exact").
            encoding: The encoding of a text file.
            delimiter: The character between the cells of a text file. By default it is detected.
            header: Whether a text file has a header row. Without one, columns go by their places.
            sheet: The sheet of a workbook, by its name or its place from 1.
            max_depth: The most levels to accept.
            max_closure: The most paths from a category to an ancestor to accept.

        Returns:
            The taxonomy's shape, the rows left out, and the sold items that it lacks.

        Raises:
            InputError: The source is unreadable or ambiguous, has a cycle, or matches no item.
            OptionError: The options contradict each other.
            DatabaseError: A taxonomy is already loaded, and `if_exists` is "fail".
            LimitError: The taxonomy exceeds `max_depth` or `max_closure`.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> products = {"sku": ["k1", "k2"], "category": ["Pets > Birds", "Pets > Fish"]}
            >>> print(db.load_taxonomy(products, item="sku", path="category"))
            Taxonomy: 5 g-items on 3 levels, under 1 root
        """
        shape = gathered(TaxonomyOptions, locals(), levels=column_list(levels))
        extent = closure.Extent(max_depth, max_closure)
        text = gathered(FileOptions, locals())
        source = self._holders.of_source(source).local(source)
        with self._operation(write=True) as session:
            summary = closure.load_taxonomy(session, source, shape, text, if_exists, match, extent)
        log.info("%s", summary)
        return summary

    def drop_taxonomy(self) -> None:
        """Make the data flat again. Stored runs keep their own copy of what they used.

        Raises:
            DatabaseError: The database is closed or read-only.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"]])
            >>> _ = db.load_taxonomy([("tea", "drink")])
            >>> db.drop_taxonomy()
            >>> db.profile().categories
            0
        """
        with self._operation(write=True) as session:
            closure.drop_taxonomy(session)
