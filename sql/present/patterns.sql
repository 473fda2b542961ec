-- The patterns that a person sees first.

-- name: top_rules
FROM {g}.measured_finding_rows WHERE run_id = {run} AND rank <= {n} ORDER BY rank

-- name: findings
-- With the numbers of their g-items, by which the labels are found.
SELECT antecedent_nos, consequent_no, count, antecedent_count, expected_count, customers, excess_value
FROM {g}.finding_rows
WHERE run_id = $run AND rank <= $n
ORDER BY rank

-- name: commonest_itemsets
SELECT item_nos, count
FROM {g}.itemset_rows
WHERE run_id = $run AND itemset_id IS NOT NULL
ORDER BY count DESC, item_nos
LIMIT $n

-- name: labels
SELECT item, label FROM {g}.items
