-- Items of the form column=value.

-- name: item
-- A file gives the same items as the frame that it was saved from. NA stays, as it may be a region.
{name} || '=' || CASE
    WHEN {text} IN ('True', 'TRUE', 'False', 'FALSE') THEN lower({text})
    WHEN {text} NOT IN ('NULL', '\N', '#N/A', 'NaN', 'nan') THEN {number}
END

-- name: plain_item
-- The same, but faster, for a column whose values need no cleaning.
({name} || '=') || {cell}::VARCHAR

-- name: values
SELECT {column} AS place, {name} AS attribute, {item} AS item, {plain} AS plain_item
FROM (SELECT DISTINCT {cell} FROM {source})

-- name: by_column
SELECT place, count(DISTINCT item), bool_and(item IS NOT DISTINCT FROM plain_item)
FROM {values} GROUP BY place ORDER BY place

-- name: names
SELECT DISTINCT item, attribute FROM {values} WHERE item IS NOT NULL

-- name: beside_long_rows
-- The rows of one basket repeat its attributes, which are no duplicates to report.
(
    SELECT {cells}, {item} AS raw FROM {source}
    UNION ALL BY NAME
    SELECT {keys}, unnest({items}) AS raw FROM (SELECT DISTINCT {key_cells}, {columns} FROM {source}) WHERE {keyed}
)
