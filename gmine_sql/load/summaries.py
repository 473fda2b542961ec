"""What a load read, and what it left out."""

from dataclasses import dataclass, field, replace
from typing import TypeVar


@dataclass(frozen=True, kw_only=True)
class _Summary:
    """The fields that both kinds of load report. The public classes describe them."""

    rows: int
    duplicates: int
    left_out: dict[str, int] = field(default_factory=dict)
    left_out_examples: dict[str, list[str]] = field(default_factory=dict)
    missing_from_taxonomy: int = 0
    missing_examples: list[str] = field(default_factory=list)
    lookalikes: list[list[str]] = field(default_factory=list)

    def _notes(self) -> list[str]:
        """A line for each thing that the user may want to look into."""
        notes = []
        if self.duplicates:
            notes.append(f"{counted(self.duplicates, 'duplicate row')} merged")
        for reason, rows in self.left_out.items():
            examples = _such_as(self.left_out_examples[reason])
            notes.append(f"{counted(rows, 'row')} left out: {reason}{examples}")
        if self.missing_from_taxonomy:
            items = counted(self.missing_from_taxonomy, "item")
            notes.append(f"{items} missing from the taxonomy{_such_as(self.missing_examples)}")
        if self.lookalikes:
            names = counted(len(self.lookalikes), "name")
            notes.append(
                f"{names} spelled in several ways, kept apart{_such_as(self.lookalikes[0])}"
            )
        return notes


@dataclass(frozen=True, kw_only=True)
class LoadSummary(_Summary):
    """What `load_transactions` read and what it left out. Print it to see that in a few lines.

    Attributes:
        rows: The rows that were read from the source, without blank ones.
        baskets: The baskets in the source.
        items: The distinct items in the source.
        total_baskets: The baskets in the database after the load.
        replaced: The stored baskets whose items or amounts were corrected, or that were dropped
            because a load of the same name no longer has them.
        duplicates: The rows that repeated another, or one already loaded, and were merged with it.
        left_out: For each reason, such as "no item", the number of rows that were not loaded.
        left_out_examples: For each of those reasons, up to three examples.
        missing_from_taxonomy: How many of the items the taxonomy lacks. Each of them is its own
            root. It is 0 if there is no taxonomy.
        missing_examples: Up to three of those items.
        lookalikes: Groups of items that were kept apart but differ only in spelling, such as by
            letter case. They are sought in text files.

    >>> import gmine_sql
    >>> with gmine_sql.connect() as db:
    ...     summary = db.load_transactions([["tea", "jam", "tea"], ["tea"]])
    >>> print(summary)
    Read 4 rows: 2 baskets of 2 items
      1 duplicate row merged
    >>> summary.baskets, summary.left_out
    (2, {})
    """

    baskets: int
    items: int
    total_baskets: int
    replaced: int = 0

    def __str__(self) -> str:
        baskets, items = counted(self.baskets, "basket"), counted(self.items, "item")
        lines = [f"Read {counted(self.rows, 'row')}: {baskets} of {items}"]
        if self.total_baskets != self.baskets:
            lines[0] += f", which makes {self.total_baskets:,} in all"
        if self.replaced:
            lines.append(f"{counted(self.replaced, 'stored basket')} replaced")
        return "\n  ".join([*lines, *self._notes()])


@dataclass(frozen=True, kw_only=True)
class TaxonomySummary(_Summary):
    """What `load_taxonomy` read and what it left out. Print it to see that in a few lines.

    Attributes:
        rows: The rows that were read from the source, without blank ones.
        items: The items and categories of the whole taxonomy after the load.
        roots: How many of those have no parent.
        levels: The levels of its longest branch, counting both the root and the item.
        duplicates: The rows that repeated another, and were merged with it.
        left_out: For each reason, such as "no child", the number of rows that were not loaded.
        left_out_examples: For each of those reasons, up to three examples.
        missing_from_taxonomy: How many sold items the taxonomy lacks. Each is its own root.
        missing_examples: Up to three of those items.
        lookalikes: Groups of categories that were kept apart but differ only in spelling, such as
            by letter case. They are sought in text files, level columns and paths.

    >>> import gmine_sql
    >>> with gmine_sql.connect() as db:
    ...     summary = db.load_taxonomy([("tea", "drinks"), ("milk", "drinks")])
    >>> print(summary)
    Taxonomy: 3 g-items on 2 levels, under 1 root
    >>> summary.items, summary.roots
    (3, 1)
    """

    items: int
    roots: int
    levels: int

    def __str__(self) -> str:
        size = f"{counted(self.items, 'g-item')} on {counted(self.levels, 'level')}"
        return "\n  ".join(
            [f"Taxonomy: {size}, under {counted(self.roots, 'root')}", *self._notes()]
        )


_AnySummary = TypeVar("_AnySummary", bound=_Summary)


def with_skipped_lines(summary: _AnySummary, lines: dict[str, list[str]]) -> _AnySummary:
    """The summary, with the lines of text files that were no data among the rows left out."""
    sizes = {reason: len(each) for reason, each in lines.items()}
    examples = {reason: list(dict.fromkeys(each))[:3] for reason, each in lines.items()}
    return replace(
        summary,
        left_out=sizes | summary.left_out,
        left_out_examples=examples | summary.left_out_examples,
    )


def counted(number: int, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "basket"), counted(1200, "basket")
    ('1 basket', '1,200 baskets')
    """
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _such_as(examples: list[str]) -> str:
    return f" (such as {', '.join(map(repr, examples))})" if examples else ""
