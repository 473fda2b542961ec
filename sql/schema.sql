-- The stored format. Public names are documented in docs/tables.md.
-- Here and in the other files, {g} is gmine's schema. gmine_sql/store/templates.py explains the braces.
--
-- To add a table or a column, write it here, a column at the end of its table. Files that lack it
-- gain it when they are next opened, with NULL in every row. Write no comma within a column's type.

-- name: tables
-- One row. `data_version` rises whenever the baskets or the taxonomy change. `digest` stands for the
-- text that last defined the tables and views, and `objects` lists their names.
CREATE TABLE {g}.gmine_dataset (
    format_version INTEGER,
    data_version BIGINT,
    baskets BIGINT,
    held_in VARCHAR,
    digest VARCHAR,
    objects VARCHAR[],
    value_column VARCHAR,
    customer_column VARCHAR
);

-- Sold items and categories share one numbering.
CREATE TABLE {g}.item_names (item_id INTEGER, item VARCHAR);

-- `attribute` is the column's name for an item of the form `column=value`.
CREATE TABLE {g}.sold_items (item_id INTEGER, baskets BIGINT, label VARCHAR, attribute VARCHAR);

-- A row for each basket, with each item once. `load_name` is NULL where the source had keys.
-- `item_values` is aligned with `item_ids`, or NULL where no values were loaded.
CREATE TABLE {g}.basket_rows (
    basket_no BIGINT,
    load_name VARCHAR,
    basket VARCHAR,
    item_ids INTEGER[],
    item_values DOUBLE[]
);

-- Gains a column for each name in `keep`.
CREATE TABLE {g}.basket_attributes (basket_no BIGINT);

-- Every node of the taxonomy is a child at least once: a root has a NULL parent.
CREATE TABLE {g}.taxonomy_edges (child_id INTEGER, parent_id INTEGER);
CREATE TABLE {g}.taxonomy_labels (item_id INTEGER, label VARCHAR, level_name VARCHAR);

-- The closure of the nodes that have children, by the shortest and the longest path.
CREATE TABLE {g}.category_closure (category_id INTEGER, ancestor_id INTEGER, distance INTEGER, longest INTEGER);

-- The last three columns are JSON objects. `details` has the run's options, totals and counters.
CREATE TABLE {g}.run_rows (
    run_id BIGINT,
    run_name VARCHAR UNIQUE,
    started_at TIMESTAMP,
    seconds DOUBLE,
    data_version BIGINT,
    baskets BIGINT,
    min_count BIGINT,
    details VARCHAR,
    plan VARCHAR,
    search_for_findings VARCHAR
);

-- A run's own frequent g-items, numbered from 1 in the order of their names.
CREATE TABLE {g}.run_items (
    run_id BIGINT,
    item_no INTEGER,
    item VARCHAR,
    label VARCHAR,
    count BIGINT,
    allowed BOOLEAN,
    parent_nos INTEGER[],
    ancestor_nos INTEGER[]
);

-- The baskets of a run that had a `where`.
CREATE TABLE {g}.run_baskets (run_id BIGINT, basket_no BIGINT);

-- Itemsets and candidates. A false positive has no `itemset_id`, and a g-item that extends it.
CREATE TABLE {g}.itemset_rows (
    run_id BIGINT,
    itemset_id BIGINT,
    candidate_id BIGINT,
    item_nos INTEGER[],
    count BIGINT,
    witness_no INTEGER
);

CREATE TABLE {g}.rule_rows (
    run_id BIGINT,
    rule_id BIGINT,
    antecedent_nos INTEGER[],
    consequent_nos INTEGER[],
    count BIGINT,
    antecedent_count BIGINT,
    consequent_count BIGINT,
    shared_count BIGINT,
    improvement DOUBLE,
    interest DOUBLE,
    focus_no INTEGER,
    focus_lift DOUBLE
);

-- A run's findings. `rule_id` is set where the same rule is also in `rule_rows`.
CREATE TABLE {g}.finding_rows (
    run_id BIGINT,
    rank BIGINT,
    antecedent_nos INTEGER[],
    consequent_no INTEGER,
    count BIGINT,
    antecedent_count BIGINT,
    consequent_count BIGINT,
    shared_count BIGINT,
    improvement DOUBLE,
    interest DOUBLE,
    expected_count DOUBLE,
    q_value DOUBLE,
    customers BIGINT,
    excess_value DOUBLE,
    rule_id BIGINT
);

-- The nodes of a run that had `trace=True`. `counts` is aligned with `itemsets`.
CREATE TABLE {g}.trace_rows (
    run_id BIGINT,
    node_id BIGINT,
    tree VARCHAR[],
    depth INTEGER,
    node VARCHAR,
    itemsets VARCHAR[][],
    counts BIGINT[],
    outcome VARCHAR
);

CREATE TABLE {g}.batches (
    run_id BIGINT,
    batch_id BIGINT,
    counted_in VARCHAR,
    nodes BIGINT,
    counts BIGINT,
    seconds DOUBLE,
    sql VARCHAR
);

-- name: create
CREATE SCHEMA IF NOT EXISTS {g};
CREATE SEQUENCE {g}.run_ids;
{tables}
INSERT INTO {g}.gmine_dataset (format_version, data_version, baskets, held_in, digest, objects)
VALUES ({format}, 0, 0, 'duckdb', {digest}, string_split({objects}, ' '))

-- name: objects
SELECT lower(table_name) FROM duckdb_tables() WHERE database_name = {catalog} AND lower(schema_name) = lower({schema})
UNION ALL
SELECT lower(view_name) FROM duckdb_views() WHERE database_name = {catalog} AND lower(schema_name) = lower({schema}) AND NOT internal
UNION ALL
SELECT lower(sequence_name) FROM duckdb_sequences() WHERE database_name = {catalog} AND lower(schema_name) = lower({schema})
UNION ALL
SELECT lower(function_name) FROM duckdb_functions() WHERE database_name = {catalog} AND lower(schema_name) = lower({schema}) AND NOT internal

-- name: has_schema
SELECT count(*) FROM duckdb_schemas() WHERE database_name = {catalog} AND lower(schema_name) = lower({schema})

-- name: has_dataset
SELECT count(*) FROM duckdb_tables()
WHERE database_name = {catalog} AND lower(schema_name) = lower({schema})
    AND table_name = 'gmine_dataset' AND contains(sql, 'format_version')

-- name: state
-- Every column, since which there are depends on the format.
FROM {g}.gmine_dataset

-- name: dataset
SELECT data_version, baskets, held_in, value_column, customer_column FROM {g}.gmine_dataset
