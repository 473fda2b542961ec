"""The loaded items: finding them by name, and numbering those that a run may need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmine_sql.errors import OptionError
from gmine_sql.kernels.arrays import Ints, Items, Mask, Ragged
from gmine_sql.messages import Message, Option
from gmine_sql.model.taxonomy import Taxonomy
from gmine_sql.store.session import Session


@dataclass(frozen=True)
class Survey:
    """The g-items that may reach a threshold, numbered from 1 with descendants first.

    Arrays are by g-item, with a dummy at 0.

    Attributes:
        ids: Each g-item's stored `item_id`.
        name_order: Its place in the order of names.
        bounds: An upper bound on its count: the sum of the counts of the sold items under it.
        taxonomy: The parents and ancestors among these g-items.
        nearest_items: By `item_id`, the nearest g-items that an item is or is under. An item too
            rare to be a g-item still counts for its categories in this way.
        query: The SQL that found the g-items.
    """

    ids: Items
    name_order: Ints
    bounds: Ints
    taxonomy: Taxonomy
    nearest_items: Ragged
    query: str

    def members(self, items: Items) -> Ragged:
        """For each item's id, those of the given g-items that it is or is under."""
        chosen = self.taxonomy.closures.only(np.isin(np.arange(len(self.ids)), items))
        at, above = chosen.of_each(self.nearest_items.values)
        return Ragged.from_pairs(
            self.nearest_items.keys()[at], above, len(self.nearest_items.starts) - 1
        )

    @property
    def is_plain(self) -> bool:
        """Whether each g-item stands for itself alone, so that no basket holds one twice."""
        is_own = self.ids[self.nearest_items.values] == self.nearest_items.keys()
        return self.taxonomy.is_flat and bool(
            is_own.all() and np.diff(self.nearest_items.starts).max() < 2
        )

    def mask(self, ids: Sequence[int]) -> Mask:
        """The g-items with these ids. Place 0 stands for any that is not among them."""
        chosen = np.isin(self.ids, ids)
        chosen[0] = chosen.sum() < len(set(ids))
        return chosen


def survey(session: Session, min_count: int) -> Survey:
    """Number the g-items that may be in `min_count` baskets, and read their stored ancestry."""
    size = session.value("catalog.ids")
    children, parents = session.arrays(session.sql("catalog.edges")).values()
    name = "catalog.bounds" if len(parents) else "catalog.flat_bounds"
    query = session.sql(name, min_count=min_count)
    ids, bounds = session.arrays(query).values()
    categories, ancestors, longest = (
        session.arrays(session.sql("catalog.closure")).values() if len(parents) else [parents] * 3
    )

    # A g-item's longest path to a root is longer than any ancestor's, so descendants come first.
    category_level, level = np.zeros(size, np.int32), np.zeros(size, np.int32)
    np.maximum.at(category_level, categories, longest)
    np.maximum.at(level, children, category_level[parents] + 1)
    order = np.argsort(-level[ids], kind="stable")
    items = np.arange(1, len(ids) + 1, dtype=np.int32)
    number = np.zeros(size, np.int32)
    number[ids[order]] = items

    # All that is above a g-item is a g-item too, since its bound is no lower.
    kept, is_item = number[ancestors] > 0, number[children] > 0
    closure = Ragged.from_pairs(categories[kept], number[ancestors[kept]], size)
    below, their_parents = number[children[is_item]], parents[is_item]
    edge, above = closure.of_each(their_parents)
    taxonomy = Taxonomy(
        ancestors=Ragged.from_pairs(below[edge], above, len(ids) + 1),
        parents=Ragged.from_pairs(below, number[their_parents], len(ids) + 1),
    )
    edge, nearest = _nearest(closure, taxonomy).of_each(parents[~is_item])
    item_ids = np.append(ids[order], children[~is_item][edge])
    return Survey(
        ids=np.append(-1, ids[order]).astype(np.int32),
        name_order=np.append(-1, order),
        bounds=np.append(0, bounds[order]),
        taxonomy=taxonomy,
        nearest_items=Ragged.from_pairs(item_ids, np.append(items, nearest), size),
        query=query,
    )


def _nearest(closure: Ragged, taxonomy: Taxonomy) -> Ragged:
    """Of the g-items at or above each category, those that are no parent of another."""
    categories, items = closure.keys(), closure.values
    at, parents = taxonomy.parents.of_each(items)
    is_nearest = np.ones(len(items), np.bool_)
    is_nearest[np.searchsorted(categories << 32 | items, categories[at] << 32 | parents)] = False
    return Ragged.from_pairs(categories[is_nearest], items[is_nearest], len(closure.starts) - 1)


def resolve(session: Session, names: Sequence[str], option: str) -> dict[str, int]:
    """The items that names or labels stand for, as {item: id}."""
    asked = {"names": list(names)}
    named = dict(session.rows("catalog.named", asked)) if names else {}
    if all(name in named for name in names):  # Looking among the labels takes longer.
        return {name: named[name] for name in names}
    rows = session.rows("catalog.called", asked)
    items: dict[str, int] = {}
    for name in names:
        meant = {item: item_id for called, item, item_id in rows if called == name}
        if len(meant) > 1:
            raise OptionError(
                Message(
                    "{option}: {name!r} is the label of several g-items. Name one of {meant}.",
                    option=Option(option),
                    name=name,
                    meant=list(meant),
                )
            )
        if not meant:
            near = [repr(item) for (item,) in session.rows("catalog.near", {"name": name})]
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise OptionError(
                Message(
                    "{option}: there is no item or category {name!r}.{hint}",
                    option=Option(option),
                    name=name,
                    hint=hint,
                )
            )
        items |= meant
    return items


def on_levels(session: Session, levels: Sequence[str], option: str = "levels") -> list[int]:
    """The ids of the items on these levels, each given by its number or its column's name."""
    known = [level for (level,) in session.rows("catalog.levels") if level is not None]
    if unknown := [level for level in levels if level not in known]:
        raise OptionError(
            Message(
                "{option}: there is no level {unknown!r}. There are {known}.",
                option=Option(option),
                unknown=unknown[0],
                known=", ".join(known),
            )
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
