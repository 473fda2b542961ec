"""What a load read, and what it left out."""

from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True, kw_only=True)
class _Summary:
    rows: int
    """Read from the source, without blank rows."""
    duplicates: int
    """Rows that repeated another, or one already loaded, and were merged with it."""
    left_out: dict[str, int] = field(default_factory=dict)
    """The number of rows for each reason."""
    left_out_examples: dict[str, list[str]] = field(default_factory=dict)
    missing_from_taxonomy: int = 0
    """Sold items that the taxonomy lacks. Each is its own root. 0 if there is no taxonomy."""
    missing_examples: list[str] = field(default_factory=list)
    lookalikes: list[list[str]] = field(default_factory=list)
    """Names that were kept apart but differ only in spelling, such as by letter case. Sought among
    the items and categories of text files, and the categories of level columns."""

    def _with_skipped(self, lines: dict[str, list[str]]) -> Self:
        """This summary, with the lines of text files that were no data as rows left out."""
        sizes = {reason: len(each) for reason, each in lines.items()}
        examples = {reason: list(dict.fromkeys(each))[:3] for reason, each in lines.items()}
        return replace(
            self,
            left_out=sizes | self.left_out,
            left_out_examples=examples | self.left_out_examples,
        )

    def _notes(self) -> list[str]:
        notes = [f"{counted(self.duplicates, 'duplicate row')} merged"] * bool(self.duplicates)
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
    """Of `load_transactions`."""

    baskets: int
    """In the source."""
    items: int
    total_baskets: int
    """In the database, after the load."""
    replaced: int = 0
    """Stored baskets whose items or amounts were corrected, or that a named load has dropped."""

    def __str__(self) -> str:
        baskets, items = counted(self.baskets, "basket"), counted(self.items, "item")
        line = f"Read {counted(self.rows, 'row')}: {baskets} of {items}"
        if self.total_baskets != self.baskets:
            line += f", which makes {self.total_baskets:,} in all"
        replaced = [f"{counted(self.replaced, 'stored basket')} replaced"] * bool(self.replaced)
        return "\n  ".join([line, *replaced, *self._notes()])


@dataclass(frozen=True, kw_only=True)
class TaxonomySummary(_Summary):
    """Of `load_taxonomy`. The numbers of g-items, roots and levels are those after the load."""

    items: int
    roots: int
    levels: int

    def __str__(self) -> str:
        shape = f"{counted(self.items, 'g-item')} on {counted(self.levels, 'level')}"
        return "\n  ".join(
            [f"Taxonomy: {shape}, under {counted(self.roots, 'root')}", *self._notes()]
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _such_as(examples: list[str]) -> str:
    return f" (such as {', '.join(map(repr, examples))})" if examples else ""
