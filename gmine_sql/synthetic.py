"""Seeded synthetic baskets over a taxonomy, after Srikant and Agrawal's Quest generator.

Patterns are drawn from all levels of a random forest. A basket is a run of patterns, each with some
members lost and each category replaced by a product under it.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np

from gmine_sql.declarations import checked
from gmine_sql.errors import GmineError, OptionError
from gmine_sql.kernels.arrays import Floats, Ints, offsets, owners, spread
from gmine_sql.messages import Message
from gmine_sql.option_kinds import (
    DepthRatio,
    Fanout,
    MeanSize,
    PositiveInt,
    Seed,
)
from gmine_sql.store.database_files import quiet
from gmine_sql.store.templates import literal, template

CORRELATION = 0.5
BASKETS_AT_A_TIME = 500_000
GRID = 1 << 20
"""Weighted draws are look-ups in a table with this many places."""


class Files(NamedTuple):
    baskets: Path
    """Parquet with the columns basket_id and item."""
    taxonomy: Path
    """Parquet with the columns child and parent."""


@checked
def generate(
    folder: str | os.PathLike[str],
    *,
    baskets: PositiveInt = 10_000,
    items: PositiveInt = 1000,
    levels: PositiveInt | None = None,
    roots: PositiveInt = 5,
    fanout: Fanout | None = None,
    depth_ratio: DepthRatio = 1.0,
    basket_size: MeanSize = 5.0,
    patterns: PositiveInt = 300,
    pattern_length: MeanSize = 4.0,
    seed: Seed = 0,
) -> Files:
    """Write synthetic baskets with planted patterns, and their taxonomy, as two Parquet files.

    Args:
        folder: Gets `baskets.parquet` and `taxonomy.parquet`, which it must not have yet.
        baskets: How many baskets to make.
        items: How many products there are. They are the leaves of the taxonomy.
        levels: The height of the taxonomy. It is 5 unless this or `fanout` is given.
        roots: How many top categories there are.
        fanout: The mean number of children of a category, in place of `levels`.
        depth_ratio: How much likelier a pattern's member is to come from one level than from the
            level above.
        basket_size: The mean number of purchases in a basket.
        patterns: How many patterns to plant.
        pattern_length: The mean number of members of a pattern.
        seed: The same seed gives the same files.

    Returns:
        The two paths, as `baskets` and `taxonomy`.

    Raises:
        OptionError: A number is out of range, or one of the files exists.
        GmineError: The folder cannot be written.

    Example:
        >>> import gmine_sql, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     files = gmine_sql.generate(folder, baskets=20, items=10, patterns=5)
        ...     gmine_sql.connect().load_transactions(files.baskets).baskets
        20
    """
    files = Files(Path(folder, "baskets.parquet"), Path(folder, "taxonomy.parquet"))
    if existing := [path for path in files if path.exists()]:
        raise OptionError(f"{existing[0]} exists. Choose another folder, or remove it.")
    random = np.random.default_rng(seed)
    forest = _grow(random, _level_sizes(items, levels, roots, fanout))
    shopper = _Shopper(random, forest, patterns, pattern_length, depth_ratio)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        _write(files, forest, shopper.rows(baskets, basket_size))
    except (OSError, duckdb.Error) as error:
        raise GmineError(f"Cannot write to {folder}: {error}") from error
    return files


@dataclass(frozen=True)
class _Forest:
    """Nodes are numbered level by level, products first. Each covers the range `low` to `high` of
    the products' weights laid end to end."""

    parent: Ints
    height: Ints
    low: Floats
    high: Floats


def _level_sizes(items: int, levels: int | None, roots: int, fanout: float | None) -> list[int]:
    """From the products up to the roots."""
    if fanout is not None and levels is not None:
        raise OptionError(Message("{fanout} does not go with {levels}. Give one of the two."))
    if roots > items:
        raise OptionError(
            Message(
                "{roots} must be at most {items}, {most}; got {given}.", most=items, given=roots
            )
        )
    if fanout is not None:
        levels = max(2, round(math.log(items / roots, fanout)) + 1)
    levels = 5 if levels is None else levels
    return [round(size) for size in np.geomspace(items, roots, levels)]


