-- The rows of a source that meet the condition in `filter`.

-- name: type_of_text
-- The type of all of a text column's values, then a value that is no number and one that is no date.
WITH written AS (
    SELECT {text} AS value FROM (SELECT DISTINCT {cell} FROM {source})
), tried AS (
    SELECT
        value,
        try_cast(value AS DOUBLE) IS NOT NULL AS is_number,
        regexp_matches(value, '^\d{{4}}') AND try_cast(value AS TIMESTAMP) IS NOT NULL AS is_date
    FROM written
    WHERE value NOT IN ({no_value})
)
SELECT
    CASE
        WHEN count(*) = 0 THEN NULL
        WHEN bool_and(regexp_full_match(value, '[-+]?\d{{1,18}}')) THEN 'BIGINT'
        WHEN bool_and(is_number) THEN 'DOUBLE'
        WHEN bool_and(is_date) THEN if(max(length(value)) <= 10, 'DATE', 'TIMESTAMP')
        WHEN bool_and(lower(value) IN ('true', 'false')) THEN 'BOOLEAN'
        ELSE 'VARCHAR'
    END,
    min(value) FILTER (NOT is_number),
    min(value) FILTER (NOT is_date)
FROM tried

-- name: converted
-- A word for no value is NULL. As a number, NaN would be greater than any other.
try_cast(if({text} IN ({no_value}), NULL, {text}) AS {type})

-- name: passing
-- The condition sees the source's own names, so the cells travel under names that no header has.
SELECT {results} FROM (SELECT {cells} FROM {source}) WHERE (
{condition}
)
