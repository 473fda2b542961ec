-- What a run needs to know about the loaded data before it counts.

-- name: bounds
-- The g-items that may be frequent, since the baskets of the items under them add up to the threshold.
WITH sales_by_parent AS (
    SELECT parent_id AS category_id, sum(baskets)::BIGINT AS baskets
    FROM {g}.taxonomy_edges JOIN {g}.sold_items ON item_id = child_id
    GROUP BY parent_id
),
sales AS (
    SELECT item_id, baskets FROM {g}.sold_items
    WHERE baskets >= {min_count} OR item_id IN (SELECT category_id FROM {g}.category_closure)
    UNION ALL
    SELECT ancestor_id, baskets FROM sales_by_parent JOIN {g}.category_closure USING (category_id)
),
bounds AS (
    SELECT item_id, sum(baskets)::BIGINT AS bound
    FROM sales
    GROUP BY item_id
    HAVING bound >= {min_count}
)
SELECT item_id, bound
FROM bounds
JOIN {g}.item_names USING (item_id)
ORDER BY item COLLATE "binary"

-- name: flat_bounds
-- The same where there are no categories, which DuckDB plans in a third of the time.
SELECT item_id, baskets AS bound
FROM {g}.sold_items JOIN {g}.item_names USING (item_id)
WHERE baskets >= {min_count}
ORDER BY item COLLATE "binary"

-- name: edges
SELECT child_id, parent_id FROM {g}.taxonomy_edges WHERE parent_id IS NOT NULL

-- name: closure
SELECT category_id, ancestor_id, longest FROM {g}.category_closure

-- name: ancestry
-- Each g-item of a run with itself and its ancestors, by their numbers in that run.
SELECT DISTINCT below.item, above.item AS ancestor
FROM {g}.lineage
JOIN {numbering} AS below ON below.item_id = lineage.item_id
JOIN {numbering} AS above ON above.item_id = lineage.ancestor_id

-- name: nearest_items
-- Each item with the nearest g-items that it is or is under. `numbering` has a run's g-items.
WITH above AS (
    SELECT category_id, ancestor_id
    FROM {g}.category_closure SEMI JOIN {numbering} AS numbering ON numbering.item_id = ancestor_id
),
nearest AS (
    FROM above
    EXCEPT
    SELECT category_id, parent_id FROM above JOIN {g}.taxonomy_edges ON child_id = ancestor_id
)
SELECT item_id, item FROM {numbering}
UNION ALL
SELECT child_id, numbering.item
FROM {g}.taxonomy_edges
JOIN nearest ON category_id = parent_id
JOIN {numbering} AS numbering ON numbering.item_id = ancestor_id
WHERE child_id NOT IN (SELECT item_id FROM {numbering})

-- name: lineage
SELECT item_id, ancestor_id
FROM {g}.lineage SEMI JOIN {ancestors} AS ancestors ON ancestors.item_id = ancestor_id

-- name: ancestors
SELECT DISTINCT ancestor_id FROM {g}.lineage WHERE list_contains($ids, item_id)

-- name: sold_ids
SELECT item_id FROM {g}.sold_items WHERE baskets > 0

-- name: attribute_ids
SELECT item_id FROM {g}.sold_items WHERE attribute IS NOT NULL

-- name: on_levels
SELECT item_id FROM {g}.item_levels
WHERE list_contains($levels, level::VARCHAR) OR list_contains($levels, level_name)

-- name: levels
SELECT DISTINCT unnest([level::VARCHAR, level_name]) FROM {g}.item_levels ORDER BY 1

-- name: named
SELECT item, item_id FROM {g}.item_names WHERE item IN (SELECT unnest($names))

-- name: called
-- The items that go by one of some names: as their own name first, else as the label that they are
-- shown with, else as the one that they were loaded with.
WITH alike AS (
    FROM {g}.described_items
    SEMI JOIN (
        FROM {g}.label_stems SEMI JOIN unnest($names) AS asked(name) ON stem = split_part(name, ' (', 1)
    ) USING (item_id)
),
parents AS (FROM {g}.item_parents),
choices AS (
    SELECT item_id, item, unnest([item, label, loaded_label]) AS name, unnest([1, 2, 3]) AS choice
    FROM alike LEFT JOIN {g}.labels_from('alike', 'parents') USING (item_id)
)
SELECT name, item, item_id
FROM choices
WHERE name IN (SELECT unnest($names))
GROUP BY name, item, item_id
QUALIFY rank() OVER (PARTITION BY name ORDER BY min(choice)) = 1
ORDER BY item

-- name: near
WITH compared AS (
    SELECT item, greatest(
        jaro_winkler_similarity(lower(item), lower($name)),
        jaro_winkler_similarity(lower(loaded_label), lower($name)),
        0.85 * contains(lower(coalesce(loaded_label, item)), lower($name))::INTEGER
    ) AS likeness
    FROM {g}.described_items
)
SELECT item
FROM compared
WHERE likeness >= 0.8
ORDER BY likeness DESC, length(item), item
LIMIT 5

-- name: is_under
SELECT count(*) > 0 FROM {g}.closure WHERE list_contains($items, item) AND list_contains($categories, ancestor)

-- name: segment
SELECT basket_no FROM {attributes} AS baskets WHERE (
{condition}
)

-- name: attributes
SELECT * FROM (SELECT basket_no FROM {g}.basket_rows) LEFT JOIN {g}.basket_attributes USING (basket_no)

-- name: attributes_of
SELECT * FROM (SELECT basket_no FROM {baskets}) LEFT JOIN {g}.basket_attributes USING (basket_no)

-- name: keys
WITH evaluated AS (SELECT basket_no, {keys} FROM {attributes} AS baskets)
SELECT
    basket_no,
    CASE
        WHEN {all_null} THEN 0
        ELSE dense_rank() OVER (ORDER BY {names})
    END AS key_no,
    {names}
FROM evaluated

-- name: key_range
SELECT max(key_no) + 1 FROM {table}

-- name: basket_range
SELECT
    count(*),
    min(basket_no),
    max(basket_no),
    (SELECT coalesce(sum(baskets), 0) FROM {g}.sold_items) / (SELECT baskets FROM {g}.gmine_dataset)
FROM {baskets}

-- name: shape
SELECT
    (SELECT coalesce(sum(baskets), 0)::BIGINT FROM {g}.sold_items),
    (SELECT count(*) FROM {g}.sold_items),
    (SELECT count(DISTINCT category_id) FROM {g}.category_closure),
    (SELECT coalesce(max(longest), -1) + 2 FROM {g}.category_closure)

-- name: ids
SELECT coalesce(max(item_id) + 1, 0) FROM {g}.item_names

-- name: means
SELECT current_setting('memory_limit'), current_setting('threads')

-- name: item_with_two_parents
SELECT min(item) FROM {g}.item_names
WHERE item_id IN (SELECT child_id FROM {g}.taxonomy_edges GROUP BY child_id HAVING count(DISTINCT parent_id) > 1)
