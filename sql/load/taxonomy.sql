-- From edges, level columns or paths to `taxonomy_edges` and `category_closure`.

-- name: edge_rows
SELECT {child} AS child, {parent} AS parent, {label} AS label FROM {source}

-- name: shared_id
-- Names may well stand on both sides, as "dairy" does. Numbers and codes do so by accident.
WITH parents AS (SELECT DISTINCT parent FROM {rows})
SELECT min(parent)
FROM parents
WHERE ({are_ids} OR regexp_full_match(parent, '\d+')) AND parent IN (SELECT child FROM {rows})

-- name: implied_roots
-- The parents that are nobody's child.
WITH parents AS (SELECT DISTINCT parent FROM {rows})
SELECT parents.parent AS root FROM parents ANTI JOIN {rows} AS above ON above.child = parents.parent

-- name: top_labels
SELECT DISTINCT labels[1] AS root FROM {rows}

-- name: edge_labels
SELECT child, label, NULL::VARCHAR AS level_name FROM {rows}

-- name: level_labels
SELECT child, label, level_name FROM {categories} UNION ALL SELECT child, label, {level} FROM {rows}

-- name: level
-- One level of a row, in the form that `level_rows` takes.
struct_pack(label := {label}, name := {name})

-- name: level_rows
-- `labels` and `level_names` run from the most general level down, without the blank ones. A ">"
-- that stands alone in a label is escaped, so that two paths never get one name.
WITH filled AS (
    SELECT {child} AS child, {label} AS label, list_filter({levels}, lambda level: level.label IS NOT NULL) AS levels
    FROM {source}
)
SELECT
    child,
    label,
    list_transform(levels, lambda level: level.label) AS labels,
    list_transform(levels, lambda level: level.name) AS level_names,
    list_transform(labels, lambda text: if(contains(text, '>'), regexp_replace(text, '(^| )(\\*>)', '\1\\\2', 'g'), text)) AS steps,
    '[' || nullif(array_to_string(steps, ' > '), '') || ']' AS parent
FROM filled

-- name: path_levels
-- The steps of a path, in the form that `level_rows` takes. A blank step takes up no level.
list_transform(
    list_filter(list_transform({steps}, lambda step: {step_text}), lambda text: text IS NOT NULL),
    lambda text, depth: {{'label': text, 'name': {level} || '_' || depth}}
)

-- name: path_survey
-- Whether most paths start with an id, one that does not, and an example if a longer arrow such as ->
-- separates them all.
WITH written AS (SELECT {path} AS path FROM {source})
SELECT
    avg(regexp_matches(path, {id_prefix})::INTEGER) >= 0.5,
    min(path) FILTER (NOT regexp_matches(path, {id_prefix})),
    if(bool_and(regexp_matches(path, '[-=]>')) FILTER (contains(path, '>')), min(path) FILTER (contains(path, '>')), NULL)
FROM written

-- name: depth
SELECT coalesce(max(len(steps)), 0) FROM {rows}

-- name: paths_as_children
-- Where a source has no items, each row stands for its last category.
UPDATE {rows} SET
    child = parent,
    parent = '[' || nullif(array_to_string(steps[:-2], ' > '), '') || ']',
    label = labels[-1]

-- name: clashing_roots
-- The arriving roots whose name is taken by a category of another hierarchy. A different level is not
-- enough to show that, since a column may have been renamed. Either the two levels already stand above
-- one item, or most of the arriving items that have a parent are getting a further one.
WITH arriving AS (
    SELECT DISTINCT steps[1] AS step, level_names[1] AS level_name FROM {rows}
),
taken AS (
    SELECT step, arriving.level_name, stored.level_name AS stored_level
    FROM arriving
    JOIN {g}.item_names ON item = '[' || step || ']'
    JOIN {g}.taxonomy_labels AS stored USING (item_id)
    WHERE NOT list_contains([{level_names}], lower(stored.level_name))
),
levels_above AS (
    SELECT DISTINCT child_id, lower(level_name) AS level_name
    FROM {g}.taxonomy_edges
    JOIN {g}.category_closure ON category_id = parent_id
    JOIN {g}.taxonomy_labels ON item_id = ancestor_id
),
side_by_side AS (
    SELECT DISTINCT one.level_name AS one, other.level_name AS other
    FROM levels_above AS one JOIN levels_above AS other USING (child_id)
),
placed AS (
    SELECT bool_or(above.item = arriving.parent) AS keeps_parent
    FROM {rows} AS arriving
    JOIN {g}.item_names AS below ON below.item = arriving.child
    JOIN {g}.taxonomy_edges ON child_id = below.item_id
    JOIN {g}.item_names AS above ON above.item_id = parent_id
    WHERE arriving.parent IS NOT NULL
    GROUP BY child_id
)
SELECT DISTINCT step, level_name
FROM taken
WHERE (SELECT avg(keeps_parent::INTEGER) <= 0.5 FROM placed)
    OR EXISTS (FROM side_by_side WHERE one = lower(taken.level_name) AND other = lower(stored_level))

-- name: qualify_roots
UPDATE {rows} SET
    steps = list_prepend(level_name || ': ' || step, steps[2:]),
    parent = '[' || level_name || ': ' || parent[2:]
FROM ({clashing}) AS clashing
WHERE steps[1] = step AND level_names[1] = level_name

