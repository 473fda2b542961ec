-- Views name their tables without a schema, so they survive a renamed or attached file. They never
-- name a public view such as `runs`, which a user's temporary table of that name would hide.
--
-- Every division has a DOUBLE on one side, so that `integer_division` cannot change it.
-- A file's views are renewed whenever this text changes.
--
-- {g} is gmine's schema. {view_options} tells DuckDB 2.0 to bind a view only when it is first read.

-- name: data
-- Each item with itself and its ancestors, by id. In a DAG a pair may appear more than once.
CREATE OR REPLACE VIEW {g}.lineage {view_options} AS
SELECT item_id, item_id AS ancestor_id, 0 AS distance, 0 AS longest FROM item_names
UNION ALL
SELECT child_id, ancestor_id, distance + 1, longest + 1
FROM taxonomy_edges JOIN category_closure ON category_id = parent_id;

CREATE OR REPLACE VIEW {g}.closure {view_options} AS
SELECT below.item, above.item AS ancestor, min(distance) AS distance
FROM lineage
JOIN item_names AS below USING (item_id)
JOIN item_names AS above ON above.item_id = ancestor_id
GROUP BY below.item, above.item;

-- A label from the taxonomy goes before one that came with the baskets.
CREATE OR REPLACE VIEW {g}.described_items {view_options} AS
SELECT
    item_id,
    item,
    coalesce(taxonomy_labels.label, sold_items.label) AS loaded_label,
    coalesce(attribute, level_name) AS level_name,
    attribute IS NULL AND item_id NOT IN (SELECT category_id FROM category_closure) AS is_product
FROM item_names LEFT JOIN taxonomy_labels USING (item_id) LEFT JOIN sold_items USING (item_id);

CREATE OR REPLACE VIEW {g}.item_parents {view_options} AS
SELECT child_id AS item_id, coalesce(label, item) AS category, category_level
FROM (SELECT category_id AS item_id, max(longest) AS category_level FROM category_closure GROUP BY category_id)
JOIN item_names USING (item_id)
LEFT JOIN taxonomy_labels USING (item_id)
JOIN taxonomy_edges ON parent_id = item_id;

-- Every label that users see is made here, from tables like the two views above. A g-item takes the
-- first of its choices that no other has, so no two look the same. One with no row is shown by name.
--
-- A loaded label may be followed by its level, a parent or its name, unless that is a path that ends
-- with the label. A product with no label is followed by its category if its name is a code: one word
-- that is a number after up to three letters, or that has three digits.
CREATE OR REPLACE MACRO {g}.labels_from(described, parents) AS TABLE
WITH choices AS (
    SELECT item_id, category_level, unnest([1, 2, 3, 4, 5]) AS preference, unnest([
        loaded_label,
        loaded_label || ' (' || level_name || ')',
        CASE
            WHEN loaded_label IS NOT NULL THEN loaded_label
            WHEN is_product AND regexp_full_match(item, '[A-Za-z]{{0,3}}[[:punct:]\d]*\d|(?:\S*\d){{3}}\S*') THEN item
        END || ' (' || category || ')',
        CASE WHEN NOT ends_with(item, loaded_label || ']') THEN loaded_label || ' (' || item || ')' END,
        item
    ]) AS choice
    FROM (SELECT * REPLACE (nullif(loaded_label, item) AS loaded_label) FROM query_table(described))
    LEFT JOIN query_table(parents) USING (item_id)
),
unshared AS (
    SELECT choice, min(item_id) AS item_id, min(preference) AS preference, max(category_level) AS category_level
    FROM choices
    WHERE choice IS NOT NULL
    GROUP BY choice
    HAVING min(item_id) = max(item_id)
)
SELECT item_id, arg_min(choice, (preference, -category_level, choice)) AS label
FROM unshared
WHERE preference < 5
GROUP BY item_id;

