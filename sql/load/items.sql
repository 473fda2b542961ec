-- Item names: cleaning, matching and numbering them.

-- name: spellings
-- Each way in which the source writes an item. Cleaning these costs less than cleaning every row.
WITH counted AS (
    SELECT raw, count({null_if_keyless}) AS keyed_rows, count(*) AS all_rows FROM {rows} GROUP BY raw
)
SELECT raw, {item_text} AS item, keyed_rows, all_rows FROM counted

-- name: row_counts
-- The fields of `_RowCounts` in load/storing/arriving_items.py.
SELECT
    coalesce(sum(all_rows), 0)::BIGINT,
    coalesce(sum(all_rows - keyed_rows), 0)::BIGINT,
    coalesce(sum(if(item IS NULL, keyed_rows, 0)), 0)::BIGINT,
    count(if(keyed_rows > 0, item, NULL)),
    bool_and(item IS NOT DISTINCT FROM CAST(raw AS VARCHAR)),
    bool_or(prefix(item, '[') OR prefix(item, '{{') OR prefix(item, '(') OR prefix(item, 'c(')),
    min(rowid)
FROM {spellings}

-- name: list_as_text
-- An example of a list written as text, or NULL. Read whole, nearly every item is then in brackets.
-- Split at its commas, as many items open a bracket as close one.
WITH bracketed AS (
    SELECT
        *,
        regexp_matches(item, '^([\[{{]|c?\([''"])') AS opens,
        regexp_matches(item[-2:], '[\]}}]$|[''",]\)') AS closes,
        opens AND NOT regexp_matches(item, '[\]}})]') AS only_opens,
        closes AND NOT regexp_matches(item, '[\[{{(]') AS only_closes
    FROM {spellings}
)
SELECT
    CASE
        WHEN sum(all_rows) FILTER (opens AND closes) >= 0.9 * sum(all_rows) FILTER (item IS NOT NULL)
        THEN min(item) FILTER (opens AND closes AND regexp_matches(item, '[,''"]'))
        WHEN sum(all_rows) FILTER (only_opens) = sum(all_rows) FILTER (only_closes)
            AND sum(all_rows) FILTER (opens) >= 0.01 * sum(all_rows)
        THEN min(item) FILTER (only_opens)
    END
FROM bracketed

-- name: keyless_examples
SELECT min(item, 3) FROM {spellings} WHERE all_rows > keyed_rows

-- name: arriving
(SELECT {distinct} item FROM {spellings} WHERE item IS NOT NULL AND keyed_rows > 0)

-- name: sold
(SELECT item FROM {g}.item_names SEMI JOIN {g}.sold_items USING (item_id))

-- name: sold_attributes
(SELECT item FROM {g}.item_names JOIN {g}.sold_items USING (item_id) WHERE attribute IS NOT NULL)

-- name: in_taxonomy
(SELECT item FROM {g}.item_names SEMI JOIN {g}.taxonomy_edges ON child_id = item_id)

-- name: has_taxonomy
SELECT count(*) > 0 FROM {g}.taxonomy_edges

-- name: missing
(FROM {names} AS names ANTI JOIN {known} AS known USING (item))

-- name: size_and_examples
SELECT count(*), coalesce(min(item, 3), []) FROM {names}

-- name: fold_number
if(contains(item, '.'), regexp_replace(item, '^(-?\d+)\.0+$', '\1'), item)

-- name: fold_any_case
-- Also the look-alikes of plain characters that word processors and East Asian keyboards type.
lower(if(strlen(item) = length(item), {number}, translate(nfc_normalize(item), {fancy}, {plain})))

-- name: near_pairs
WITH unknown_names AS (SELECT item, {fold} AS folded FROM {names}),
known_names AS (SELECT item, {fold} AS folded FROM {known})
SELECT unknown_names.item, known_names.item AS known_item FROM unknown_names JOIN known_names USING (folded)

-- name: near_misses
SELECT item, list_sort(list(DISTINCT known_item)) AS meant FROM ({pairs}) GROUP BY item