-- name: categories
-- Each beginning of a path is a category, whose parent is the beginning that is one step shorter.
WITH paths AS (SELECT DISTINCT steps, labels, level_names FROM {rows} WHERE child IS NOT NULL),
beginnings AS (SELECT *, unnest(range(1, len(steps) + 1)) AS depth FROM paths)
SELECT
    '[' || array_to_string(steps[:depth], ' > ') || ']' AS child,
    if(depth > 1, '[' || array_to_string(steps[:depth - 1], ' > ') || ']', NULL) AS parent,
    min(labels[depth]) AS label,
    min(level_names[depth]) AS level_name
FROM beginnings
GROUP BY ALL

-- name: row_counts
-- The rows that are not blank, and those of them that have no child.
SELECT count(coalesce(child, parent)), count(coalesce(child, parent)) - count(child) FROM {rows}

-- name: childless_examples
SELECT min(parent, 3) FROM {rows} WHERE child IS NULL

-- name: names
(
    SELECT child AS item FROM {named} WHERE child IS NOT NULL
    UNION ALL
    SELECT DISTINCT parent FROM {named} WHERE child IS NOT NULL AND parent IS NOT NULL
)

-- name: numbered
SELECT DISTINCT below.item_id AS child_id, above.item_id AS parent_id
FROM {named}
JOIN {g}.item_names AS below ON below.item = child
LEFT JOIN {g}.item_names AS above ON above.item = parent

-- name: named
(SELECT item FROM {g}.item_names WHERE item_id IN (SELECT child_id FROM {edges}))

-- name: category_edges
-- The edges of the nodes that have children. A root has one with a NULL parent.
WITH categories AS (SELECT DISTINCT parent_id AS child_id FROM {edges} WHERE parent_id IS NOT NULL)
SELECT categories.child_id, edges.parent_id, edges.child_id IS NULL AS is_implied
FROM categories
LEFT JOIN {edges} AS edges USING (child_id)

-- name: respell_parents
UPDATE {edges} SET parent_id = new_id FROM ({merges}) WHERE parent_id = old_id

-- name: all_edges
(FROM {edges} UNION ALL SELECT child_id, NULL FROM {categories} WHERE is_implied)

-- name: paths
-- Stops at the limits, so that it ends on a cycle too.
WITH RECURSIVE paths(category_id, ancestor_id, distance) AS (
    SELECT DISTINCT child_id, child_id, 0 FROM {categories}
    UNION
    SELECT category_id, parent_id, distance + 1
    FROM paths JOIN {categories} ON child_id = ancestor_id
    WHERE parent_id IS NOT NULL AND distance < {max_depth} AND (distance = 0 OR category_id <> ancestor_id)
)
FROM paths LIMIT {max_pairs} + 1

-- name: extent
-- The number of paths, the number of levels with that of the items, and whether there is a cycle.
SELECT count(*), coalesce(max(distance), -1) + 2, bool_or(category_id = ancestor_id AND distance > 0) FROM {paths}

-- name: inner_edges
SELECT below.item, above.item
FROM {categories}
JOIN {g}.item_names AS below ON below.item_id = child_id
JOIN {g}.item_names AS above ON above.item_id = parent_id
ORDER BY ALL

-- name: missing
(
    SELECT item FROM {g}.item_names
    SEMI JOIN (FROM {g}.sold_items ANTI JOIN {edges} ON child_id = item_id) USING (item_id)
)

-- name: adds_edges
SELECT count(*) > 0 FROM (FROM {edges} EXCEPT FROM {g}.taxonomy_edges)

-- name: clear
DELETE FROM {g}.taxonomy_edges;
DELETE FROM {g}.category_closure;

-- name: clear_labels
DELETE FROM {g}.taxonomy_labels

-- name: add_edges
INSERT INTO {g}.taxonomy_edges (child_id, parent_id) FROM {edges}

-- name: add_closure
INSERT INTO {g}.category_closure (category_id, ancestor_id, distance, longest)
SELECT category_id, ancestor_id, min(distance), max(distance) FROM {paths} GROUP BY ALL

-- name: add_labels
MERGE INTO {g}.taxonomy_labels AS stored
USING (
    SELECT item_id, min(label) AS label, min(level_name) AS level_name
    FROM ({labels}) JOIN {g}.item_names ON item = child
    GROUP BY item_id
) AS arriving ON stored.item_id = arriving.item_id
WHEN MATCHED THEN UPDATE SET label = coalesce(arriving.label, stored.label), level_name = coalesce(stored.level_name, arriving.level_name)
WHEN NOT MATCHED THEN INSERT BY NAME

-- name: merges
SELECT spelled.item_id AS old_id, known.item_id AS new_id
FROM {respelled} AS respelled
JOIN {g}.item_names AS spelled ON spelled.item = respelled.item
JOIN {g}.item_names AS known ON known.item = respelled.meant[1]

-- name: merge_items
-- Gives sold items the taxonomy's spelling, and counts them afresh.
WITH pairs AS (SELECT basket_no, unnest(item_ids) AS item_id FROM {g}.basket_rows),
merged AS (
    SELECT basket_no, list(DISTINCT coalesce(new_id, item_id)) AS item_ids
    FROM pairs LEFT JOIN ({merges}) ON old_id = item_id
    GROUP BY basket_no
    HAVING count(new_id) > 0
)
UPDATE {g}.basket_rows AS stored SET item_ids = merged.item_ids
FROM merged
WHERE stored.basket_no = merged.basket_no;
UPDATE {g}.sold_items SET baskets = 0;
{add_counts};
DELETE FROM {g}.sold_items WHERE baskets = 0;

-- name: items_and_roots
WITH nodes AS (SELECT count(parent_id) = 0 AS is_root FROM {g}.taxonomy_edges GROUP BY child_id)
SELECT count(*), count_if(is_root)::BIGINT FROM nodes
