"""The array layouts that pass between drivers, counters and kernels."""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

Items: TypeAlias = NDArray[np.int32]
"""G-items by number. Numbers start at 1."""

Sets: TypeAlias = NDArray[np.int32]
"""One set of g-items a row. A 0, in any column, is an empty place."""


class Ragged(NamedTuple):
    """A list of g-items for each key: those of key k are `values[starts[k]:starts[k + 1]]`.

    This is the compressed sparse row layout. Baskets by number, and ancestors by g-item, have it.

    >>> baskets = Ragged.from_lists([[1, 2], [], [2]])
    >>> baskets.starts.tolist(), baskets.values.tolist(), baskets.of(2).tolist()
    ([0, 2, 2, 3], [1, 2, 2], [2])
    """

    starts: Ints
    values: Items

    @classmethod
    def from_pairs(cls, keys: NDArray[np.integer], values: NDArray[np.integer], size: int) -> Self:
        """Group values under their keys, which lie in `range(size)`: sorted, and each once."""
        keys, values = distinct_pairs(keys, values)
        return cls(offsets(np.bincount(keys, minlength=size)), values)

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int]]) -> Self:
        """The layout of a few lists that are written out, as in the kernels' examples."""
        values = np.array([value for each in lists for value in each], np.int32)
        return cls(offsets(np.array([len(each) for each in lists])), values)

    def of(self, key: int) -> Items:
        """The values of one key."""
        return self.values[self.starts[key] : self.starts[key + 1]]

    def of_each(self, keys: NDArray[np.integer]) -> tuple[Ints, Items]:
        """Every value of some keys, as (position in `keys`, value)."""
        owner, position = spread(self.starts[keys], self.starts[keys + 1])
        return owner, self.values[position]

    def padded(self, step: int) -> "Ragged":
        """The same lists, filled up with zeros to a positive multiple of `step`."""
        sizes = np.diff(self.starts)
        starts = offsets(np.maximum(sizes + -sizes % step, step))
        values = np.zeros(starts[-1], np.int32)
        values[spread(starts[:-1], starts[:-1] + sizes)[1]] = self.values
        return Ragged(starts, values)

    def only(self, chosen: Mask) -> "Ragged":
        """The same lists with only the chosen values."""
        is_kept = chosen[self.values]
        return Ragged(offsets(is_kept)[self.starts], self.values[is_kept])

    def turned(self) -> "Ragged":
        """For each value, its keys. Values must be keys too."""
        return Ragged.from_pairs(self.values, self.keys(), len(self.starts) - 1)

    def keys(self) -> Ints:
        """The key of each value."""
        return owners(np.diff(self.starts))


def distinct_pairs(
    firsts: NDArray[np.integer], seconds: NDArray[np.integer]
) -> tuple[Items, Items]:
    """The pairs (`firsts[i]`, `seconds[i]`), sorted and each once, as two arrays again."""
    pairs = np.sort(firsts.astype(np.int64) << 32 | seconds)
    pairs = np.append(pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]])
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)


def offsets(sizes: NDArray[np.integer] | Mask) -> Ints:
    """Where pieces of these sizes start when laid end to end, and where the last one stops."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners(sizes: NDArray[np.integer]) -> Ints:
    """For pieces of these sizes laid end to end, the piece that each place belongs to."""
    return np.repeat(np.arange(len(sizes)), sizes)


def spread(start: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges `start[i]:stop[i]`, as (i, position)."""
    sizes = stop - start
    owner = owners(sizes)
    return owner, np.arange(len(owner)) + (start - offsets(sizes)[:-1])[owner]
