-- Reads what the ranking of offers needs from a run, and gives its result names and measures.

-- name: run_items
SELECT item_no, item, label, count, allowed, ancestor_nos, true AS is_frequent
FROM {g}.run_items WHERE run_id = {run}

-- name: with_infrequent
-- The infrequent g-items of a level are numbered after the run's, by the sales at or under them.
WITH frequent AS ({run_items}),
sales AS (
    SELECT ancestor_id AS item_id, sum(baskets) AS sold
    FROM (SELECT DISTINCT item_id, ancestor_id FROM {g}.lineage) JOIN {g}.sold_items USING (item_id)
    WHERE ancestor_id IN (FROM {on_level})
    GROUP BY ancestor_id
    HAVING sold > 0
)
FROM frequent
UNION ALL
SELECT ((SELECT count(*) FROM frequent) + row_number() OVER (ORDER BY sold DESC, item))::INTEGER, item, label, 0, true, [], false
FROM sales JOIN {g}.items USING (item_id) ANTI JOIN frequent USING (item)

-- name: assortment
-- An attribute such as weekend=true is offered only on the level that is named after its column.
SELECT
    listed.*,
    coalesce(item_id IN (FROM {on_level}), false) AS is_on_level,
    attribute IS NULL OR attribute IS NOT DISTINCT FROM $level::VARCHAR AS is_for_sale
FROM ({listed}) AS listed
LEFT JOIN {g}.item_names USING (item)
LEFT JOIN {g}.sold_items USING (item_id)

-- name: counts
SELECT count, allowed FROM {assortment} ORDER BY item_no

-- name: shown
SELECT item, label FROM {assortment} ORDER BY item_no

-- name: ancestors
SELECT item_no, unnest(ancestor_nos) AS ancestor_no FROM {assortment}

-- name: best_sellers
SELECT item_no FROM {assortment} WHERE is_on_level AND is_for_sale AND allowed ORDER BY count DESC, item_no

-- name: own_names
SELECT item AS name, item, 1 AS choice FROM (SELECT item FROM {assortment} UNION SELECT item FROM {g}.item_names)
UNION ALL
SELECT label, item, 2 FROM {assortment} WHERE is_frequent

-- name: all_names
-- Making every label takes a while, so `own_names` serves where it knows all that is asked.
{own_names}
UNION ALL
SELECT unnest([label, loaded_label]), item, unnest([3, 4]) FROM {g}.items

-- name: any_unknown
SELECT EXISTS (FROM {asked} ANTI JOIN ({own_names}) USING (name) WHERE name IS NOT NULL)

-- name: purchases
-- The items that each name stands for: as their own name first, and else as a label.
WITH meant AS (
    SELECT name, item
    FROM ({names})
    WHERE {is_asked}
    GROUP BY name, item
    QUALIFY rank() OVER (PARTITION BY name ORDER BY min(choice)) = 1
)
SELECT name, item, (dense_rank() OVER (ORDER BY item) - 1)::INTEGER AS purchase_no FROM meant

-- name: is_asked
name IN (SELECT name FROM {asked})

-- name: purchase_names
SELECT name, purchase_no FROM {purchases}

-- name: purchase_count
SELECT coalesce(max(purchase_no) + 1, 0) FROM {purchases}

-- name: closures
-- The run knows the ancestry of its own g-items. Other products reach them by today's taxonomy.
WITH bought AS (SELECT DISTINCT purchase_no, item FROM {purchases}),
frequent AS (FROM {assortment} WHERE is_frequent),
reached AS (
    SELECT purchase_no, item_no, ancestor_nos FROM bought JOIN frequent USING (item)
    UNION ALL
    SELECT purchase_no, listed.item_no, listed.ancestor_nos
    FROM (FROM bought ANTI JOIN frequent USING (item))
    JOIN {g}.item_names AS below USING (item)
    JOIN {g}.lineage USING (item_id)
    JOIN {g}.item_names AS above ON above.item_id = ancestor_id
    JOIN {assortment} AS listed ON listed.item = above.item
)
SELECT purchase_no, unnest(ancestor_nos || [item_no]) AS item_no FROM reached

