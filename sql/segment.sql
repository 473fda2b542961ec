-- name: is_known
-- Whether the connection sees a table, view or macro of this name.
WITH names (name) AS (
    SELECT table_name FROM duckdb_tables()
    UNION ALL SELECT view_name FROM duckdb_views()
    UNION ALL SELECT function_name FROM duckdb_functions() WHERE NOT internal
)
SELECT count(*) > 0 FROM names WHERE lower(name) = lower($name)
