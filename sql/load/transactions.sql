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
-- The stored baskets that come again with a difference. With a LEFT JOIN, also those that do not come.
WITH stored AS (FROM {g}.basket_rows WHERE load_name IS NOT DISTINCT FROM $load)
SELECT basket_no, stored.item_ids
FROM stored
{join} {grouped} AS again USING (basket)
WHERE list_sort(again.item_ids) IS DISTINCT FROM list_sort(stored.item_ids) OR {other_amounts}

-- name: chosen
SELECT basket_no, item_ids FROM {g}.basket_rows SEMI JOIN {numbers} AS numbers USING (basket_no)

-- name: baskets_and_numbers
SELECT count(*), coalesce(max(basket_no) - min(basket_no) + 1, 0) FROM {g}.basket_rows

-- name: new_numbers
SELECT basket_no, row_number() OVER (ORDER BY basket_no) - 1 AS new_no FROM {g}.basket_rows

-- name: renumber
-- In order, so that the query for a slab skips the rows of the others.
CREATE OR REPLACE TABLE {g}.{table} AS
SELECT stored.* REPLACE (numbers.new_no AS basket_no)
FROM {g}.{table} AS stored JOIN {new_numbers} AS numbers USING (basket_no)
ORDER BY numbers.new_no

-- name: remove
DELETE FROM {g}.basket_attributes WHERE basket_no IN (SELECT basket_no FROM {outdated});
DELETE FROM {g}.basket_rows WHERE basket_no IN (SELECT basket_no FROM {outdated});

-- name: additions
-- What each basket of the source adds. `basket_no` is NULL for a new basket, and only then do the amounts fit.
WITH known AS (
    SELECT basket_no, basket, item_ids AS had
    FROM {g}.basket_rows SEMI JOIN {grouped} AS again USING (basket)
    WHERE load_name IS NOT DISTINCT FROM $load
)
SELECT
    basket_no,
    basket,
    if(had IS NULL, item_ids, list_filter(item_ids, lambda id: NOT list_contains(had, id))) AS item_ids,
    {amounts} AS item_values
FROM {grouped} LEFT JOIN known USING (basket)

-- name: extend_baskets
UPDATE {g}.basket_rows AS stored SET item_ids = stored.item_ids || additions.item_ids
FROM (FROM {additions} WHERE len(item_ids) > 0) AS additions
WHERE stored.basket_no = additions.basket_no

-- name: totals
SELECT count(*), coalesce(sum(len(item_ids)), 0)::BIGINT FROM {baskets}

-- name: itemless_examples
SELECT min({key_text}, 3) FROM {rows} WHERE {keyed} AND {item_text} IS NULL
