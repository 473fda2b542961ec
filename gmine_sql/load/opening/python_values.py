"""Turns lists, dicts and pandas frames into columns whose types DuckDB need not guess."""

import io
import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from gmine_sql.errors import InputError
from gmine_sql.load.opening.source_table import Column, stem
from gmine_sql.options import item_text

ValuesByColumn = dict[str, Sequence[object]]
"""The values of each column, under its name."""
_NAMELESS = "One-hot rows have no item names. Pass a frame with the names as its columns."


def library_of(source: object) -> str:
    """The package that an object's class comes from, such as pandas, found without importing it."""
    return type(source).__module__.partition(".")[0]


def rereadable(source: object) -> object:
    """A source that can be looked at more than once."""
    if isinstance(source, io.IOBase):
        raise InputError("Cannot read an open file. Pass its path.")
    is_stream = hasattr(source, "__arrow_c_stream__")
    return list(source) if isinstance(source, Iterator) and not is_stream else source


def plain_collection(
    source: object, wanted: Sequence[Column], usual: Collection[str]
) -> Iterable[Any] | None:
    """The source if it is a collection of baskets or of edges, and not files or a table."""
    if isinstance(source, str | bytes) or not isinstance(source, Iterable):
        return None
    if library_of(source) == "pandas":
        return None if hasattr(source, "columns") else source
    if hasattr(source, "__arrow_c_stream__") or library_of(source) == "polars":
        return None
    if isinstance(source, Mapping):
        has_names = wanted or (len(source) > 1 and all(stem(str(key)) in usual for key in source))
        return None if has_names and all(map(_is_many, source.values())) else source
    if isinstance(source, list | tuple) and source:
        return None if all(isinstance(x, str | os.PathLike | Mapping) for x in source) else source
    return source


def basket_pairs(baskets: Iterable[object]) -> Iterator[tuple[object, object]]:
    """(key, item) for each item, and (key, None) for an empty basket."""
    if _is_matrix_of_flags(baskets):
        raise InputError(_NAMELESS)
    for key, basket in baskets.items() if isinstance(baskets, Mapping) else enumerate(baskets, 1):
        if _is_many(basket):
            items = list(basket) or [None]
            if isinstance(items[0], bool | np.bool_):
                raise InputError(_NAMELESS)
            while len(items) > 1 and not (_text(items[-1]) or "").strip():
                items.pop()  # The rows of a wide table are padded.
            yield from ((key, item) for item in items)
        elif item_text(basket) is None:
            yield key, None
        else:
            raise InputError(f"Basket {key} is {basket!r}, and not a list of items.")


def _is_matrix_of_flags(baskets: Any) -> bool:
    """Whether rows of equal length hold only 0 and 1, and so often that they are no item names."""
    if isinstance(baskets, np.ndarray) and baskets.ndim == 2:
        return bool(np.isin(baskets, (0, 1)).all())
    rows = baskets.values() if isinstance(baskets, Mapping) else baskets
    return (
        isinstance(rows, Collection)
        and all(
            isinstance(row, list | tuple | np.ndarray)
            and all(isinstance(cell, Real) and cell in (0, 1) for cell in row)
            for row in rows
        )
        and len(set(map(len, rows))) == 1
        and any(len(set(row)) < len(row) for row in rows)
    )


def edge_pairs(edges: Iterable[object]) -> Iterator[Sequence[object]]:
    """(child, parent) for each edge of a list of pairs, or of a dict from child to parent."""
    for edge in edges.items() if isinstance(edges, Mapping) else edges:
        pair = list(edge) if isinstance(edge, list | tuple | np.ndarray) else []
        if len(pair) != 2 or any(map(_is_many, pair)):
            raise InputError(f"{edge!r} is not a (child, parent) pair.")
        yield pair


def named_columns(source: object) -> ValuesByColumn | None:
    """The columns of a dict of columns, or of a list with a dict for each row."""
    if isinstance(source, Mapping):
        columns: ValuesByColumn = {str(name): list(values) for name, values in source.items()}
        if len(set(map(len, columns.values()))) > 1:
            raise InputError(f"The columns {list(columns)} differ in length.")
        return columns
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        names = dict.fromkeys(name for row in source for name in row)
        return {str(name): [row.get(name) for row in source] for name in names}
    return None


def text_column(values: Collection[object]) -> NDArray[Any]:
    """Values as text. DuckDB would take their type from a sample, and cast the rest to it."""
    is_text = set(map(type, values)) <= {str, type(None)}
    return np.fromiter(values if is_text else map(_text, values), object, len(values))


def json_column(values: Collection[object]) -> NDArray[Any]:
    """Values as JSON, for a column that holds lists or objects."""
    cells = (json.dumps(_plain(value)) for value in values)
    return np.fromiter(cells, object, len(values))


def holds_many(values: Collection[object]) -> bool:
    """Whether any value is a list or the like. One value of each type is enough to tell."""
    return any(map(_is_many, dict(zip(map(type, values), values)).values()))


def _is_many(value: object) -> TypeGuard[Iterable[object]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _text(value: object) -> str | None:
    if type(value) in (str, int):
        return str(value)
    if _is_many(value):
        raise InputError(f"{value!r} stands where one item should.")
    return item_text(value)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if _is_many(value) else item_text(value)
