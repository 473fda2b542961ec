-- Choosing the patterns that a person sees first.

-- name: scored
-- `evidence` is the improvement in standard errors of the best simpler rule's confidence. It gives
-- a rule half its credit at 3, and next to none where chance would explain the improvement.
SELECT
    *,
    greatest(improvement, 0) / sqrt((simpler * (1 - simpler) + 1 / antecedent_count) / antecedent_count) AS evidence,
    ln(greatest(focus_lift, 1)) * evidence ** 2 / (evidence ** 2 + 9) AS score
FROM (SELECT *, count / antecedent_count - improvement AS simpler FROM {g}.rule_rows WHERE run_id = {run})

-- name: contenders
-- The best few for each focus, so that one much-predicted g-item cannot fill the field.
SELECT rule_id, score, antecedent_nos, focus_no
FROM ({scored})
WHERE improvement > 1e-9 AND focus_lift > 1 + 1e-9
QUALIFY row_number() OVER (PARTITION BY focus_no ORDER BY score DESC, antecedent_nos, consequent_nos) <= $each
ORDER BY score DESC, antecedent_nos, consequent_nos

-- name: best_scored
SELECT rule_id FROM ({scored}) ORDER BY score DESC, count DESC, antecedent_nos, consequent_nos LIMIT $n

-- name: in_order
SELECT rules.*
FROM {g}.rules
JOIN unnest({ids}::BIGINT[]) WITH ORDINALITY AS chosen(rule_id, place) USING (rule_id)
WHERE run_id = {run}
ORDER BY place

-- name: numbered
SELECT
    rule_id, antecedent_nos, consequent_nos, focus_no, rules.count, rules.antecedent_count,
    support, confidence, adjusted_lift, rules.focus_lift, rules.improvement
FROM ({rules}) AS rules JOIN {g}.rule_rows USING (run_id, rule_id)

-- name: best_itemsets
-- By leverage: the support beyond what independent g-items would have.
WITH shares AS (
    SELECT list(count / $baskets ORDER BY item_no) AS shares FROM {g}.run_items WHERE run_id = $run
)
SELECT item_nos, count
FROM {g}.itemset_rows, shares
WHERE run_id = $run AND itemset_id IS NOT NULL
ORDER BY
    count / $baskets - list_product(list_transform(item_nos, lambda no: shares[no])) DESC,
    count DESC,
    item_nos
LIMIT $n
