"""Carries a table from one library or connection to another, without pyarrow."""

from typing import Any


class ArrowStream:
    """Shows DuckDB only the Arrow C stream of a frame, or of another connection's relation."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._table.__arrow_c_stream__(requested_schema)
