-- Bringing what an earlier version stored up to the tables of schema.sql.

-- name: columns
SELECT table_name, list(column_name ORDER BY column_index ASC)
FROM duckdb_columns()
WHERE database_name = $catalog AND lower(schema_name) = lower($schema)
GROUP BY table_name

-- name: is_read_only
SELECT readonly FROM duckdb_databases() WHERE database_name = $catalog

-- name: add_column
ALTER TABLE {g}.{table} ADD COLUMN {column} {type}

-- name: format_1_runs
-- Format 1 had a column for each option and counter. It kept the default search's prunings under
-- the paper's names, and gave Prutax's as 0 where Prutax had not run.
WITH renamed AS (
    SELECT *
        REPLACE (
            if(algorithm = 'prutax', prutax_subsets, NULL) AS prutax_subsets,
            if(algorithm = 'prutax', prutax_redundant, NULL) AS prutax_redundant,
            if(algorithm = 'prutax', prutax_parents, NULL) AS prutax_parents
        )
        RENAME (
            technique_1 AS look_aheads,
            technique_2 AS infrequent_items,
            technique_3 AS absorbed_items,
            maxconf_pruning AS weak_consequents,
            minconf_pruning AS rule_shortcuts,
            implication_pruning AS implied_branches
        )
    FROM {g}.run_rows
)
SELECT
    run_id, run_name, started_at, seconds, data_version, baskets, min_count,
    to_json(struct_pack(*COLUMNS(* EXCLUDE (
        run_id, run_name, started_at, seconds, data_version, baskets, min_count
    ))))::VARCHAR AS details
FROM renamed

-- name: replace_runs
DROP TABLE {g}.run_rows;
{create}
INSERT INTO {g}.run_rows BY NAME FROM {runs}

-- name: mark
UPDATE {g}.gmine_dataset
SET format_version = {format}, digest = {digest}, objects = string_split({objects}, ' ')

-- name: has_overlay
SELECT count(*) FROM duckdb_views() WHERE database_name = $overlay

-- name: attach_overlay
ATTACH IF NOT EXISTS ':memory:' AS {overlay} (READ_WRITE)

-- name: overlay
BEGIN;
CREATE SCHEMA IF NOT EXISTS {schema};
{tables}
{views}
COMMIT

-- name: overlay_table
CREATE OR REPLACE VIEW {schema}.{table} AS SELECT {columns} FROM {rows};

-- name: no_rows
(SELECT 1 WHERE false)

-- name: set_search_path
SET search_path = {path}
