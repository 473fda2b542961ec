"""The keywords that say which offers are wanted."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

RankedBy: TypeAlias = Literal[
    "votes",
    "support",
    "confidence",
    "lift",
    "adjusted_lift",
    "improvement",
    "interest",
    "leverage",
    "conviction",
    "jaccard",
    "kulczynski",
    "certainty",
    "zhangs_metric",
]


@dataclass(frozen=True)
class OfferOptions:
    """`Run.recommend` says what `by`, `level` and `fill` mean."""

    by: RankedBy
    level: str | None
    fill: bool
    level_ids: list[int]
    """The ids of the g-items on `level` or, with no level, of the sold items."""
