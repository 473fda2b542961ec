-- The basket columns that `keep` names.

-- name: extremes
-- A column has one value in a basket just if its least and its greatest are the same.
min(a{i}) AS low{i}, max(a{i}) AS high{i}

-- name: by_basket
SELECT {prefix} || {key_text} AS basket, {extremes} FROM {rows} WHERE {keyed} GROUP BY {keys}

-- name: varying
SELECT basket, low{i}::VARCHAR, high{i}::VARCHAR FROM {attributes} WHERE low{i} <> high{i} LIMIT 1

-- name: type_of_text
-- The first type that loses nothing. A code with a leading zero stays text.
WITH written AS (SELECT DISTINCT low{i} AS value FROM {attributes} WHERE value IS NOT NULL)
SELECT CASE
    WHEN bool_and(try_cast(value AS BIGINT)::VARCHAR IS NOT DISTINCT FROM value) THEN 'BIGINT'
    WHEN bool_and(regexp_full_match(value, '-?(0|[1-9]\d{{0,14}})(\.\d+)?')) THEN 'DOUBLE'
    WHEN bool_and(try_cast(value AS DATE)::VARCHAR IS NOT DISTINCT FROM value) THEN 'DATE'
    WHEN bool_and(regexp_full_match(value, '\d{{4}}-\d\d-\d\d([ T][\d:.]+Z?)?') AND try_cast(value AS TIMESTAMP) IS NOT NULL) THEN 'TIMESTAMP'
    WHEN bool_and(lower(value) IN ('true', 'false')) THEN 'BOOLEAN'
    WHEN count(*) = 0 THEN NULL
    ELSE 'VARCHAR'
END
FROM written

-- name: stored_columns
DESCRIBE {g}.basket_attributes

-- name: has_values
SELECT count({column}) > 0 FROM {g}.basket_attributes

-- name: common_type
SELECT typeof(value) FROM (SELECT NULL::{one} AS value UNION ALL SELECT NULL::{other}) LIMIT 1

-- name: changed
SELECT basket, stored.{column}::VARCHAR, low{i}::VARCHAR
FROM {attributes}
JOIN (FROM {g}.basket_rows WHERE load_name IS NULL) USING (basket)
JOIN {g}.basket_attributes AS stored USING (basket_no)
WHERE stored.{column}::{type} <> low{i}::{type}
LIMIT 1

-- name: retype
CREATE OR REPLACE TABLE {g}.basket_attributes AS SELECT basket_no, {columns} FROM {g}.basket_attributes

-- name: add
MERGE INTO {g}.basket_attributes AS stored
USING (
    SELECT stored.basket_no, {values}
    FROM {attributes} AS arriving
    JOIN {g}.basket_rows AS stored ON stored.basket = arriving.basket AND stored.load_name IS NOT DISTINCT FROM $load
) AS arriving ON stored.basket_no = arriving.basket_no
WHEN MATCHED AND ({differs}) THEN UPDATE SET {assignments}
WHEN NOT MATCHED THEN INSERT BY NAME