-- Only g-items with a stem in common can come to look the same.
CREATE OR REPLACE VIEW {g}.label_stems {view_options} AS
SELECT item_id, split_part(text, ' (', 1) AS stem
FROM (
    SELECT item_id, item AS text FROM item_names
    UNION ALL SELECT item_id, label FROM taxonomy_labels WHERE label IS NOT NULL
    UNION ALL SELECT item_id, label FROM sold_items WHERE label IS NOT NULL
);

CREATE OR REPLACE VIEW {g}.item_levels {view_options} AS
FROM described_items JOIN (SELECT item_id, max(longest) AS level FROM lineage GROUP BY item_id) USING (item_id);

-- It labels every g-item, asked or not, so a query that needs no label is faster on `item_levels`.
CREATE OR REPLACE VIEW {g}.items {view_options} AS
SELECT item, coalesce(label, item) AS label, level, level_name, item_id, loaded_label
FROM item_levels LEFT JOIN labels_from('described_items', 'item_parents') USING (item_id);

CREATE OR REPLACE VIEW {g}.transactions {view_options} AS
SELECT basket, item, basket_no, value
FROM (SELECT basket_no, basket, unnest(item_ids) AS item_id, unnest(item_values) AS value FROM basket_rows)
JOIN item_names USING (item_id);

-- name: results
-- All runs' item names as one list, their labels as another, and how many precede each run's. Joined
-- as a single row, it turns numbers into names without regrouping the patterns.
CREATE OR REPLACE VIEW {g}.run_names {view_options} AS
SELECT
    flatten(list(names ORDER BY run_id ASC)) AS names,
    flatten(list(labels ORDER BY run_id ASC)) AS all_labels,
    map(list(run_id ORDER BY run_id ASC), list(skip ORDER BY run_id ASC)) AS skips
FROM (
    SELECT
        run_id,
        list(item ORDER BY item_no ASC) AS names,
        list(label ORDER BY item_no ASC) AS labels,
        (sum(count(*)) OVER (ORDER BY run_id ASC) - count(*))::INTEGER AS skip
    FROM run_items
    GROUP BY run_id
);

CREATE OR REPLACE VIEW {g}.named_itemset_rows {view_options} AS
SELECT
    * EXCLUDE (names, all_labels, skip),
    list_transform(item_nos, lambda no: names[skip + no]) AS items,
    list_transform(item_nos, lambda no: all_labels[skip + no]) AS labels
FROM (SELECT itemset_rows.*, names, all_labels, skips[run_id] AS skip FROM itemset_rows, run_names);

-- `store/run_details.py` lists the keys of `details` that become columns.
CREATE OR REPLACE VIEW {g}.detailed_run_rows {view_options} AS
SELECT
    run_id, run_name, started_at, seconds, data_version, baskets, min_count,
    unnest(json_transform(details, {detail_types})),
    plan, search_for_findings
FROM run_rows;

CREATE OR REPLACE VIEW {g}.runs {view_options} AS FROM detailed_run_rows;

CREATE OR REPLACE VIEW {g}.measured_itemset_rows {view_options} AS
SELECT run_id, itemset_id, items, len(item_nos) AS length, count, count::DOUBLE / baskets AS support, labels, run_name
FROM named_itemset_rows JOIN run_rows USING (run_id)
WHERE itemset_id IS NOT NULL;

CREATE OR REPLACE VIEW {g}.candidates {view_options} AS
SELECT run_id, candidate_id, items, count FROM named_itemset_rows WHERE candidate_id IS NOT NULL;

CREATE OR REPLACE VIEW {g}.false_positive_checks {view_options} AS
SELECT
    found.run_id,
    candidate_id,
    witness_no IS NOT NULL AS is_false_positive,
    CASE WHEN witness_no IS NOT NULL THEN
        list_sort(list_append(list_filter(items, lambda _, i: NOT list_contains(ancestor_nos, item_nos[i])), item), 'ASC')
    END AS witness
FROM named_itemset_rows AS found
LEFT JOIN run_items ON run_items.run_id = found.run_id AND item_no = witness_no
WHERE candidate_id IS NOT NULL;

