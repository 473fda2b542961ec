-- The stored format. Public names are documented in docs/tables.md.

-- name: tables
CREATE SCHEMA IF NOT EXISTS {g};

-- One row. `data_version` rises whenever the baskets or the taxonomy change.
CREATE TABLE {g}.gmine_dataset AS
SELECT {format} AS format_version, 0::BIGINT AS data_version, 0::BIGINT AS baskets, 'duckdb' AS held_in;

-- Sold items and categories share one numbering.
CREATE TABLE {g}.item_names (item_id INTEGER, item VARCHAR);
CREATE TABLE {g}.sold_items (item_id INTEGER, baskets BIGINT, label VARCHAR);

-- A row for each basket, with each item once. `load_name` is NULL where the source had keys.
CREATE TABLE {g}.basket_rows (basket_no BIGINT, load_name VARCHAR, basket VARCHAR, item_ids INTEGER[]);

-- Gains a column for each name in `keep`.
CREATE TABLE {g}.basket_attributes (basket_no BIGINT);

-- Every node of the taxonomy is a child at least once: a root has a NULL parent.
CREATE TABLE {g}.taxonomy_edges (child_id INTEGER, parent_id INTEGER);
CREATE TABLE {g}.taxonomy_labels (item_id INTEGER, label VARCHAR, level_name VARCHAR);

-- The closure of the nodes that have children, by the shortest and the longest path.
CREATE TABLE {g}.category_closure (category_id INTEGER, ancestor_id INTEGER, distance INTEGER, longest INTEGER);

CREATE SEQUENCE {g}.run_ids;

CREATE TABLE {g}.run_rows (
    run_id BIGINT,
    run_name VARCHAR UNIQUE,
    started_at TIMESTAMP,
    seconds DOUBLE,
    data_version BIGINT,
    baskets BIGINT,
    min_count BIGINT,
    min_support DOUBLE,
    top_k BIGINT,
    min_confidence DOUBLE,
    itemsets VARCHAR,
    rules VARCHAR,
    algorithm VARCHAR,
    counting VARCHAR,
    batch_size BIGINT,
    sigma DOUBLE,
    memory_budget BIGINT,
    threads INTEGER,
    max_patterns BIGINT,
    max_length INTEGER,
    max_consequent INTEGER,
    "exclude" VARCHAR[],
    containing VARCHAR[],
    antecedent VARCHAR[],
    consequent VARCHAR[],
    levels VARCHAR[],
    "where" VARCHAR,
    itemset_count BIGINT,
    rule_count BIGINT,
    false_positives BIGINT,
    technique_1 BIGINT,
    technique_2 BIGINT,
    technique_3 BIGINT,
    covered_subtrees BIGINT,
    maxconf_pruning BIGINT,
    minconf_pruning BIGINT,
    implication_pruning BIGINT,
    prutax_subsets BIGINT,
    prutax_redundant BIGINT,
    prutax_parents BIGINT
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

CREATE TABLE {g}.batches (
    run_id BIGINT,
    batch_id BIGINT,
    counted_in VARCHAR,
    nodes BIGINT,
    counts BIGINT,
    seconds DOUBLE,
    sql VARCHAR
);

-- name: objects
SELECT lower(table_name) FROM duckdb_tables() WHERE database_name = $catalog AND lower(schema_name) = lower($schema)
UNION ALL
SELECT lower(view_name) FROM duckdb_views() WHERE database_name = $catalog AND lower(schema_name) = lower($schema) AND NOT internal

-- name: routines
SELECT lower(sequence_name) FROM duckdb_sequences() WHERE database_name = $catalog AND lower(schema_name) = lower($schema)
UNION ALL
SELECT lower(function_name) FROM duckdb_functions() WHERE database_name = $catalog AND lower(schema_name) = lower($schema) AND NOT internal

-- name: has_schema
SELECT count(*) FROM duckdb_schemas() WHERE database_name = $catalog AND lower(schema_name) = lower($schema)

-- name: format_version
SELECT format_version FROM {g}.gmine_dataset

-- name: dataset
SELECT data_version, baskets, held_in FROM {g}.gmine_dataset
