"""The DuckDB side: connection, schema, catalog and result tables."""
