"""`top_rules`: strong, distinct findings that no simpler rule explains."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gmine_sql.store.session import Session
from gmine_sql.store.stored_run import RunItem

CONTENDERS_PER_FOCUS = 100


class Contender(NamedTuple):
    rule_id: int
    score: float
    antecedent: list[int]
    focus: int

    @property
    def gist(self) -> list[int]:
        return [*self.antecedent, self.focus]


def run_items(session: Session, run_id: int) -> dict[int, RunItem]:
    """A run's frequent g-items by their numbers."""
    rows = session.rows("results.items", {"run": run_id})
    return {no: RunItem(*row) for no, row in enumerate(rows, 1)}


def top_rule_ids(session: Session, run_id: int, n: int) -> list[int]:
    """Take the best rule, discount those that say the like, and repeat."""
    each = {"each": max(n, CONTENDERS_PER_FOCUS)}
    rows = session.rows("present/findings.contenders", each, scored=_scored(session, run_id))
    contenders = list(map(Contender._make, rows))
    chosen = _Chosen(run_items(session, run_id))
    # Worth only falls as rules are chosen, so it is enough to bring the head up to date.
    queue = [(-rule.score, place) for place, rule in enumerate(contenders)]
    while queue and len(chosen.ids) < n:
        stale, place = heapq.heappop(queue)
        rule = contenders[place]
        if (worth := chosen.worth(rule)) < -stale:
            heapq.heappush(queue, (-worth, place))
        elif not chosen.repeats(rule):
            chosen.add(rule)
    return chosen.ids


def best_scored_ids(session: Session, run_id: int, n: int) -> list[int]:
    """By score alone, with no rule left out as explained or repeated."""
    rows = session.rows("present/findings.best_scored", {"n": n}, scored=_scored(session, run_id))
    return [rule_id for (rule_id,) in rows]


def rules_in_order(session: Session, run_id: int, ids: Sequence[int]) -> str:
    """A query for these rows of `rules`."""
    return session.sql("present/findings.in_order", run=run_id, ids=list(ids))


def best_itemsets(
    session: Session, run_id: int, baskets: int, n: int
) -> list[tuple[list[int], int]]:
    """The numbers of the g-items, and the count, of the itemsets that most exceed chance."""
    parameters = {"run": run_id, "baskets": baskets, "n": n}
    return session.rows("present/findings.best_itemsets", parameters)


def _scored(session: Session, run_id: int) -> str:
    return session.sql("present/findings.scored", run=run_id)


class _Chosen:
    """The findings so far. A g-item's kin are itself, its ancestors and its descendants."""

    def __init__(self, items: dict[int, RunItem]) -> None:
        self.ids: list[int] = []
        self._kin = {no: {no, *item.ancestor_nos} for no, item in items.items()}
        for no, item in items.items():
            for ancestor in item.ancestor_nos:
                self._kin[ancestor].add(no)
        self._predicted: Counter[int] = Counter()
        self._mentioning: defaultdict[int, list[Contender]] = defaultdict(list)

    def add(self, rule: Contender) -> None:
        self.ids.append(rule.rule_id)
        self._predicted.update(self._kin[rule.focus])
        for no in self._kin_of(rule):
            self._mentioning[no].append(rule)

    def worth(self, rule: Contender) -> float:
        """The score, lowered by findings that predict its focus's kin or mention its g-items'."""
        mentions = sum(len(self._mentioning[no]) for no in rule.gist) / len(rule.gist)
        return rule.score / (1 + self._predicted[rule.focus]) / (1 + mentions / 2)

    def repeats(self, rule: Contender) -> bool:
        """Whether it is a finding turned round, moved to another level, or merely narrowed."""
        kin, gist = self._kin_of(rule), set(rule.gist)
        return any(
            gist.issuperset(other.gist)
            or (kin.issuperset(other.gist) and self._kin_of(other).issuperset(gist))
            for other in self._mentioning[rule.focus]
        )

    def _kin_of(self, rule: Contender) -> set[int]:
        return set().union(*(self._kin[no] for no in rule.gist))