CREATE OR REPLACE VIEW {g}.traces {view_options} AS
SELECT
    run_id, node_id, tree, depth, node,
    list_transform(itemsets, lambda items, i: struct_pack(items := items, count := counts[i])) AS counts,
    outcome
FROM trace_rows;

-- The upper tail of the chi-square distribution with one degree of freedom, erfc(sqrt(x / 2)), by a
-- polynomial fit with a relative error below 1e-9.
CREATE OR REPLACE MACRO {g}.chi_square_p(x) AS least(1, exp(list_reduce(
    [
        -0.000008121254, 0.000020723071, 0.000041795893, -0.000154633790, -0.000071197308,
        0.000657953847, -0.000156134276, -0.002339277724, 0.001761339366, 0.008823558178,
        -0.009872980459, -0.046895482161, 0.047343320367, 0.672643220546, -0.671794084160
    ]::DOUBLE[],
    lambda total, next: total * (2 / (1 + sqrt(x / 8)) - 1) + next
) - x / 2) / (1 + sqrt(x / 8)));

CREATE OR REPLACE VIEW {g}.measured_rule_rows {view_options} AS
{measured_rules};

CREATE OR REPLACE VIEW {g}.measured_finding_rows {view_options} AS
{measured_findings};

CREATE OR REPLACE VIEW {g}.itemsets {view_options} AS FROM measured_itemset_rows;
CREATE OR REPLACE VIEW {g}.rules {view_options} AS FROM measured_rule_rows;
CREATE OR REPLACE VIEW {g}.latest_itemsets {view_options} AS FROM measured_itemset_rows WHERE run_id = (SELECT max(run_id) FROM run_rows);
CREATE OR REPLACE VIEW {g}.latest_rules {view_options} AS FROM measured_rule_rows WHERE run_id = (SELECT max(run_id) FROM run_rows);

CREATE OR REPLACE VIEW {g}.named_finding_rows {view_options} AS
SELECT
    run_id, rank, antecedent, consequent, count, antecedent_count, confidence, expected_count,
    stratified_lift, q_value, customers, excess_value, antecedent_labels, consequent_labels, run_name
FROM measured_finding_rows;

CREATE OR REPLACE VIEW {g}.findings {view_options} AS FROM named_finding_rows;
CREATE OR REPLACE VIEW {g}.latest_findings {view_options} AS FROM named_finding_rows WHERE run_id = (SELECT max(run_id) FROM run_rows);

-- A row for each g-item of a rule and each category that it is under, itself included.
CREATE OR REPLACE VIEW {g}.rule_items {view_options} AS
SELECT members.run_id, rule_id, side, below.item, above.item AS under, above.label AS under_label
FROM (
    SELECT run_id, rule_id, 'antecedent' AS side, unnest(antecedent_nos) AS item_no FROM rule_rows
    UNION ALL
    SELECT run_id, rule_id, 'consequent', unnest(consequent_nos) FROM rule_rows
) AS members
JOIN (SELECT run_id, item_no, item, unnest(ancestor_nos || [item_no]) AS above_no FROM run_items) AS below
    USING (run_id, item_no)
JOIN run_items AS above ON above.run_id = members.run_id AND above.item_no = above_no;

