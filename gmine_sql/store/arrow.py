"""Carries tables between NumPy, DuckDB and other libraries as Arrow streams, without pyarrow."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import duckdb
import nanoarrow
import numpy as np
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ragged, offsets

Columns: TypeAlias = Mapping[str, NDArray[Any] | Ragged]


class ArrowStream:
    """Shows DuckDB only the Arrow C stream of a frame, or of another connection's relation."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)


def arrow_table(columns: Columns) -> ArrowStream:
    """A table that shares the arrays' memory. A `Ragged` is a column of lists."""
    arrays = {name: _arrow_array(column) for name, column in columns.items()}
    kind = nanoarrow.struct({name: array.schema for name, array in arrays.items()})
    rows = len(next(iter(arrays.values())))
    table = nanoarrow.c_array_from_buffers(kind, rows, [None], children=arrays.values())
    return ArrowStream(nanoarrow.Array(table))


def item_lists(table: object) -> Iterator[Ragged]:
    """Read a table of (length, list of integers), a batch of rows at a time.

    The lengths stand in for Arrow's offsets, whose layout depends on a connection's settings.
    """
    try:
        for batch in nanoarrow.c_array_stream(table):
            if len(batch):
                sizes, values = map(_values, (batch.child(0), batch.child(1).child(0)))
                yield Ragged(offsets(sizes), np.require(values, np.int32, ["C", "W"]))
    except RuntimeError as error:  # The stream passes on only the text of DuckDB's error.
        lacks_memory = "Out of Memory" in str(error)
        raise (duckdb.OutOfMemoryException if lacks_memory else duckdb.Error)(str(error)) from error


def _values(array: Any) -> NDArray[Any]:
    return np.asarray(array.view().buffer(1))


def _arrow_array(column: NDArray[Any] | Ragged) -> Any:
    if isinstance(column, Ragged):
        values, rows = _arrow_array(column.values), len(column.starts) - 1
        kind = nanoarrow.large_list(values.schema)
        return nanoarrow.c_array_from_buffers(kind, rows, [None, column.starts], children=[values])
    if column.dtype == np.bool_:
        kind, data = nanoarrow.bool_(), np.packbits(column, bitorder="little")
    else:
        kind, data = getattr(nanoarrow, column.dtype.name)(), np.ascontiguousarray(column)
    return nanoarrow.c_array_from_buffers(kind, len(column), [None, data])
