"""The loaded items: finding them by name, and numbering those that a run may need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmine_sql.errors import OptionError
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.store.session import Session


@dataclass(frozen=True)
class Survey:
    """The g-items that may reach a threshold. Arrays are by g-item, with a dummy at 0."""

    ids: Items
    name_order: Ints
    bounds: Ints
    taxonomy: Taxonomy
    lifts: Ragged
    """For each item's id, the g-items that it is or is under."""
    query: str

    def mask(self, ids: Sequence[int]) -> Mask:
        """The g-items with these ids. Place 0 stands for any that is not among them."""
        chosen = np.isin(self.ids, ids)
        chosen[0] = chosen.sum() < len(set(ids))
        return chosen


def survey(session: Session, min_count: int) -> Survey:
    query = session.sql("catalog.bounds", min_count=min_count)
    found = session.execute(query).fetchnumpy()
    ids = np.asarray(found["item_id"])
    below, above, distance, longest = lineage_of(session, ids).values()

    # A g-item's longest path to a root is longer than any ancestor's, so descendants come first.
    size = session.value("catalog.ids")
    level, number = np.zeros(size, np.int32), np.zeros(size, np.int32)
    number[ids] = 1
    inner = np.flatnonzero((number[below] > 0) & (longest > 0))
    np.maximum.at(level, below[inner], longest[inner])
    order = np.argsort(-level[ids], kind="stable")
    number[ids[order]] = np.arange(1, len(ids) + 1)

    def relation(rows: Ints) -> Ragged:
        return Ragged.from_pairs(number[below[rows]], number[above[rows]], len(ids) + 1)

    return Survey(
        ids=np.append(-1, ids[order]).astype(np.int32),
        name_order=np.append(-1, order),
        bounds=np.append(0, np.asarray(found["bound"])[order]),
        taxonomy=Taxonomy(relation(inner), relation(inner[distance[inner] == 1])),
        lifts=Ragged.from_pairs(below, number[above], size),
        query=query,
    )


def resolve(session: Session, names: Sequence[str], option: str) -> dict[str, int]:
    """The items that names or unique labels stand for, as {item: id}."""
    rows = session.rows("catalog.called", {"names": list(names)}) if names else []
    items: dict[str, int] = {}
    for name in names:
        meant = {item: item_id for asked, item, item_id in rows if asked == name}
        if len(meant) > 1:
            raise OptionError(
                f"{option}: {name!r} is the label of several g-items. Name one of {list(meant)}."
            )
        if not meant:
            near = [repr(item) for (item,) in session.rows("catalog.near", {"name": name})]
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise OptionError(f"{option}: there is no item or category {name!r}.{hint}")
        items |= meant
    return items


def on_levels(session: Session, levels: Sequence[str]) -> list[int]:
    """The ids of the items on these levels, each given by its number or its column's name."""
    known = [level for (level,) in session.rows("catalog.levels") if level is not None]
    if unknown := [level for level in levels if level not in known]:
        raise OptionError(
            f"levels: there is no level {unknown[0]!r}. There are {', '.join(known)}."
        )
    return [item_id for (item_id,) in session.rows("catalog.on_levels", {"levels": list(levels)})]


def lineage_of(session: Session, ids: Items) -> dict[str, Items]:
    """The columns of `lineage` for all that is at or under these items."""
    ancestors = session.view("ancestors", {"item_id": ids})
    found = session.execute(session.sql("catalog.lineage", ancestors=ancestors)).fetchnumpy()
    return {name: np.asarray(column) for name, column in found.items()}