-- name: lookalikes
SELECT list(item ORDER BY item) AS names FROM {names} GROUP BY {fold} HAVING count(*) > 1 ORDER BY names

-- name: first_near_miss
SELECT item, meant, count(*) OVER () FROM {respelled} ORDER BY len(meant) DESC, item LIMIT 1

-- name: respell
UPDATE {spellings} AS names SET item = meant[1] FROM {respelled} AS respelled WHERE names.item = respelled.item

-- name: add_names
INSERT INTO {g}.item_names (item_id, item)
WITH new_names AS (SELECT DISTINCT item FROM {names} ANTI JOIN {g}.item_names USING (item))
SELECT {first} - 1 + row_number() OVER (), item FROM new_names

-- name: first_dictionary
-- Where no name is stored yet and each item has one spelling, its row's place can be its id.
(
    SELECT raw, item, (rowid - {first_row})::INTEGER AS item_id, keyed_rows
    FROM {spellings}
    WHERE item IS NOT NULL AND keyed_rows > 0
)

-- name: first_names
INSERT INTO {g}.item_names (item_id, item) SELECT item_id, item FROM {dictionary}

-- name: remove_names
DELETE FROM {g}.item_names WHERE item_id >= {first}

-- name: dictionary
SELECT raw, item_id, keyed_rows FROM {spellings} JOIN {g}.item_names USING (item)

-- name: forget_unused_names
DELETE FROM {g}.item_names
WHERE item_id NOT IN (SELECT item_id FROM {g}.sold_items UNION ALL SELECT child_id FROM {g}.taxonomy_edges)

-- name: add_counts
-- `change` has (item_id, baskets), which may be negative.
MERGE INTO {g}.sold_items AS sold
USING ({change}) AS change ON sold.item_id = change.item_id
WHEN MATCHED AND sold.baskets + change.baskets = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET baskets = sold.baskets + change.baskets
WHEN NOT MATCHED THEN INSERT (item_id, baskets) VALUES (change.item_id, change.baskets)

-- name: first_counts
INSERT INTO {g}.sold_items (item_id, baskets) SELECT item_id, keyed_rows FROM {rows_by_item}

-- name: rows_by_item
(SELECT item_id, sum(keyed_rows) AS keyed_rows FROM {dictionary} WHERE keyed_rows > 0 GROUP BY item_id)

-- name: count_lists
WITH bought AS (SELECT unnest(item_ids) AS item_id FROM {baskets})
SELECT item_id, {sign} * count(*) AS baskets FROM bought GROUP BY item_id

-- name: labels
-- The number of rows chooses among the labels of spellings that turn out to be one item.
SELECT item, label, sum(keyed_rows) AS keyed_rows
FROM ({labels}) AS labels JOIN {spellings} AS spellings USING (item)
WHERE label IS NOT NULL
GROUP BY item, label

-- name: add_labels
WITH votes AS (SELECT item, label, sum(keyed_rows) AS keyed_rows FROM {labels} GROUP BY item, label),
commonest AS (
    SELECT item_id, min((-keyed_rows, label))[2] AS label
    FROM votes JOIN {g}.item_names USING (item)
    GROUP BY item_id
)
UPDATE {g}.sold_items AS sold SET label = commonest.label
FROM commonest
WHERE sold.item_id = commonest.item_id AND sold.label IS DISTINCT FROM commonest.label

-- name: add_attributes
WITH arriving AS (
    SELECT item_id, min(attribute) AS attribute FROM {attributes} JOIN {g}.item_names USING (item) GROUP BY item_id
)
UPDATE {g}.sold_items AS sold SET attribute = arriving.attribute
FROM arriving
WHERE sold.item_id = arriving.item_id AND sold.attribute IS DISTINCT FROM arriving.attribute

-- name: new_version
UPDATE {g}.gmine_dataset SET data_version = data_version + 1, baskets = {baskets}, held_in = {held_in}
