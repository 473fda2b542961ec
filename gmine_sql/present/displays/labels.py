"""What a display calls the g-items that it shows."""

from collections.abc import Iterable

from gmine_sql.store.session import Session


def labels_of(session: Session, items: Iterable[str]) -> dict[str, str]:
    """By name, each g-item's label. One that has left the database since keeps its name."""
    labels = {item: item for item in items}
    with session.operation(write=False):
        return labels | dict(session.rows("present/affinities.labels", {"items": list(labels)}))
