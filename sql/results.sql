-- Storing, reading and dropping runs.

-- name: next_run_id
SELECT nextval({sequence})

-- name: create_run_id_view
-- A view looks for the sequence in its own schema, and so needs no qualified name.
CREATE VIEW {g}.{view} AS SELECT nextval('run_ids')

-- name: read_run_id_view
FROM {g}.{view}

-- name: drop_run_id_view
DROP VIEW {g}.{view}

-- name: may_have_labels
-- Making labels takes as long as a small run. With none loaded, only a code in a category gets one.
SELECT EXISTS (FROM {g}.taxonomy_labels WHERE label IS NOT NULL)
    OR EXISTS (FROM {g}.sold_items WHERE label IS NOT NULL)
    OR EXISTS (
        FROM {found} JOIN {g}.item_names USING (item_id) JOIN {g}.taxonomy_edges ON child_id = item_id
        WHERE regexp_matches(item, '\d')
    )

-- name: labels
-- The labels of the view `items`, made for the run's g-items and those that could look like them.
WITH stems AS (SELECT stem FROM {g}.label_stems SEMI JOIN {found} USING (item_id)),
alike AS (
    FROM {g}.described_items SEMI JOIN (FROM {g}.label_stems SEMI JOIN stems USING (stem)) USING (item_id)
),
parents AS (FROM {g}.item_parents)
FROM {g}.labels_from('alike', 'parents')

-- name: no_labels
SELECT NULL::INTEGER AS item_id, NULL::VARCHAR AS label WHERE false

-- name: add_items
-- The run keeps today's labels.
INSERT INTO {g}.run_items (run_id, item_no, item, label, count, allowed, parent_nos, ancestor_nos)
SELECT {run}, item_no, item, coalesce(label, item), count, allowed, parent_nos, ancestor_nos
FROM {found}
JOIN {g}.item_names USING (item_id)
LEFT JOIN ({labels}) AS labels USING (item_id)

-- name: add_segment
INSERT INTO {g}.run_baskets (run_id, basket_no) SELECT {run}, basket_no FROM {baskets}

-- name: add_itemsets
INSERT INTO {g}.itemset_rows (run_id, itemset_id, candidate_id, item_nos, count, witness_no)
SELECT {run}, nullif(itemset_id, 0), nullif(candidate_id, 0), item_nos, count, nullif(witness_no, 0)
FROM {found}

-- name: add_rules
INSERT INTO {g}.rule_rows (
    run_id, rule_id, antecedent_nos, consequent_nos, count, antecedent_count, consequent_count,
    shared_count, improvement, interest, focus_no, focus_lift
)
SELECT
    {run}, rule_id, antecedent_nos, consequent_nos, count, antecedent_count, consequent_count,
    shared_count, nullif(improvement, 'nan'), nullif(interest, 'nan'), focus_no, focus_lift
FROM {found}

-- name: add_findings
-- A finding that is also a stored rule gets that rule's id.
INSERT INTO {g}.finding_rows BY NAME
SELECT
    {run} AS run_id,
    found.* REPLACE (
        nullif(found.improvement, 'nan') AS improvement,
        nullif(found.interest, 'nan') AS interest,
        nullif(customers, -1) AS customers,
        nullif(excess_value, 'nan') AS excess_value
    ),
    rule_id
FROM {found} AS found
LEFT JOIN (
    SELECT rule_id, antecedent_nos, consequent_nos
    FROM {g}.rule_rows SEMI JOIN {found} USING (count, antecedent_count)
    WHERE run_id = {run}
) AS stored ON stored.antecedent_nos = found.antecedent_nos AND stored.consequent_nos = [consequent_no]

-- name: add_batches
INSERT INTO {g}.batches (run_id, batch_id, counted_in, nodes, counts, seconds, sql)
SELECT {run}, batch_id, if(in_sql, 'sql', 'memory'), nodes, counts, seconds, ($queries::VARCHAR[])[query_no]
FROM {found}

-- name: add_trace
INSERT INTO {g}.trace_rows BY NAME
SELECT {run} AS run_id, unnest(traced)
FROM unnest($nodes::JSON::STRUCT(
    node_id BIGINT, tree VARCHAR[], depth INTEGER, node VARCHAR,
    itemsets VARCHAR[][], counts BIGINT[], outcome VARCHAR
)[]) AS nodes (traced)

-- name: add_run
INSERT INTO {g}.run_rows ({columns}) VALUES ({values})

-- name: drop_run
DELETE FROM {g}.run_rows WHERE run_id = {run};
DELETE FROM {g}.run_items WHERE run_id = {run};
DELETE FROM {g}.run_baskets WHERE run_id = {run};
DELETE FROM {g}.itemset_rows WHERE run_id = {run};
DELETE FROM {g}.rule_rows WHERE run_id = {run};
DELETE FROM {g}.finding_rows WHERE run_id = {run};
DELETE FROM {g}.trace_rows WHERE run_id = {run};
DELETE FROM {g}.batches WHERE run_id = {run};

-- name: runs
FROM {g}.runs ORDER BY run_id

-- name: run
FROM {g}.detailed_run_rows WHERE {condition} ORDER BY run_id DESC LIMIT 1

-- name: has_run
SELECT count(*) FROM {g}.run_rows WHERE run_id = $run

-- name: of_run
FROM {g}.{table} WHERE run_id = {run}

-- name: items
SELECT item, label, count, allowed, parent_nos, ancestor_nos FROM {g}.run_items WHERE run_id = $run ORDER BY item_no

-- name: itemset_numbers
SELECT item_nos FROM {g}.itemset_rows WHERE run_id = $run AND itemset_id IS NOT NULL

-- name: rule_numbers
SELECT antecedent_nos, consequent_nos FROM {g}.rule_rows WHERE run_id = $run

-- name: has_superset
-- {holds_all} says that `item_nos` has each asked g-item, or something under it.
WITH first_superset AS (
    FROM {g}.itemset_rows
    WHERE run_id = $run AND itemset_id IS NOT NULL AND {holds_all}
    LIMIT 1
)
SELECT count(*) > 0 FROM first_superset

-- name: has_implying_rule
-- Theorem 1: an antecedent within the asked one, and both sides together around the asked rule.
WITH with_both_sides AS (SELECT *, antecedent_nos || consequent_nos AS item_nos FROM {g}.rule_rows),
first_implying AS (
    FROM with_both_sides
    WHERE run_id = $run AND list_has_all($antecedent::INTEGER[], antecedent_nos) AND {holds_all}
    LIMIT 1
)
SELECT count(*) > 0 FROM first_implying
