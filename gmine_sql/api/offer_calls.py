"""The calls that turn a run's rules into offers for new baskets."""

from __future__ import annotations

from duckdb import DuckDBPyRelation

from gmine_sql.api.level_names import SOLD_ITEMS, ids_on_level
from gmine_sql.api.open_run import OpenRun
from gmine_sql.declarations import checked, gathered
from gmine_sql.load.columns.basket_options import BasketFormat, BasketOptions
from gmine_sql.load.opening.source_table import column_list
from gmine_sql.load.opening.sources import reading
from gmine_sql.load.opening.text_files import FileOptions
from gmine_sql.load.rows.basket_rows import basket_rows
from gmine_sql.offers.offer_options import OfferOptions, RankedBy
from gmine_sql.offers.offer_table import offer_table
from gmine_sql.offers.recommender import Recommender
from gmine_sql.option_kinds import (
    ColumnName,
    ColumnNames,
    Level,
    PositiveInt,
    Sql,
    Switch,
)
from gmine_sql.present.export import write_rows
from gmine_sql.present.whole_files import FilePath
from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import need_rules


class OfferCalls(OpenRun):
    @checked
    def recommend(
        self,
        baskets: object,
        n: PositiveInt = 5,
        *,
        by: RankedBy = "confidence",
        level: Level | None = None,
        fill: Switch = False,
        path: FilePath | None = None,
        basket: ColumnNames | None = None,
        item: ColumnName | None = None,
        items: ColumnNames | None = None,
        item_separator: str | None = None,
        attributes: ColumnNames | None = None,
        filter: Sql | None = None,
        format: BasketFormat | None = None,
        encoding: str = "utf-8",
        delimiter: str | None = None,
        header: bool | None = None,
        sheet: str | int | None = None,
    ) -> DuckDBPyRelation:
        """For each basket, the top n g-items that it lacks, each with the best rule for it.

        Args:
            baskets: Any local source that `load_transactions` takes. Items may go by labels.
            n: The most offers for each basket.
            by: A measure such as "lift", so that an offer ranks by its best rule, or "votes", which
                adds up the evidence of the matching rules.
            level: Keeps offers to one level, by its name or number. "item" is the sold items.
            fill: Tops each basket up with the best sellers of that level, or of the sold items.
            path: A file that also gets the result, as from `export`.
            basket: As for `load_transactions`.
            item: As for `load_transactions`.
            items: As for `load_transactions`.
            item_separator: As for `load_transactions`.
            attributes: As for `load_transactions`.
            filter: As for `load_transactions`.
            format: As for `load_transactions`.
            encoding: As for `load_transactions`.
            delimiter: As for `load_transactions`.
            header: As for `load_transactions`.
            sheet: As for `load_transactions`.

        Returns:
            A row for each offer: `basket`, `rank`, `item`, `label`, and the rule's `rule_id`, sides
            and measures. `by="votes"` adds `votes`, and `fill=True` adds `best_seller`.

        Raises:
            OptionError: If the run has no rules, or a keyword is wrong.
            InputError: If the baskets cannot be read.

        Example:
            >>> import gmine_sql
            >>> db = gmine_sql.connect()
            >>> _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["oats"]])
            >>> run = db.mine(min_count=2, min_confidence=0.5)
            >>> run.recommend([["tea"]], fill=True).select("item, best_seller").fetchall()
            [('jam', False), ('oats', True)]
        """
        need_rules(self.info)
        basket_options = gathered(BasketOptions, locals(), basket=column_list(basket))
        file_options = gathered(FileOptions, locals())
        with self._reading() as session:
            options = _offer_options(session, by, level, fill)
            with reading(session, file_options) as reader:
                rows = basket_rows(reader, baskets, basket_options)
                found = offer_table(session, self.info, rows, n, options)
            if path is not None:
                write_rows(session, f"FROM {session.view('recommended', found)}", path)
        return found

    @checked
    def recommender(
        self, *, by: RankedBy = "confidence", level: Level | None = None, fill: Switch = False
    ) -> Recommender:
        """Hold the rules in memory, to make offers for one basket at a time.

        Args:
            by: As for `recommend`.
            level: As for `recommend`.
            fill: As for `recommend`.

        Returns:
            A function of a basket and `n` that gives a list of offers. It needs no open database,
            and can be pickled.

        Raises:
            OptionError: If the run has no rules, or a keyword is wrong.

        Example:
            >>> import gmine_sql
            >>> with gmine_sql.connect() as db:
            ...     _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["oats"]])
            ...     recommender = db.mine(min_count=2, min_confidence=0.5).recommender()
            >>> [(offer.item, offer.score) for offer in recommender(["tea"], n=3)]
            [('jam', 1.0)]
        """
        need_rules(self.info)
        with self._reading() as session:
            return Recommender(session, self.info, _offer_options(session, by, level, fill))


def _offer_options(
    session: Session, by: RankedBy, level: str | int | None, fill: bool
) -> OfferOptions:
    name = None if level is None else str(level)
    ids = ids_on_level(session, name or SOLD_ITEMS) if name or fill else []
    return OfferOptions(by, name, fill, ids)
