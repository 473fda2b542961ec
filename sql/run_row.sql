-- A run's own row, in `run_rows`.

-- name: overwrite
-- The unique index on `run_name` keeps DuckDB from ever reclaiming a deleted row of this table. So a
-- run that replaces another takes over its row.
UPDATE {g}.run_rows SET {assignments} WHERE run_id = {replaced}
