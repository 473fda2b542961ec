"""The calls that turn a run's rules into offers for new baskets."""

from duckdb import DuckDBPyRelation

from gmine_sql.api.open_run import OpenRun
from gmine_sql.load.columns.basket_options import BasketOptions
from gmine_sql.load.opening.source_table import Column, Columns, column_list
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.present.export import write_rows
from gmine_sql.present.files import FilePath
from gmine_sql.present.recommend import recommend
from gmine_sql.store.stored_run import need_rules


class OfferCalls(OpenRun):
    def recommend(
        self,
        baskets: object,
        n: int = 5,
        *,
        by: str = "confidence",
        path: FilePath | None = None,
        basket: Columns = None,
        item: Column | None = None,
        items: Columns = None,
        item_separator: str | None = None,
        attributes: Columns = None,
        filter: str | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
    ) -> DuckDBPyRelation:
        """For each basket, the top n g-items that it lacks, each with the best rule for it.

        `by` names the measure that ranks rules. A `path` also gets the result, as from `export`.
        The baskets, and the keywords after `path`, are those of `load_transactions`.
        """
        need_rules(self.info)
        layout = BasketOptions(
            basket=column_list(basket),
            item=item,
            items=items,
            item_separator=item_separator,
            format=format,
            attributes=attributes,
            filter=filter,
        )
        text = FileOptions(encoding, delimiter, header, sheet)
        with self._reading() as session:
            found = recommend(session, self.id, baskets, layout, text, n, by)
            if path is not None:
                write_rows(session, f"FROM {session.view('recommended', found)}", path)
        return found
