-- Evaluating a user's condition on the baskets.

-- name: with_keys
SELECT * FROM (SELECT basket_no, basket FROM {g}.basket_rows) LEFT JOIN {g}.basket_attributes USING (basket_no)

-- name: verdicts
SELECT basket_no, (
{condition}
) AS is_met
FROM {attributes} AS baskets

-- name: type_of_verdicts
SELECT typeof(is_met) FROM {verdicts} LIMIT 1

-- name: met
(SELECT basket_no FROM {verdicts} WHERE is_met)

-- name: is_known
-- Whether the connection sees a table, view or macro of this name.
WITH names (name) AS (
    SELECT table_name FROM duckdb_tables()
    UNION ALL SELECT view_name FROM duckdb_views()
    UNION ALL SELECT function_name FROM duckdb_functions() WHERE NOT internal
)
SELECT count(*) > 0 FROM names WHERE lower(name) = lower($name)

-- name: columns
-- Of a table or view of this name. A temporary one comes first, as it does in a query.
SELECT column_name, data_type
FROM duckdb_columns()
WHERE lower(table_name) = lower($name)
QUALIFY dense_rank() OVER (ORDER BY database_name <> 'temp', table_oid DESC) = 1
ORDER BY column_index
