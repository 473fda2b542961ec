-- Scoring rules that a user gives.

-- name: listed_rules
SELECT unnest($antecedents::VARCHAR[][]) AS antecedent, unnest($consequents::VARCHAR[][]) AS consequent

-- name: numbered_rules
SELECT row_number() OVER () - 1 AS rule_no, {antecedent} AS antecedent, {consequent} AS consequent
FROM {source}

-- name: side_as_list
{column}::VARCHAR[]

-- name: side_as_text
-- One name, or a list in JSON, which is how the lists of a pandas frame arrive.
CASE
    WHEN starts_with({column}::VARCHAR, '["') OR {column}::VARCHAR = '[]'
    THEN from_json({column}::VARCHAR, '["VARCHAR"]')
    ELSE [{column}::VARCHAR]
END

-- name: first_blank_rule
SELECT min(rule_no) + 1
FROM {rules}
WHERE antecedent IS NULL OR coalesce(len(consequent), 0) = 0
    OR list_count(antecedent || consequent) < len(antecedent || consequent)

-- name: names
SELECT DISTINCT unnest(antecedent || consequent) AS name FROM {rules} ORDER BY name

-- name: members
-- A row for each name on one side of a rule. `item` is the name's place in `names`, from 1.
WITH
    numbered AS (SELECT name, row_number() OVER (ORDER BY name) AS item FROM ({names})),
    members AS (
        SELECT rule_no, generate_subscripts({side}, 1) - 1 AS place, unnest({side}) AS name
        FROM {rules}
    )
SELECT rule_no, place, item FROM members JOIN numbered USING (name)

-- name: sold_counts
SELECT item_id, baskets FROM {g}.sold_items

-- name: one_segment
SELECT 0 AS key_no, NULL::VARCHAR AS segment

-- name: segments
SELECT key_no, any_value(key_0) AS segment FROM {keys} GROUP BY key_no

-- name: scores
SELECT
    antecedent,
    consequent,
    segment,
    baskets,
    count,
    antecedent_count,
    consequent_count,
    count / nullif(antecedent_count, 0) AS confidence,
    count::DOUBLE * baskets / nullif(antecedent_count::DOUBLE * consequent_count, 0) AS lift,
    count / nullif(expected_count, 0) AS stratified_lift
FROM {counts}
JOIN {rules} USING (rule_no)
JOIN ({segments}) USING (key_no)
ORDER BY rule_no, key_no = 0, key_no

-- name: differences
SELECT
    least(one.item, other.item) AS item,
    greatest(one.item, other.item) AS other,
    count_a,
    count_b,
    stratified_lift_a,
    stratified_lift_b,
    q_value
FROM {differences}
JOIN {g}.item_names AS one ON one.item_id = one_id
JOIN {g}.item_names AS other ON other.item_id = other_id
ORDER BY place

-- name: displayed_columns
-- What a notebook reads of the scores. `place` is the segment as a number on an axis, or NULL.
antecedent, consequent, segment::VARCHAR AS segment, {place} AS place, count, antecedent_count, confidence, stratified_lift

-- name: extent
-- The rows, the segments with NULL among them, those on the axis, and the length of the axis.
count(*), count(DISTINCT [segment]), count(DISTINCT place), max(place) - min(place)
