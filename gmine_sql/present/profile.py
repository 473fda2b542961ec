"""A first look at the data, to choose a threshold by."""

from dataclasses import dataclass

from gmine_sql.load.summaries import counted
from gmine_sql.present.displays import markup

SUPPORTS = (0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)


@dataclass(frozen=True)
class Profile:
    """The shape of the loaded data, made by `Database.profile`. It prints as a table.

    With a `where`, only `baskets` and `frequent_items` are the segment's.

    Attributes:
        baskets: The number of baskets.
        items_per_basket: How many items a basket has on average.
        items: The number of items sold.
        categories: The number of categories in the taxonomy.
        levels: The number of levels.
        frequent_items: For each of a range of supports, a tuple of the support, the number of
            baskets that it stands for, and how many items and categories reach it.

    Example:
        >>> import gmine_sql
        >>> with gmine_sql.connect() as db:
        ...     _ = db.load_transactions([["tea", "jam"], ["tea", "jam"], ["tea"], ["oats"]])
        ...     profile = db.profile()
        >>> profile.baskets, profile.items_per_basket, profile.frequent_items[0]
        (4, 1.5, (0.5, 2, 2))
    """

    baskets: int
    items_per_basket: float
    items: int
    categories: int
    levels: int
    frequent_items: list[tuple[float, int, int]]

    def __str__(self) -> str:
        rows = [
            f"{share:<7g}{count:>12,}{items:>18,}" for share, count, items in self.frequent_items
        ]
        return "\n".join([*self._shape(), "", "support     baskets  frequent g-items", *rows])

    def _repr_html_(self) -> str:
        most = max([1, *(items for _, _, items in self.frequent_items)])
        rows = [
            [f"{share:g}", f"{count:,}", f"{items:,}", markup.bar(items / most)]
            for share, count, items in self.frequent_items
        ]
        headings = ["min_support", "Baskets needed", "Frequent items and categories", ""]
        baskets, items = self._shape()
        table = markup.table(headings, rows, "<>><")
        return markup.whole(markup.title(baskets), markup.note(items), table)

    def _shape(self) -> tuple[str, str]:
        return (
            f"{self.baskets:,} baskets, with {self.items_per_basket:.1f} items on average",
            f"{self.items:,} items sold and {self.categories:,} categories, "
            f"on {counted(self.levels, 'level')}",
        )
