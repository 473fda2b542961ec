-- What the report holds beyond the summary.
--
-- Rules, itemsets and findings are all read as patterns: an `id`, the numbers of the g-items on the
-- left and on the right, a `rank` for those that are findings, a `merit` that orders the rest, and
-- their figures.

-- name: rules
-- The commonest rules tell the least, so a rule's merit is the confidence that it gains over both its
-- best simpler rule and what the taxonomy alone would give.
SELECT
    rule_id AS id, antecedent_nos AS left_nos, consequent_nos AS right_nos, rank,
    least(improvement, count::DOUBLE / antecedent_count - consequent_count::DOUBLE / shared_count) AS merit,
    count, antecedent_count, consequent_count, shared_count, improvement, interest, focus_lift
FROM {g}.rule_rows
LEFT JOIN (SELECT rule_id, rank FROM {g}.finding_rows WHERE run_id = {run}) USING (rule_id)
WHERE run_id = {run}

-- name: itemsets
SELECT itemset_id AS id, item_nos AS left_nos, []::INTEGER[] AS right_nos, NULL::BIGINT AS rank, count AS merit, count
FROM {g}.itemset_rows
WHERE run_id = {run} AND itemset_id IS NOT NULL

-- name: findings
SELECT rank AS id, antecedent_nos AS left_nos, [consequent_no] AS right_nos, rank, count AS merit
FROM {g}.finding_rows
WHERE run_id = {run}

-- name: fair_share
-- Each g-item has a queue of its patterns for each side, with findings first and then by
-- merit. The queues take turns until `most` patterns are chosen.
WITH patterns AS ({patterns}),
members AS (
    SELECT id, rank, merit, 'left' AS side, unnest(left_nos) AS item_no FROM patterns
    UNION ALL
    SELECT id, rank, merit, 'right', unnest(right_nos) FROM patterns
),
queues AS (
    SELECT id, rank, merit, row_number() OVER (PARTITION BY item_no, side ORDER BY rank NULLS LAST, merit DESC NULLS LAST, id) AS turn
    FROM members
),
chosen AS (
    SELECT id FROM queues GROUP BY id, rank, merit ORDER BY min(turn), rank NULLS LAST, merit DESC NULLS LAST, id LIMIT {most}
)
FROM patterns SEMI JOIN chosen USING (id)

-- name: placed
SELECT *, row_number() OVER (ORDER BY rank NULLS LAST, merit DESC NULLS LAST, id) AS place FROM ({patterns})

-- name: figures
SELECT len(left_nos) AS left_lengths, len(right_nos) AS right_lengths, {figures} FROM {placed} ORDER BY place

-- name: nullable_figure
coalesce({name}, 'nan'::DOUBLE) AS {name}

-- name: members
SELECT item_no FROM (SELECT place, unnest({side}) AS item_no FROM {placed}) ORDER BY place, item_no

-- name: lacking
-- For each g-item, the patterns left off the page that have it or a g-item under it on one side, or
-- on either, and those that have the g-item itself.
WITH left_off AS (FROM ({patterns}) ANTI JOIN {placed} USING (id)),
members AS (
    SELECT id, true AS is_left, unnest(left_nos) AS member_no FROM left_off
    UNION ALL
    SELECT id, false, unnest(right_nos) FROM left_off
),
lineage AS (
    SELECT item_no AS member_no, unnest(ancestor_nos || [item_no]) AS above_no FROM {g}.run_items WHERE run_id = {run}
),
mentions AS (
    SELECT
        above_no,
        bool_or(is_left) AS on_left,
        bool_or(NOT is_left) AS on_right,
        bool_or(is_left AND member_no = above_no) AS itself_on_left,
        bool_or(NOT is_left AND member_no = above_no) AS itself_on_right
    FROM members JOIN lineage USING (member_no)
    GROUP BY above_no, id
)
SELECT
    above_no AS item_no,
    count(*) AS either,
    count(*) FILTER (on_left) AS "left",
    count(*) FILTER (on_right) AS "right",
    count(*) FILTER (itself_on_left OR itself_on_right) AS either_exact,
    count(*) FILTER (itself_on_left) AS left_exact,
    count(*) FILTER (itself_on_right) AS right_exact
FROM mentions
GROUP BY above_no

-- name: file
SELECT path FROM duckdb_databases() WHERE database_name = $catalog

-- name: shown_query
-- The page fills in this part and the next two, to show the query for what is selected.
SELECT * FROM {schema}.{view}
WHERE run_id = {run}

-- name: shown_exact
list_has_any({side}, [{names}])

-- name: shown_under
list_has_any({side}, (
    SELECT list(below.item)
    FROM {schema}.run_items AS below JOIN {schema}.run_items AS above USING (run_id)
    WHERE run_id = {run} AND above.item IN ({names})
      AND list_contains(below.ancestor_nos || [below.item_no], above.item_no)
  ))
