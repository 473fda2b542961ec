"""Reads from a stored run what a `Ranker` holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gmine_sql.kernels.arrays import Items, Ragged
from gmine_sql.kernels.ranking import Assortment
from gmine_sql.offers.offer_options import OfferOptions
from gmine_sql.offers.ranker import NO_RULE, Ranker
from gmine_sql.offers.rule_index import index_votes
from gmine_sql.store.session import Session

BASKETS_TO_TRUST = 10
"""A g-item in this many baskets takes half of a purchase's weight, and its ancestors the rest."""


class RunReader:
    """Its temporary tables last until the session's operation ends.

    Args:
        session: The session, within an operation.
        run: The run's row of `runs`.
        options: Which offers are wanted.
        asked: A table whose column `name` has all that the baskets name, if they are known.
    """

    def __init__(
        self, session: Session, run: Mapping[str, Any], options: OfferOptions, asked: str | None
    ) -> None:
        self._session, self._run, self._options, self._asked = session, run, options, asked
        self._is_strong = run["rules"] == "strong"
        self.assortment = self._assortment_table()
        """A table of the g-items that may be held or offered, by `item_no`."""
        self.purchases = self._purchase_table()
        """A table of each `name` that a basket may use, with its `purchase_no`."""

    def ranker(self) -> Ranker:
        """Read the rules. Where the baskets are known, most that none can match are left out."""
        session, by_votes = self._session, self._options.by == "votes"
        pairs = session.arrays(self._sql("offers.closures", purchases=self.purchases))
        size = session.value("offers.purchase_count", purchases=self.purchases)
        closures = Ragged.from_pairs(pairs["purchase_no"], pairs["item_no"], size)
        assortment = self._assortment()
        columns = session.arrays(self._votes_query(closures.values))
        rule_ids, measures = columns.pop("rule_id"), columns.pop("measure", None)
        offered, votes = columns.pop("item_no"), columns.pop("vote")
        antecedents = np.column_stack([columns.pop(name) for name in list(columns)])
        index, kept = index_votes(
            antecedents, offered, votes, rule_ids, assortment.counts, by_votes
        )
        if measures is not None:
            measures = np.append(measures[kept], np.nan)
        return Ranker(closures, index, assortment, np.append(rule_ids[kept], NO_RULE), measures)

    def _sql(self, name: str, **parts: object) -> str:
        run_id = self._run["run_id"]
        return self._session.sql(name, run=run_id, assortment=self.assortment, **parts)

    def _assortment_table(self) -> str:
        session, options = self._session, self._options
        on_level = session.send("on_level", {"item_id": np.array(options.level_ids, np.int32)})
        listed = session.sql("offers.run_items", run=self._run["run_id"])
        # The stored sales are those of all baskets and items, which a narrower run must not offer.
        if options.fill and not any(self._run[name] for name in ("where", "exclude", "levels")):
            listed = session.sql("offers.with_infrequent", run_items=listed, on_level=on_level)
        query = session.sql("offers.assortment", listed=listed, on_level=on_level)
        return session.scratch("assortment", query, {"level": options.level})

    def _purchase_table(self) -> str:
        asked, names = self._asked, self._sql("offers.own_names")
        if asked is None or self._session.value("offers.any_unknown", asked=asked, own_names=names):
            names = self._sql("offers.all_names", own_names=names)
        is_asked = (
            "name IS NOT NULL" if asked is None else self._sql("offers.is_asked", asked=asked)
        )
        query = self._sql("offers.purchases", names=names, is_asked=is_asked)
        return self._session.scratch("purchases", query)

    def _assortment(self) -> Assortment:
        session = self._session
        counts, allowed = (
            np.append(0, each) for each in session.arrays(self._sql("offers.counts")).values()
        )
        items, ancestors = session.arrays(self._sql("offers.ancestors")).values()
        if self._is_strong:
            kept = allowed * counts / (counts + BASKETS_TO_TRUST)
            passed = 1 - kept
        else:  # A category's essential rule stands for its products' too, so it keeps full weight.
            kept = passed = np.ones(len(counts))
        best_sellers = np.empty(0, np.int32)
        if self._options.fill:
            best_sellers = session.arrays(self._sql("offers.best_sellers"))["item_no"].astype(
                np.int32
            )
        above = Ragged.from_pairs(items, ancestors, len(counts))
        return Assortment(counts, above, kept, passed, best_sellers)

    def _votes_query(self, held: Items) -> str:
        session, options, may_match = self._session, self._options, "true"
        if self._asked is not None:
            table = session.send("held", {"item_no": np.unique(held)})
            may_match = self._sql("offers.may_match", held=table)
        said = self._sql("offers.stated", may_match=may_match)
        if options.by == "votes" and options.level is not None and not self._is_strong:
            said = self._sql("offers.implied", stated=said)
        longest = session.value("offers.longest_antecedent", run=self._run["run_id"])
        return self._sql(
            "offers.by_votes" if options.by == "votes" else "offers.by_measure",
            offered=self._sql("offers.offered", said=said, any_level=options.level is None),
            members=", ".join(self._sql("offers.member", i=i) for i in range(1, longest + 1)),
            by=options.by,
            baskets=self._run["baskets"],
            is_strong=self._is_strong,
        )
