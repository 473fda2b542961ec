"""How much of a difference between two segments is only the mix of products within a category.

Turkey goes with cranberries all year. In November more of the meat is turkey, so meat seems to go
with cranberries more than it did. To see through that, a category is split into the parts whose
share of it differs most, and a rest. Each keeps one lift for both segments, and only weights vary.
"""

from collections.abc import Callable

import numpy as np

from gmine_sql.findings.contrast import Contrast
from gmine_sql.kernels.arrays import Floats, Ints, Ragged, Sets

MOST_PARTS = 16
LEAST_CHI_SQUARE = 9
"""A part's share must differ by three standard errors."""


def shifted_parts(pairs: Sets, counts: Ints, descendants: Ragged, overlaps: Ragged) -> Ragged:
    """For each g-item of the pairs, descendants that do not overlap, and whose share of it differs.

    `counts` has a row for each g-item and a column for each segment.
    """
    found = []
    for item in np.unique(pairs):
        below = descendants.of(item)
        shares, pooled = counts[below] / counts[item], counts[below].sum(1) / counts[item].sum()
        variance = pooled * (1 - pooled) * (1 / counts[item]).sum()
        shift = (shares[:, 0] - shares[:, 1]) ** 2 / variance.clip(1e-12)
        left = below[np.argsort(-shift, kind="stable")[: np.sum(shift >= LEAST_CHI_SQUARE)]]
        for _ in range(MOST_PARTS):
            if len(left):
                found.append((item, left[0]))
                left = left[~np.isin(left, overlaps.of(left[0]))]
    categories, parts = np.array(found, np.int32).reshape(-1, 2).T
    return Ragged.from_pairs(categories, parts, len(counts))


def lifts_by_mix(
    pairs: Sets, whole: Contrast, parts: Ragged, contrast_of: Callable[[Sets], Contrast]
) -> Floats:
    """By pair and segment, the factor by which the mix in both g-items alone changes the lift."""
    factors = np.ones(whole.expected.shape)
    for column in range(2):
        pair, part = parts.of_each(pairs[:, column])
        if not len(pair):
            continue
        split = contrast_of(np.stack([part, pairs[pair, 1 - column]], axis=1))
        rest_counts, rest_expected = whole.counts.copy(), whole.expected.copy()
        np.subtract.at(rest_counts, pair, split.counts)
        np.subtract.at(rest_expected, pair, split.expected)
        rest_expected = rest_expected.clip(0)  # One basket may hold several parts.
        predicted, weights = _with_one_lift(rest_counts.clip(0), rest_expected), rest_expected
        np.add.at(predicted, pair, _with_one_lift(split.counts, split.expected))
        np.add.at(weights, pair, split.expected)
        factors *= (predicted / weights).clip(1e-6)
    return factors


def _with_one_lift(counts: Ints, expected: Floats) -> Floats:
    lift = counts.sum(axis=1) / expected.sum(axis=1).clip(1e-12)
    return np.asarray(expected * lift[:, None])
