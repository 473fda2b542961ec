-- From rows of (key, item) to `basket_rows`.

-- name: clear
DELETE FROM {g}.basket_rows;
DELETE FROM {g}.sold_items;
CREATE OR REPLACE TABLE {g}.basket_attributes (basket_no BIGINT);

-- name: pairs
SELECT k0::BIGINT, coalesce(item_id + 1, 0) FROM {rows} AS source LEFT JOIN ({dictionary}) USING (raw) WHERE {keyed}

-- name: sorted
(SELECT {prefix} || key::VARCHAR AS basket, item_ids, position FROM {sorted})

-- name: grouped
-- A row for each basket. `items` is one of the next two queries.
SELECT {prefix} || {key_text} AS basket, {items} AS item_ids
FROM {rows} AS source
LEFT JOIN ({dictionary}) USING (raw)
WHERE {keyed}
GROUP BY {keys}

-- name: all_items
list(item_id)

-- name: given_items
coalesce(list(item_id) FILTER (item_id IS NOT NULL), [])

-- name: lists
SELECT rowid, len(item_ids), item_ids FROM {grouped}

-- name: without_repeats
(
    SELECT basket, if(rowid IN (SELECT row FROM {repeating}), list_distinct(item_ids), item_ids) AS item_ids
    FROM {grouped}
)

-- name: add_baskets
INSERT INTO {g}.basket_rows (basket_no, load_name, basket, item_ids, item_values)
SELECT {first} + {position}, $load, basket, item_ids, {amounts} FROM {baskets}

-- name: set_roles
UPDATE {g}.gmine_dataset SET value_column = $value, customer_column = $customer

-- name: next_basket_no
SELECT coalesce(max(basket_no), -1) + 1 FROM {g}.basket_rows

-- name: outdated
-- The baskets of an earlier load under this name, but for those that come again unchanged.
SELECT basket_no, item_ids
FROM {g}.basket_rows AS stored
WHERE load_name = $load AND NOT EXISTS (
    FROM {grouped} AS again
    WHERE {comparable} AND again.basket = stored.basket AND list_sort(again.item_ids) = list_sort(stored.item_ids)
)

-- name: remove
DELETE FROM {g}.basket_attributes WHERE basket_no IN (SELECT basket_no FROM {outdated});
DELETE FROM {g}.basket_rows WHERE basket_no IN (SELECT basket_no FROM {outdated});

-- name: additions
-- What each basket of the source adds. `basket_no` is NULL for a new basket.
WITH known AS (
    SELECT basket_no, basket, item_ids AS had
    FROM {g}.basket_rows SEMI JOIN {grouped} AS again USING (basket)
    WHERE load_name IS NOT DISTINCT FROM $load
)
SELECT basket_no, basket, if(had IS NULL, item_ids, list_filter(item_ids, lambda id: NOT list_contains(had, id))) AS item_ids
FROM {grouped} LEFT JOIN known USING (basket)

-- name: extend_baskets
UPDATE {g}.basket_rows AS stored SET item_ids = stored.item_ids || additions.item_ids
FROM (FROM {additions} WHERE len(item_ids) > 0) AS additions
WHERE stored.basket_no = additions.basket_no

-- name: totals
SELECT count(*), coalesce(sum(len(item_ids)), 0)::BIGINT FROM {baskets}

-- name: itemless_examples
SELECT min({key_text}, 3) FROM {rows} WHERE {keyed} AND {item_text} IS NULL
