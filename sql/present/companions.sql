-- What `companions` reads of a stored run.

-- name: items
-- The run's frequent g-items, commonest first, so that no g-item comes before a commoner ancestor.
SELECT item_id, item_no, count, allowed
FROM {g}.run_items
JOIN {g}.item_names USING (item)
WHERE run_id = {run}
ORDER BY count DESC, len(ancestor_nos), item_no

-- name: in_run
-- The stored baskets of a run with a `where`. Its own condition may name a table that is gone.
basket_no IN (SELECT basket_no FROM {g}.run_baskets WHERE run_id = {run})
