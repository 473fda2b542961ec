"""Carries tables between NumPy, DuckDB and other libraries as Arrow streams, without pyarrow."""

import ctypes
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import duckdb
import nanoarrow
import numpy as np
from nanoarrow.c_array import allocate_c_array
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ragged

ArrowColumns: TypeAlias = Mapping[str, NDArray[Any] | Ragged]


class ArrowStream:
    """Shows DuckDB only the Arrow C stream of a frame, or of another connection's relation."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def release(self) -> None:
        """Let go of the table. DuckDB holds on to this wrapper until its transaction ends."""
        self._table = None


def arrow_table(columns: ArrowColumns) -> ArrowStream:
    """A table that shares the arrays' memory. A `Ragged` is a column of lists."""
    arrays = {name: _arrow_array(column) for name, column in columns.items()}
    kind = nanoarrow.struct({name: array.schema for name, array in arrays.items()})
    rows = len(next(iter(arrays.values())))
    table = nanoarrow.c_array_from_buffers(kind, rows, [None], children=arrays.values())
    return ArrowStream(nanoarrow.Array(table))


def batches(table: object) -> Iterator[list[NDArray[Any]]]:
    """Read a table of numbers, some rows at a time. A column of lists comes end to end."""
    for batch in filter(len, _pulled(nanoarrow.c_array_stream(table))):
        columns = (each.child(0) if each.n_children else each for each in batch.children)
        yield [np.asarray(column.view().buffer(1)) for column in columns]


def held_rows(table: object) -> ArrowStream:
    """Read a relation or a frame once, and keep its rows, uncopied, to be read again and again."""
    stream = nanoarrow.c_array_stream(table)
    chunks = list(_pulled(stream)) or [nanoarrow.c_array([], stream.get_schema())]
    return ArrowStream(nanoarrow.Array.from_chunks(chunks, validate=False))


class _StreamCallbacks(ctypes.Structure):
    """The start of `struct ArrowArrayStream`, as Arrow's C stream interface defines it."""

    _fields_ = (
        ("get_schema", ctypes.c_void_p),
        ("get_next", ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)),
        ("get_last_error", ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_void_p)),
    )


def _pulled(stream: Any) -> Iterator[Any]:
    """The batches of a nanoarrow stream, each fetched with Python's global lock released.

    nanoarrow keeps that lock while it waits. The threads of DuckDB 1.5 need it to read a frame, so
    each would wait for the other for ever.
    """
    address, schema = stream._addr(), stream.get_schema()
    callbacks = _StreamCallbacks.from_address(address)
    while True:
        batch = allocate_c_array(schema)
        if callbacks.get_next(address, batch._addr()):
            cause = (callbacks.get_last_error(address) or b"").decode(errors="replace")
            raise (duckdb.OutOfMemoryException if "Out of Memory" in cause else duckdb.Error)(cause)
        if not batch.is_valid():
            return
        yield batch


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
