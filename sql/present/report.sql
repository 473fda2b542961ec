-- What the report shows beyond the summary.

-- name: rules
-- The stored rules that are findings, in their order, and then the commonest of the rest.
WITH chosen AS (
    SELECT
        run_id,
        rule_id,
        stored.antecedent_nos,
        consequent_nos,
        rank
    FROM {g}.rule_rows AS stored LEFT JOIN {g}.finding_rows USING (run_id, rule_id)
    WHERE run_id = $run
    ORDER BY rank NULLS LAST, stored.count DESC, stored.antecedent_nos, consequent_nos
    LIMIT $n
)
SELECT
    antecedent_nos AS antecedent, consequent_nos AS consequent, count, support, confidence,
    adjusted_lift, focus_lift, improvement
FROM chosen JOIN {g}.rules USING (run_id, rule_id)
WHERE run_id = $run
ORDER BY rank NULLS LAST, count DESC, antecedent_nos, consequent_nos

-- name: density
-- The cells of a grid that hold any rule, to go behind the points of those that are shown.
SELECT DISTINCT pow(10, round(log10(support) * 60) / 60), round(confidence * 200) / 200
FROM {g}.rules
WHERE run_id = $run
ORDER BY ALL
