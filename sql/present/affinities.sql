-- The result of `affinities`.

-- name: table
-- `figures` is best first. It has NaN for a figure that is not known, and -1 for unknown customers.
SELECT
    items.item,
    others.item AS other,
    items.label,
    count,
    expected_count,
    nullif(stratified_lift, 'NaN') AS stratified_lift,
    nullif(low, 'NaN') AS low,
    nullif(high, 'NaN') AS high,
    q_value,
    CASE direction WHEN 1 THEN 'more' WHEN -1 THEN 'less' END AS direction,
    nullif(customers, -1) AS customers,
    nullif(value, 'NaN') AS value,
    nullif(excess_value, 'NaN') AS excess_value
FROM {figures} AS figures
JOIN {g}.items AS items ON items.item_id = figures.item_id
JOIN {g}.item_names AS others ON others.item_id = figures.other_id
ORDER BY place

-- name: labels
SELECT item, label FROM {g}.items WHERE item IN (SELECT unnest($items::VARCHAR[]))
