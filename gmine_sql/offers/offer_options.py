"""The keywords that say which offers are wanted, checked before anything runs."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from gmine_sql.errors import OptionError
from gmine_sql.messages import Message
from gmine_sql.options import one_of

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

    def __post_init__(self) -> None:
        one_of("by", self.by, get_args(RankedBy))
        if not isinstance(self.fill, bool):
            raise OptionError(Message("{fill} must be True or False; got {got!r}.", got=self.fill))
