"""Lists the rules that could be findings, from plain counts alone.

These are the frequent rules with one g-item as the consequent, and up to three in the antecedent.
No two g-items of a rule have a sold item under both, since the taxonomy would then explain it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from gmine_sql.count.batch import TreeCounter
from gmine_sql.findings.evidence import MIN_LIFT, least_z
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, Sets
from gmine_sql.kernels.set_operations import STEP
from gmine_sql.model.constraints import contain_all
from gmine_sql.model.generalizations import Generalizations
from gmine_sql.model.sets import lengths, stacked
from gmine_sql.search.job import Job
from gmine_sql.search.nodes import Nodes
from gmine_sql.search.top_down import count_top_down
from gmine_sql.search.walk import Outcomes, walk

MAX_LENGTH = 4
"""Of a finding, with both sides together."""
SETS_AT_A_TIME = 1 << 17


class Candidates(NamedTuple):
    """Rules, each with its consequent in the first column and its antecedent in the others."""

    sets: Sets
    counts: Ints
    antecedent_counts: Ints
    is_strong: Mask
    """False for a pair that is not confident enough, or is not what the constraints ask for. Such a
    pair is never shown, but it may be the level that explains another."""

    @classmethod
    def stacked(cls, parts: Sequence["Candidates"]) -> Self:
        """The rules of all parts, one part after another."""
        sets, *others = zip(*parts)
        return cls(stacked(sets), *map(np.concatenate, others))

    def take(self, rows: Ints | Mask) -> "Candidates":
        """Only the chosen rules, in that order."""
        return Candidates._make(field[rows] for field in self)


def possible_rules(job: Job) -> list[float]:
    """By length, the number of tests to correct for: all that the frequent g-items could form.

    Each length gets an equal share of the error rate, so that pairs do not pay for longer rules.
    """
    longest, items = min(job.constraints.max_length, MAX_LENGTH), len(job.items)
    rules = [math.comb(items, n) * (n if n > 2 else 1) for n in range(MAX_LENGTH + 1)]
    return [float(each * max(longest - 1, 1)) for each in rules]


class CandidateSearch:
    """Walks the frequent g-itemsets of up to four g-items, and screens the rules of each."""

    def __init__(self, job: Job, overlaps: Ragged, screens_pairs: bool) -> None:
        """`overlaps` has, for each g-item, those that have a sold item in common with it."""
        self._job, self._screens_pairs = job, screens_pairs
        self._confidence = job.min_confidence or 0
        self._longest = min(job.constraints.max_length, MAX_LENGTH)
        self._barred = job.taxonomy.without_descendants(overlaps).padded(STEP)
        self._removal = Generalizations.for_nothing(job.taxonomy)
        self._least_z = [least_z(tests) for tests in possible_rules(job)]
        self._waiting: dict[int, list[tuple[Sets, Ints]]] = {}
        none = np.zeros(0, np.int64)
        self._found = [Candidates(np.zeros((0, MAX_LENGTH), np.int32), none, none, none > 0)]
        self.strong_rules = 0
        """How many strong rules were looked at."""

    def run(self) -> Candidates:
        """Search, and return the rules that are worth testing within strata."""
        if self._longest > 1:
            found = walk(self._job, [self._roots()], self._job.counter, self._visit)
            for sets, counts, depths in self._job.patterns_of(found):
                self._add(sets, counts, depths)
        for length in list(self._waiting):
            self._screen_waiting(length)
        return Candidates.stacked(self._found)

    def has_implied_member(self, sets: Sets) -> Mask:
        """Whether a member is in every basket that holds some, but not all, of the others."""
        found, sizes = np.zeros(len(sets), np.bool_), lengths(sets)
        for length in np.unique(sizes[sizes > 2]).tolist():
            rows = np.flatnonzero(sizes == length)
            counts = self._without_each(sets[rows, :length])
            for column in range(length):
                fewer = self._without_each(np.delete(sets[rows, :length], column, axis=1))
                found[rows] |= np.any(fewer == counts[:, column, None], axis=1)
        return found

    def _roots(self) -> Nodes:
        """A node for each g-item that can meet the narrowest constraint. All others may follow."""
        job, counts = self._job, self._job.counter.item_counts
        named = np.flatnonzero(job.constraints.containing | job.constraints.antecedent)
        needs = [job.taxonomy.at_or_below(np.arange(len(counts)) == item) for item in named]
        needs = [need & job.searchable for need in (*needs, job.constraints.consequent)]
        is_first = min(needs, key=lambda need: int(counts[need].sum()))
        items: Items = job.items[np.lexsort((counts[job.items], ~is_first[job.items]))]
        after = np.arange(1, np.count_nonzero(is_first) + 1)
        heads, zeros = items[: len(after), None].copy(), 0 * after
        min_counts, depth, stop = zeros + job.min_count, zeros + 1, zeros + len(items)
        return Nodes(
            heads, counts[heads[:, 0]], min_counts, depth, zeros, after, after, stop, items
        )

    def _visit(self, nodes: Nodes, counter: TreeCounter) -> Outcomes[tuple[Sets, Ints, Ints]]:
        """Yield the children's g-itemsets, and the children that can have children themselves.

        A perfect extension of a head is left out of the tails below it. All of the head's baskets
        hold it, so it would add nothing to any rule there.
        """
        counts = count_top_down(nodes, self._job.taxonomy, counter)
        settled = nodes.settle(counts, self._barred)
        children = settled.children(settled.nodes.stop)
        yield children.heads, children.support, children.depth
        stop = np.repeat(settled.perfect, settled.nodes.tail_size)
        has_children = (children.split < stop) & (children.depth < self._longest)
        yield replace(children, start=children.split, stop=stop)[has_children]

    def _add(self, sets: Sets, counts: Ints, depths: Ints) -> None:
        for length in range(2, self._longest + 1):
            rows = np.flatnonzero(depths == length)
            if len(rows):
                piece = np.ascontiguousarray(sets.take(rows, axis=0)[:, :length]), counts[rows]
                if length < self._longest:
                    self._job.counter.remember(*piece)
                waiting = self._waiting.setdefault(length, [])
                waiting.append(piece)
                if sum(len(each) for each, _ in waiting) >= SETS_AT_A_TIME:
                    self._screen_waiting(length)

    def _screen_waiting(self, length: int) -> None:
        sets, counts = map(np.concatenate, zip(*self._waiting.pop(length)))
        job = self._job
        without = self._without_each(sets)
        # Each member in turn is the consequent, so these arrays have the shape of `sets`.
        is_strong = counts[:, None] / without >= self._confidence
        is_strong &= job.constraints.consequent[sets]
        is_strong &= contain_all(job.taxonomy, sets, job.constraints.containing)[:, None]
        if job.constraints.antecedent.any():
            for column in range(length):
                rest = np.delete(sets, column, axis=1)
                is_strong[:, column] &= contain_all(job.taxonomy, rest, job.constraints.antecedent)
        self.strong_rules += int(np.count_nonzero(is_strong))

        if length == 2:
            # A pair's two rules are one effect, so only one is kept: a strong one if there is any,
            # and then the more confident, which is the one with the rarer antecedent.
            baskets, least_z = job.counter.item_counts[0], self._least_z[2]
            shows = _stands_out(counts, baskets, without[:, 0], without[:, 1], least_z)
            rows = np.flatnonzero(shows | (not self._screens_pairs))
            columns = np.argmax(is_strong[rows] + 0.5 / without[rows], axis=1)
        else:
            rows, columns = np.nonzero(is_strong)
        order = (columns[:, None] + np.arange(length)) % length
        rules, without = sets[rows[:, None], order], without[rows[:, None], order]
        found = Candidates(rules, counts[rows], without[:, 0], is_strong[rows, columns])
        if length > 2:
            found = found.take(self._shows_in_plain_counts(found, without))
        self._found.append(found)

    def _without_each(self, sets: Sets) -> Ints:
        """For each place, the count of its row's other members."""
        counter = self._job.counter
        if sets.shape[1] <= 2:
            others = sets[:, ::-1] if sets.shape[1] == 2 else np.zeros_like(sets)
            counts: Ints = counter.item_counts.take(others)
        else:
            counts = counter.generalized(np.ascontiguousarray(sets), self._removal).counts
        return counts.reshape(sets.shape)

    def _shows_in_plain_counts(self, rules: Candidates, without: Ints) -> Mask:
        """Whether each g-item of the antecedent raises the confidence of the rest."""
        within, least_z = self._without_each(rules.sets[:, 1:]), self._least_z[rules.sets.shape[1]]
        adds = _stands_out(rules.counts[:, None], within, without[:, :1], without[:, 1:], least_z)
        return np.asarray(reduce(np.logical_and, adds.T))


def _stands_out(both: Ints, within: Ints, left: Ints, right: Ints, least_z: float) -> Mask:
    """Whether plain counts show at least half the lift and half the z that a test within strata
    will need. This spares most rules the counts by stratum."""
    left_share, right_share = left / within, right / within
    expected = left * right_share
    excess, variance = both - expected, expected * (1 - left_share) * (1 - right_share)
    matters = excess >= (MIN_LIFT - 1) / 2 * expected
    return np.asarray(matters & (excess**2 >= (least_z / 2) ** 2 * variance))
