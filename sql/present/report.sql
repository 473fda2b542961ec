-- What the report shows beyond the rules.

-- name: density
-- The cells of a grid that hold any rule, to go behind the points of those that are shown.
SELECT DISTINCT pow(10, round(log10(support) * 60) / 60), round(confidence * 200) / 200
FROM {g}.rules
WHERE run_id = $run
ORDER BY ALL
