"""Carries tables between NumPy, DuckDB and other libraries as Arrow streams, without pyarrow."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

import duckdb
import nanoarrow
import numpy as np
from numpy.typing import NDArray

from gmine_sql.kernels.arrays import Ragged

Columns: TypeAlias = Mapping[str, NDArray[Any] | Ragged]


class ArrowStream:
    """Shows DuckDB only the Arrow C stream of a frame, or of another connection's relation."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)

    def release(self) -> None:
        """Let go of the table. DuckDB holds on to this wrapper until its transaction ends."""
        self._table = None


def arrow_table(columns: Columns) -> ArrowStream:
    """A table that shares the arrays' memory. A `Ragged` is a column of lists."""
    arrays = {name: _arrow_array(column) for name, column in columns.items()}
    kind = nanoarrow.struct({name: array.schema for name, array in arrays.items()})
    rows = len(next(iter(arrays.values())))
    table = nanoarrow.c_array_from_buffers(kind, rows, [None], children=arrays.values())
    return ArrowStream(nanoarrow.Array(table))


def batches(table: object) -> Iterator[list[NDArray[Any]]]:
    """Read a table of numbers, some rows at a time. A column of lists comes end to end."""
    with _errors_as_duckdbs():
        for batch in filter(len, nanoarrow.c_array_stream(table)):
            columns = (each.child(0) if each.n_children else each for each in batch.children)
            yield [np.asarray(column.view().buffer(1)) for column in columns]


def held_rows(relation: duckdb.DuckDBPyRelation) -> ArrowStream:
    """Run a relation once, and keep its rows to be read any number of times."""
    with _errors_as_duckdbs():
        return ArrowStream(nanoarrow.Array(relation))


@contextmanager
def _errors_as_duckdbs() -> Iterator[None]:
    """A stream passes on only the text of DuckDB's error."""
    try:
        yield
    except RuntimeError as error:
        lacks_memory = "Out of Memory" in str(error)
        raise (duckdb.OutOfMemoryException if lacks_memory else duckdb.Error)(str(error)) from error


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
