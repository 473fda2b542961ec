"""Seeded synthetic baskets over a taxonomy, after Srikant and Agrawal's Quest generator.

Patterns are drawn from all levels of a random forest. A basket is a run of patterns, each with some
members lost and each category replaced by a product under it.
"""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np

from gmine_sql.errors import GmineError, OptionError
from gmine_sql.kernels.arrays import Floats, Ints, offsets, owners, spread
from gmine_sql.options import positive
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


def generate(
    folder: str | os.PathLike[str],
    *,
    baskets: int = 10_000,
    items: int = 1000,
    levels: int | None = None,
    roots: int = 5,
    fanout: float | None = None,
    depth_ratio: float = 1.0,
    basket_size: float = 5.0,
    patterns: int = 300,
    pattern_length: float = 4.0,
    seed: int = 0,
) -> Files:
    """Write `baskets.parquet` and `taxonomy.parquet` into a folder that does not have them yet.

    `items` counts the products, which are the leaves. The forest has `levels` levels (5 if neither
    is given), or as many as `fanout` makes. `depth_ratio` is how much likelier a pattern's member
    is to come from one level than from the level above. Sizes and lengths are Poisson means.
    """
    for name, mean in {"basket_size": basket_size, "pattern_length": pattern_length}.items():
        if not mean >= 1:
            raise OptionError(f"{name} must be at least 1; got {mean!r}.")
    if not depth_ratio > 0:
        raise OptionError(f"depth_ratio must be above 0; got {depth_ratio!r}.")
    if seed < 0:
        raise OptionError(f"seed must not be negative; got {seed!r}.")
    files = Files(Path(folder, "baskets.parquet"), Path(folder, "taxonomy.parquet"))
    if existing := [path for path in files if path.exists()]:
        raise OptionError(f"{existing[0]} exists. Choose another folder, or remove it.")
    random = np.random.default_rng(seed)
    forest = _grow(random, _level_sizes(positive("items", items), levels, roots, fanout))
    shopper = _Shopper(random, forest, positive("patterns", patterns), pattern_length, depth_ratio)
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        _write(files, forest, shopper.rows(positive("baskets", baskets), basket_size))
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
    if fanout is not None and (levels is not None or not fanout > 1):
        raise OptionError(f"fanout must be above 1, and does not go with levels; got {fanout!r}.")
    if positive("roots", roots) > items:
        raise OptionError(f"roots must be at most items, {items}; got {roots}.")
    if fanout is not None:
        levels = max(2, round(math.log(items / roots, fanout)) + 1)
    levels = 5 if levels is None else positive("levels", levels)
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