-- The baskets that support a rule. Ask it for one run and a few rules.
CREATE OR REPLACE VIEW {g}.rule_baskets {view_options} AS
WITH members AS (
    SELECT
        run_id,
        rule_id,
        json_extract_string(details, 'where') IS NULL AS all_baskets,
        len(antecedent_nos) + len(consequent_nos) AS size,
        unnest(CASE
            WHEN held_in <> 'duckdb' THEN error('The baskets are not in this database but in ' || held_in || '.')
            WHEN run_rows.data_version = gmine_dataset.data_version THEN antecedent_nos || consequent_nos
            ELSE error('The baskets or the taxonomy have changed since run ' || run_id || '. Mine again.')
        END) AS item_no
    FROM rule_rows JOIN run_rows USING (run_id), gmine_dataset
)
SELECT run_id, rule_id, basket, basket_no
FROM members
LEFT JOIN run_items USING (run_id, item_no)
LEFT JOIN (
    SELECT item, basket_no, basket
    FROM (SELECT basket_no, basket, unnest(item_ids) AS item_id FROM basket_rows)
    JOIN lineage USING (item_id)
    JOIN item_names ON item_names.item_id = ancestor_id
) USING (item)
WHERE all_baskets OR (run_id, basket_no) IN (SELECT (run_id, basket_no) FROM run_baskets)
GROUP BY run_id, rule_id, basket, basket_no, size
HAVING count(DISTINCT item_no) = size AND basket_no IS NOT NULL;

-- name: measures
-- The columns of `rules`, and then `more`, for any rows that have the columns of `rule_rows`.
--
-- A new measure is a line here. To rank offers by it, add it to `RankedBy` in offers/offer_options.py.
-- The report works it out in present/page/measures.js, and docs/measures.md explains it.
WITH named AS (
    SELECT
        * EXCLUDE (names, all_labels, skip),
        list_transform(antecedent_nos, lambda no: names[skip + no]) AS antecedent,
        list_transform(consequent_nos, lambda no: names[skip + no]) AS consequent,
        names[skip + focus_no] AS focus,
        list_transform(antecedent_nos, lambda no: all_labels[skip + no]) AS antecedent_labels,
        list_transform(consequent_nos, lambda no: all_labels[skip + no]) AS consequent_labels
    FROM (SELECT counted.*, names, all_labels, skips[run_id] AS skip FROM {rules} AS counted, run_names)
),
shares AS (
    SELECT
        named.*,
        run_name,
        baskets,
        count::DOUBLE / baskets AS support,
        count::DOUBLE / antecedent_count AS confidence,
        antecedent_count::DOUBLE / baskets AS antecedent_support,
        consequent_count::DOUBLE / baskets AS consequent_support,
        (count::DOUBLE * baskets - antecedent_count::DOUBLE * consequent_count) / baskets / baskets AS leverage,
        antecedent_support * (1 - antecedent_support) * consequent_support * (1 - consequent_support) AS variance,
        CASE WHEN variance > 0 THEN baskets * leverage * leverage / variance ELSE 0 END AS chi_square
    FROM named JOIN run_rows USING (run_id)
)
SELECT
    run_id,
    rule_id,
    antecedent,
    consequent,
    count,
    antecedent_count,
    support,
    confidence,
    confidence / consequent_support AS lift,
    confidence / (consequent_count::DOUBLE / shared_count) AS adjusted_lift,
    improvement,
    interest,
    focus,
    focus_lift,
    consequent_count,
    antecedent_support,
    consequent_support,
    leverage,
    CASE WHEN confidence < 1 THEN (1 - consequent_support) / (1 - confidence) ELSE 'inf'::DOUBLE END AS conviction,
    count::DOUBLE / (antecedent_count + consequent_count - count) AS jaccard,
    (confidence + count::DOUBLE / consequent_count) / 2 AS kulczynski,
    coalesce((confidence - consequent_support) / nullif(1 - consequent_support, 0), 0) AS certainty,
    coalesce(leverage / nullif(greatest(
        support * (1 - antecedent_support), antecedent_support * (consequent_support - support)
    ), 0), 0) AS zhangs_metric,
    chi_square,
    chi_square_p(chi_square) AS p_value,
    antecedent_labels,
    consequent_labels,
    run_name,
    {more}
FROM shares

-- name: findings_as_rules
(
    SELECT
        *,
        [consequent_no] AS consequent_nos,
        consequent_no AS focus_no,
        (count::DOUBLE / antecedent_count) / (consequent_count::DOUBLE / shared_count) AS focus_lift
    FROM finding_rows
)

-- name: measures_of_findings
rank, expected_count, count / expected_count AS stratified_lift, q_value, customers, excess_value
