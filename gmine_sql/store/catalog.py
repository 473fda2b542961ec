"""The loaded items: finding them by name, and numbering those that a run may need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmine_sql.errors import OptionError
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged, distinct_pairs, owners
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
    """For each item's id, the nearest g-items that it is or is under."""
    query: str

    def members(self, items: Items) -> Ragged:
        """For each item's id, those of the given g-items that it is or is under."""
        chosen = self.taxonomy.closures.only(np.isin(np.arange(len(self.ids)), items))
        at, above = chosen.of_each(self.lifts.values)
        return Ragged.from_pairs(self.lifts.keys()[at], above, len(self.lifts.starts) - 1)

    def mask(self, ids: Sequence[int]) -> Mask:
        """The g-items with these ids. Place 0 stands for any that is not among them."""
        chosen = np.isin(self.ids, ids)
        chosen[0] = chosen.sum() < len(set(ids))
        return chosen


def survey(session: Session, min_count: int) -> Survey:
    query = session.sql("catalog.bounds", min_count=min_count)
    ids, bounds = session.arrays(query).values()
    size = session.value("catalog.ids")
    children, parents = session.arrays(session.sql("catalog.edges")).values()
    edges, surveyed = Ragged.from_pairs(children, parents, size), np.zeros(size, np.bool_)
    surveyed[ids] = True

    # A g-item's longest path to a root is longer than any ancestor's, so descendants come first.
    below, above, steps = _paths_up(edges, ids, np.zeros(size, np.bool_))
    level, number = np.zeros(size, np.int64), np.zeros(size, np.int32)
    np.maximum.at(level, below, steps)
    order = np.argsort(-level[ids], kind="stable")
    number[ids[order]] = np.arange(1, len(ids) + 1)

    def relation(rows: Mask) -> Ragged:
        return Ragged.from_pairs(number[below[rows]], number[above[rows]], len(ids) + 1)

    items, ends, _ = _paths_up(edges, np.arange(size, dtype=np.int32), surveyed)
    arrived = np.flatnonzero(surveyed[ends])
    return Survey(
        ids=np.append(-1, ids[order]).astype(np.int32),
        name_order=np.append(-1, order),
        bounds=np.append(0, bounds[order]),
        taxonomy=Taxonomy(relation(steps > 0), relation(steps == 1)),
        lifts=Ragged.from_pairs(items[arrived], number[ends[arrived]], size),
        query=query,
    )


def _paths_up(parents: Ragged, items: Items, last: Mask) -> tuple[Items, Items, Ints]:
    """The paths from some items, up to the first that is `last`, as (start, end, length)."""
    found = [(items, items)]
    while len(items):
        starts, ends = found[-1]
        open_paths = np.flatnonzero(~last[ends])
        path, above = parents.of_each(ends[open_paths])
        items, above = distinct_pairs(starts[open_paths[path]], above)
        found.append((items, above))
    starts, ends = map(np.concatenate, zip(*found))
    return starts, ends, owners(np.array([len(each) for each, _ in found]))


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


def on_levels(session: Session, levels: Sequence[str], option: str = "levels") -> list[int]:
    """The ids of the items on these levels, each given by its number or its column's name."""
    known = [level for (level,) in session.rows("catalog.levels") if level is not None]
    if unknown := [level for level in levels if level not in known]:
        raise OptionError(
            f"{option}: there is no level {unknown[0]!r}. There are {', '.join(known)}."
        )
    return [item_id for (item_id,) in session.rows("catalog.on_levels", {"levels": list(levels)})]


def lineage_of(session: Session, ids: Items) -> dict[str, Items]:
    """The pairs (item_id, ancestor_id) for all that is at or under these items."""
    ancestors = session.send("ancestors", {"item_id": ids})
    return session.arrays(session.sql("catalog.lineage", ancestors=ancestors))


def ancestors_of(session: Session, ids: Sequence[int]) -> set[int]:
    """The ids of these items and of all that is above them."""
    return {item_id for (item_id,) in session.rows("catalog.ancestors", {"ids": list(ids)})}


def sold_ids(session: Session) -> Items:
    """The ids of the items that some basket holds."""
    return session.arrays(session.sql("catalog.sold_ids"))["item_id"]


def attribute_ids(session: Session) -> Items:
    """The ids of the items of the form `column=value`, which add nothing to a basket's size."""
    return session.arrays(session.sql("catalog.attribute_ids"))["item_id"]


def item_with_two_parents(session: Session) -> str | None:
    """Some item that makes the taxonomy a DAG, if it is one."""
    return session.value("catalog.item_with_two_parents")  # type: ignore[no-any-return]
