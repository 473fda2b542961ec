"""Fills in the queries that make the SQL counter's blocks and count in them, for each engine.

A block has a column for each of its words, so these queries repeat some parts for each word.
"""

from abc import ABC, abstractmethod

from gmine_sql.count.engine import Engine
from gmine_sql.store.templates import template

LONG_HEAD = 12
"""Spark's plan for a head with more members than this would take too long to compile."""
_NEXT_LINE = "\n        "
"""Each repetition takes a line, at the depth at which such fields stand in the `.sql` files."""


def word_columns(name: str, width: int) -> str:
    """A named part for each word j of a block that is `width` words wide, with commas between."""
    return f",{_NEXT_LINE}".join(template(name).format(j=j, width=width) for j in range(width))


def word_sum(name: str, width: int) -> str:
    """The sum of a named part over the words j of a block."""
    return f"{_NEXT_LINE}+ ".join(template(name).format(j=j) for j in range(width))


class BlockQueries(ABC):
    """The two queries that differ among engines. Both still need `dialect.rendered`."""

    def __init__(self, engine: Engine, width: int) -> None:
        self._engine, self._width = engine, width
        names = ("baskets", "nearest_items", "lineage", "blocks", "heads", "wanted")
        self._fields: dict[str, object] = {name: engine.table(name) for name in names} | {
            "width": width,
            "bit": template("count/counter.bit"),
            "block_words": word_columns("count/counter.block_word", width),
        }

    @abstractmethod
    def layout(self, first: int, last: int, items: int) -> str:
        """The blocks of the baskets from `first` to `last`, for a run with so many g-items."""

    @abstractmethod
    def counts(self, head_length: int) -> str:
        """The counts of a batch whose table of heads has columns for so many members."""


class DuckDbBlockQueries(BlockQueries):
    """A row of `blocks` holds one g-item's words, and a batch is joined to them by g-item."""

    def layout(self, first: int, last: int, items: int) -> str:
        return template("count/counter.layout").format(
            first=first,
            last=last,
            united_words=word_columns("count/counter.united_word", self._width),
            **self._fields,
        )

    def counts(self, head_length: int) -> str:
        scans = self._engine.scans_per_query
        some_blocks = [
            template("count/counter.some_blocks").format(scan=scan, scans=scans, **self._fields)
            for scan in range(scans)
        ]
        return template("count/counter.counts").format(
            filter_words=word_columns("count/counter.filter_word", self._width),
            any_filter=f"{_NEXT_LINE}| ".join(f"f{j}" for j in range(self._width)),
            scans=f"{_NEXT_LINE}UNION ALL ".join(some_blocks),
            sum_of_found=word_sum("count/counter.found", self._width),
            **self._fields,
        )


class SparkBlockQueries(BlockQueries):
    """A row of `blocks` holds all g-items' words, and a batch is broadcast to each row."""

    def layout(self, first: int, last: int, items: int) -> str:
        return template("count/spark.layout").format(
            items=items,
            present_words=word_columns("count/spark.present_word", self._width),
            absent_words=word_columns("count/spark.absent_word", self._width),
            **self._fields,
        )

    def counts(self, head_length: int) -> str:
        filtered = self._filtered if head_length <= LONG_HEAD else self._filtered_by_long_heads
        return template("count/spark.counts").format(
            filtered=filtered(head_length),
            sum_of_found=word_sum("count/spark.found", self._width),
            **self._fields,
        )

    def _filtered(self, head_length: int) -> str:
        member_word = template("count/spark.member_word")
        filters = [
            " & ".join(member_word.format(k=k, j=j) for k in range(head_length))
            for j in range(self._width)
        ]
        return template("count/spark.filtered").format(
            filter_words=", ".join(f"({each}) AS f{j}" for j, each in enumerate(filters)),
            any_filter=" | ".join(f"({each})" for each in filters),
            **self._fields,
        )

    def _filtered_by_long_heads(self, head_length: int) -> str:
        return template("count/spark.filtered_by_long_heads").format(
            looped_words=word_columns("count/spark.looped_word", self._width),
            head_columns=", ".join(f"h{k}" for k in range(head_length)),
            **self._fields,
        )


def block_queries(engine: Engine, width: int) -> BlockQueries:
    """The queries for an engine, on blocks that are `width` words wide."""
    if engine.dialect == "spark":
        return SparkBlockQueries(engine, width)
    return DuckDbBlockQueries(engine, width)
