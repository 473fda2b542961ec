"""Which g-items have a sold item under both. The taxonomy alone makes those occur together."""

from gmine_sql.kernels.arrays import Items, Ragged, distinct_pairs
from gmine_sql.store.catalog import Survey


def overlaps_of(survey: Survey, sold_ids: Items) -> Ragged:
    """For each g-item, those that it overlaps, itself included.

    In a forest these are its ancestors and descendants. In a DAG, kefir makes dairy overlap drinks.
    """
    owner, nearest = survey.nearest_items.of_each(sold_ids)
    # Two g-items overlap if they are at or above two nearest g-items, maybe the same, of one item.
    at, other = survey.nearest_items.of_each(sold_ids[owner])
    return survey.taxonomy.overlaps(*distinct_pairs(nearest[at], other))
