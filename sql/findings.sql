-- What findings need beside counts.

-- name: amounts
-- `members` has the g-items over each sold item, and `sets` a row for each member of each set.
WITH spent AS (
    SELECT basket_no, item, sum(amount) AS amount
    FROM (SELECT basket_no, unnest(item_ids) AS item_id, unnest(item_values) AS amount FROM {baskets})
    JOIN {members} USING (item_id)
    GROUP BY basket_no, item
),
supporting AS (
    SELECT node, sum(amount) FILTER (is_priced) AS amount
    FROM {sets} JOIN spent USING (item)
    GROUP BY node, basket_no
    HAVING count(*) = min(members)
)
SELECT node, coalesce(fsum(amount), 0) AS amount FROM supporting GROUP BY node
