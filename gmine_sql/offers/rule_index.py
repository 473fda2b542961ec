"""Arranges a run's votes so that a basket meets only the rules that it may match."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Floats, Ints, Items, Mask, Ragged, Sets, offsets
from gmine_sql.kernels.ranking import RuleIndex


def index_votes(
    antecedents: Sets, offered: Items, votes: Floats, rule_ids: Ints, counts: Ints, adds_up: bool
) -> tuple[RuleIndex, Ints]:
    """The index of some votes, and for each vote in it, its place in the arguments.

    Where several rules with one antecedent vote for one g-item, only the largest vote is kept.
    `counts` is by g-item, and the other arrays are by vote.
    """
    antecedents = _rarest_first(antecedents, counts)
    keys: list[NDArray[Any]] = [rule_ids, -votes, offered, *antecedents.T[::-1]]
    order = np.lexsort(keys)
    antecedents, offered = antecedents[order], offered[order]
    starts_row = np.asarray(_differs_from_last(antecedents).any(axis=1))
    is_kept = starts_row | _differs_from_last(offered)
    order, rows = order[is_kept], antecedents[starts_row]
    index = RuleIndex(
        antecedents=rows,
        first_rows=offsets(np.bincount(rows[:, 0], minlength=len(counts))),
        skips=_skips(rows),
        offered=Ragged(np.flatnonzero(np.append(starts_row[is_kept], True)), offered[is_kept]),
        votes=votes[order],
        adds_up=adds_up,
    )
    return index, order


def _rarest_first(antecedents: Sets, counts: Ints) -> Sets:
    """Few baskets hold a rule's rarest g-item, so it is the best one to look the rule up by."""
    by_rarity = np.append(np.argsort(counts[1:], kind="stable") + 1, 0).astype(np.int32)
    places = np.argsort(by_rarity).astype(np.int32)
    return by_rarity[np.sort(places[antecedents], axis=1)]


def _differs_from_last(rows: Sets) -> Mask:
    differs = np.ones(rows.shape, np.bool_)
    differs[1:] = rows[1:] != rows[:-1]
    return differs


def _skips(rows: Sets) -> Sets:
    skips = np.empty_like(rows)
    for place, starts_prefix in enumerate(np.logical_or.accumulate(_differs_from_last(rows).T)):
        prefix_starts = np.flatnonzero(np.append(starts_prefix, True))
        skips[:, place] = prefix_starts[np.cumsum(starts_prefix)]
    return skips