def _grow(random: np.random.Generator, sizes: list[int]) -> _Forest:
    edges = np.append(0, np.cumsum(random.exponential(size=sizes[0])))
    bounds, parents, first = [edges / edges[-1]], [], offsets(np.array(sizes))
    for level, size in enumerate(sizes[1:], 1):
        children = 1 + random.multinomial(sizes[level - 1] - size, np.full(size, 1 / size))
        parents.append(first[level] + owners(children))
        bounds.append(bounds[-1][offsets(children)])
    low, high = (
        np.concatenate([each[side] for each in bounds]) for side in (np.s_[:-1], np.s_[1:])
    )
    return _Forest(
        np.concatenate([*parents, np.full(sizes[-1], -1)]), owners(np.array(sizes)), low, high
    )


class _Shopper:
    def __init__(
        self,
        random: np.random.Generator,
        forest: _Forest,
        patterns: int,
        length: float,
        depth_ratio: float,
    ) -> None:
        self._random, self._forest = random, forest
        weights = (forest.high - forest.low) / depth_ratio**forest.height
        members: list[Ints] = [np.zeros(0, np.int64)]
        for size in 1 + random.poisson(length - 1, patterns):
            inherited = random.permutation(members[-1])[
                : round(min(random.exponential(CORRELATION), 1) * size)
            ]
            fresh = random.choice(len(weights), size - len(inherited), p=weights / weights.sum())
            members.append(np.unique(np.concatenate([inherited, fresh])))
        self._members, self._starts = (
            np.concatenate(members),
            offsets(np.array(list(map(len, members[1:])))),
        )
        self._kept = 1 - np.clip(random.normal(0.5, 0.1**0.5, patterns), 0, 0.9) / 2
        popularity = np.cumsum(random.exponential(size=patterns))
        places = (np.arange(GRID) + 0.5) / GRID
        self._pattern_at = np.searchsorted(popularity / popularity[-1], places)
        self._product_at = np.searchsorted(forest.high[forest.height == 0], places)

    def rows(self, baskets: int, size: float) -> Iterator[dict[str, Ints]]:
        for first in range(0, baskets, BASKETS_AT_A_TIME):
            sizes = 1 + self._random.poisson(size - 1, min(BASKETS_AT_A_TIME, baskets - first))
            products = len(self._forest.height)
            pairs = np.sort(owners(sizes) * products + self._purchases(int(sizes.sum())))
            basket, item = np.divmod(pairs[np.append(True, pairs[1:] != pairs[:-1])], products)
            yield {"basket_id": first + 1 + basket, "item": item}

    def _purchases(self, wanted: int) -> Ints:
        """A stream of products, pattern after pattern."""
        random, forest, nodes = self._random, self._forest, np.zeros(0, np.int64)
        while len(nodes) < wanted:
            chosen = self._pattern_at[random.integers(GRID, size=wanted // 4 + 1)]
            owner, place = spread(self._starts[chosen], self._starts[chosen + 1])
            nodes = np.append(
                nodes, self._members[place[random.random(len(place)) < self._kept[chosen[owner]]]]
            )
        nodes = nodes[:wanted]
        drawn = random.uniform(forest.low[nodes], forest.high[nodes])
        return np.where(
            forest.height[nodes] == 0,
            nodes,
            self._product_at[np.minimum(drawn * GRID, GRID - 1).astype(np.int64)],
        )


def _write(files: Files, forest: _Forest, rows: Iterator[dict[str, Ints]]) -> None:
    nodes = {
        "node": np.arange(len(forest.parent)),
        "parent": forest.parent,
        "height": forest.height,
    }
    with quiet(duckdb.connect()) as connection:
        connection.register("nodes", nodes)
        connection.execute("CREATE TABLE bought (basket_id BIGINT, item INTEGER)")
        for columns in rows:
            connection.register("more", columns).execute("INSERT INTO bought FROM more")
        paths = {name: literal(str(path.absolute())) for name, path in files._asdict().items()}
        connection.execute(template("synthetic.write").format(**paths))
