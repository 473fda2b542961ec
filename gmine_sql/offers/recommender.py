"""`Recommender`: the offers for one basket at a time, from memory."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from gmine_sql.errors import InputError
from gmine_sql.kernels import jit
from gmine_sql.kernels.arrays import Ragged
from gmine_sql.offers.offer_options import OfferOptions
from gmine_sql.offers.ranker import NO_RULE
from gmine_sql.offers.run_reader import RunReader
from gmine_sql.options import item_text, positive
from gmine_sql.store.session import Session


class Offer(NamedTuple):
    """An item or category that a basket lacks, as a `Recommender` offers it.

    Attributes:
        item: Its name.
        label: What to call it in front of people.
        score: The votes, or the measure that ranks. None for a best seller.
        rule_id: The rule that speaks most for it. None for a best seller.
        best_seller: Whether it only tops the offers up, with no rule for it.

    Example:
        >>> import gmine_sql
        >>> with gmine_sql.connect() as db:
        ...     _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["oats"]])
        ...     recommender = db.mine(min_count=2, min_confidence=0.5).recommender()
        >>> (offer,) = recommender(["tea"])
        >>> offer.item, offer.score, offer.best_seller
        ('jam', 1.0, False)
    """

    item: str
    label: str
    score: float | None
    rule_id: int | None
    best_seller: bool


class Recommender:
    """A run's rules in memory, made by `Run.recommender`. Call it with a basket to get offers.

    It needs no open database, can be pickled, and may be called by several threads at once.

    Example:
        >>> import gmine_sql
        >>> with gmine_sql.connect() as db:
        ...     _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["oats"]])
        ...     recommender = db.mine(min_count=2, min_confidence=0.5).recommender()
        >>> [offer.item for offer in recommender(["jam"], n=3)]
        ['tea']
    """

    def __init__(self, session: Session, run: Mapping[str, Any], options: OfferOptions) -> None:
        reader = RunReader(session, run, options, asked=None)
        self._ranker = reader.ranker()
        self._shown = session.rows("offers.shown", assortment=reader.assortment)
        self._purchase_nos: dict[str, list[int]] = {}
        for name, number in session.rows("offers.purchase_names", purchases=reader.purchases):
            self._purchase_nos.setdefault(name, []).append(number)
        self._warm_up()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._warm_up()

    def __call__(self, basket: Iterable[object], n: int = 5) -> list[Offer]:
        """The top offers for one basket, as `Run.recommend` ranks them.

        Args:
            basket: Names or labels of items and categories. Unknown ones match nothing.
            n: The most offers to give.

        Returns:
            The offers, best first.

        Raises:
            InputError: If `basket` is not a list of items.
            OptionError: If `n` is not a whole number of at least 1.

        The class has an example.
        """
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
            raise InputError(f"A basket is a list of items, such as [{basket!r}]; got {basket!r}.")
        purchases: set[int] = set()
        for value in basket:
            if isinstance(value, Iterable) and not isinstance(value, str | bytes):
                raise InputError(f"{value!r} stands where one item should. Pass one basket.")
            purchases.update(self._purchase_nos.get((item_text(value) or "").strip(), ()))
        contents = Ragged(np.array([0, len(purchases)]), np.array(sorted(purchases), np.int32))
        found = self._ranker.rank(contents, positive("n", n))
        return list(
            map(self._offer, found.item_no.tolist(), found.score.tolist(), found.rule_id.tolist())
        )

    def _offer(self, item_no: int, score: float, rule_id: int) -> Offer:
        item, label = self._shown[item_no - 1]
        if rule_id == NO_RULE:
            return Offer(item, label, None, None, True)
        return Offer(item, label, None if math.isnan(score) else score, rule_id, False)

    def _warm_up(self) -> None:
        """Load the compiled ranking, so that no shopper waits for it."""
        jit.load()
        self([])
