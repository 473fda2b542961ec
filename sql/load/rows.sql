-- From the chosen columns of a source to a row for each basket and item.

-- name: key
-- A key that a data frame has saved as 17.0 is the key 17.
CASE WHEN suffix({value}, '.0') THEN regexp_replace({value}, '^(-?\d+)\.0$', '\1') ELSE {value} END

-- name: float_key
CASE
    WHEN abs({cell}) > {limit} AND isfinite({cell})
        THEN error(json_object('cell_fault', 'key_rounded_by_float', 'cell', {cell}::VARCHAR))
    ELSE {key}
END

-- name: exported_key
-- An export's word for a missing value, or a long number that a spreadsheet has rounded, would pool
-- many baskets into one. As one part of a key, NA may be a region.
CASE
    WHEN {alone} AND {cell}::VARCHAR IN ('NULL', 'null', '\N', 'NA', 'N/A', '#N/A', 'NaN', 'nan') THEN NULL
    WHEN contains({cell}::VARCHAR, 'E+') AND regexp_full_match({cell}::VARCHAR, '\d([.,]\d{{1,14}})?E\+\d\d')
        THEN error(json_object('cell_fault', 'key_rounded_by_spreadsheet', 'cell', {cell}::VARCHAR))
    ELSE {key}
END

-- name: unnested
-- A basket with no items keeps one row.
(SELECT * REPLACE (unnest(if(len(raw) > 0, raw, [NULL])) AS raw) FROM {rows})

-- name: of_one_column
-- The rows are numbered, if they have no key, before any is left out.
SELECT * EXCLUDE (is_filled) FROM (SELECT {cells}, {item} AS raw, {is_filled} AS is_filled FROM {source}) WHERE is_filled

-- name: key_across_partitions
WITH placed AS (SELECT DISTINCT {key}, {partitions} FROM {source})
SELECT {key} FROM placed
WHERE {key} IS NOT NULL GROUP BY {key} HAVING count(*) > 1 ORDER BY {key} LIMIT 1

-- name: labels
-- Each item's commonest label. Of several that are as common, the first in the order of their text.
WITH spellings AS (
    SELECT raw, label, count(*) AS times FROM {rows} WHERE {keyed} GROUP BY raw, label
), candidates AS (
    SELECT {item_text} AS item, {label_text} AS wording, sum(times) AS times FROM spellings GROUP BY ALL
)
SELECT item, first(wording ORDER BY times DESC, wording ASC) AS label
FROM candidates
WHERE item IS NOT NULL AND wording NOT IN ('NULL', '\N', 'NA', '#N/A', 'NaN', 'nan')
GROUP BY item