-- name: longest_antecedent
SELECT coalesce(max(len(antecedent_nos)), 1) FROM {g}.rule_rows WHERE run_id = {run}

-- name: member
coalesce(antecedent_nos[{i}], 0) AS member_{i}

-- name: may_match
-- A quick test that spares a call with few baskets most of the rules.
antecedent_nos[1] IN (FROM {held}) AND antecedent_nos[-1] IN (FROM {held})

-- name: stated
-- A row for each rule and g-item of its consequent.
SELECT *, unnest(consequent_nos) AS item_no FROM {g}.rule_rows WHERE run_id = {run} AND {may_match}

-- name: implied
-- The same, with the categories above those g-items.
SELECT * REPLACE (unnest(ancestor_nos || [item_no]) AS item_no)
FROM (SELECT stated.*, ancestor_nos FROM ({stated}) AS stated JOIN {assortment} USING (item_no))

-- name: offered
SELECT said.*, listed.count AS item_count, listed.ancestor_nos AS above_item
FROM ({said}) AS said JOIN {assortment} AS listed USING (item_no)
WHERE is_for_sale AND (is_on_level OR {any_level}) AND (allowed OR list_contains(consequent_nos, item_no))

-- name: by_measure
-- A vote is the rule's place from the bottom, so that no two are equal.
SELECT
    rule_id,
    item_no,
    row_number() OVER (ORDER BY {by} ASC NULLS FIRST, confidence ASC, rules.count ASC, rule_id DESC, item_no DESC)::DOUBLE AS vote,
    coalesce({by}, 'nan')::DOUBLE AS measure,
    {members}
FROM (SELECT rule_id, item_no, antecedent_nos FROM ({offered}))
JOIN (FROM {g}.rules WHERE run_id = {run}) AS rules USING (rule_id)

-- name: by_votes
-- docs/recommendations.md explains each factor. The exponents were chosen on held-out baskets.
WITH said AS (
    SELECT *, list_has_any(above_item, antecedent_nos) AS stays_in_category FROM ({offered})
),
factors AS (
    SELECT
        *,
        CASE
            WHEN {is_strong} AND len(antecedent_nos) > 1 AND NOT stays_in_category THEN coalesce(improvement, 0)
            ELSE count::DOUBLE / antecedent_count - consequent_count::DOUBLE / {baskets}
        END - 1::DOUBLE / antecedent_count AS gain,
        pow(item_count::DOUBLE / {baskets}, -0.3) AS rarity,
        pow(shared_count::DOUBLE / {baskets}, -0.15) AS kinship
    FROM said
)
SELECT rule_id, item_no, greatest(gain, 0) * rarity * kinship * if(stays_in_category, 0.1, 1) AS vote, {members}
FROM factors

-- name: bought
SELECT {key_text} AS basket, raw FROM {rows} WHERE {keyed}

-- name: baskets
SELECT basket, row_number() OVER (ORDER BY TRY_CAST(basket AS BIGINT), basket) - 1 AS basket_no
FROM (SELECT DISTINCT basket FROM {bought})

-- name: asked
SELECT raw, {item_text} AS name FROM (SELECT DISTINCT raw FROM {bought})

-- name: contents
SELECT basket_no, purchase_no
FROM {bought} JOIN {baskets} USING (basket) JOIN {asked} USING (raw) JOIN {purchases} USING (name)

-- name: result
SELECT basket, rank, item, label, nullif(rule_id, -1) AS rule_id, antecedent, consequent, {columns}
FROM {ranked}
JOIN {baskets} USING (basket_no)
JOIN (SELECT item_no, item, label FROM {assortment}) USING (item_no)
LEFT JOIN (FROM {g}.rules WHERE run_id = {run} AND rule_id IN (SELECT rule_id FROM {ranked})) USING (rule_id)
ORDER BY basket_no, rank

-- name: votes_column
if(rule_id <> -1, score, NULL) AS votes

-- name: best_seller_column
rule_id = -1 AS best_seller
