-- What affinities count. Any g-item may be asked for, however rare, so these queries go through the
-- baskets' own rows and need no bitmap for each g-item. They serve every engine.
-- {members} has the g-items over each sold item. {grouped} is a query for baskets, such as
-- `grouped_baskets` of groups.sql. {marked}, {extended} and {stratum} are the parts of those names.

-- name: marked
-- Each basket with its stratum, and whether it holds the named g-item. `required_sold` has the sold items
-- under that g-item.
SELECT grouped.basket_no, item_ids, group_code, CASE WHEN named.basket_no IS NULL THEN 0 ELSE 1 END AS holds_named
FROM ({grouped}) AS grouped
LEFT JOIN (
    SELECT DISTINCT basket_no
    FROM (SELECT basket_no, unnest(item_ids) AS item_id FROM {baskets} AS baskets) AS held
    JOIN {required_sold} AS ids ON ids.item_id = held.item_id
) AS named ON named.basket_no = grouped.basket_no

-- name: extended
-- A row for each basket, sold item and g-item over it, with some of the basket's `columns`.
SELECT basket_no, members.item, {columns}
FROM (SELECT basket_no, {columns}, unnest(item_ids) AS item_id FROM ({grouped}) AS grouped) AS held
JOIN {members} AS members ON members.item_id = held.item_id

-- name: singles
WITH held_once AS (SELECT DISTINCT basket_no, item, group_code FROM ({extended}) AS extended)
SELECT item, group_code, count(*) AS baskets
FROM held_once
GROUP BY item, group_code

-- name: singles_and_both
-- For g-items that stand for one sold item each, so that no basket has one twice.
SELECT item, group_code, count(*) AS baskets, CAST(sum(holds_named) AS BIGINT) AS with_named
FROM ({extended}) AS extended
GROUP BY item, group_code

-- name: pairs
WITH held_once AS (SELECT DISTINCT basket_no, item FROM ({extended}) AS extended)
SELECT one.item, two.item AS other, count(*) AS baskets
FROM held_once AS one
JOIN held_once AS two ON two.basket_no = one.basket_no AND one.item < two.item
GROUP BY one.item, two.item
HAVING count(*) >= {least_count}

-- name: residuals
-- A basket with no known customer is a customer of its own, with a negative number.
SELECT
    marked.basket_no,
    item_ids,
    holds_named,
    holds_named - avg(holds_named) OVER (PARTITION BY group_code) AS residual,
    CASE WHEN customers.key_no > 0 THEN customers.key_no ELSE -1 - marked.basket_no END AS customer
FROM ({marked}) AS marked
JOIN {customers} AS customers ON customers.basket_no = marked.basket_no

-- name: customers
-- The figures of `Strata.customers`, for g-items of one sold item each against the named one.
WITH by_customer AS (
    SELECT item, customer, max(holds_named) AS has_both, sum(residual) AS total, sum(residual * residual) AS squares
    FROM ({extended}) AS extended
    GROUP BY item, customer
)
SELECT
    item,
    count(CASE WHEN has_both = 1 AND customer > 0 THEN 1 END) AS customers,
    sum(total * total) AS customer_squares,
    sum(squares) AS basket_squares
FROM by_customer
GROUP BY item

-- name: amounts
-- What was spent on each sold item in the baskets that hold the named g-item.
WITH spent AS (
    SELECT unnest(item_ids) AS item_id, unnest(item_values) AS amount
    FROM {baskets} AS baskets
    WHERE basket_no IN (SELECT basket_no FROM ({marked}) AS marked WHERE holds_named = 1)
)
SELECT item_id, coalesce(fsum(amount), 0) AS amount
FROM spent
GROUP BY item_id

-- name: in_order
SELECT group_code, array_length(item_ids) AS items, item_ids
FROM ({grouped}) AS grouped
ORDER BY group_code, basket_no

-- name: strata
-- The stratum of each size from 0 to `most`.
SELECT {stratum} AS stratum FROM range({most} + 1) AS sizes(size) ORDER BY size
