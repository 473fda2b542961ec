-- Reading files as tables.

-- name: file_access
SELECT current_setting('enable_external_access'), current_setting('allowed_directories'), current_setting('temp_directory')

-- name: parquet
SELECT {cells} FROM read_parquet([{paths}], hive_partitioning = false)

-- name: parquet_schemas
SELECT file_name, list([name, type, converted_type, logical_type, precision::VARCHAR, scale::VARCHAR])::VARCHAR
FROM parquet_schema([{paths}])
GROUP BY file_name

-- name: partition
-- `file_index` is the place of a row's file among those given to read_parquet, from 0.
([{values}]::{type}[])[file_index::BIGINT + 1] AS {name}

-- name: exceeds
SELECT true FROM (SELECT {value} AS number FROM {source}) WHERE number NOT BETWEEN -{limit} AND {limit} LIMIT 1

-- name: json_lines
-- Every value stays JSON, so that no text is taken for a date and no type is guessed from a sample.
FROM read_json([{paths}], records = true, maximum_depth = 1, sample_size = -1, hive_partitioning = false, union_by_name = true)

-- name: csv
-- Nothing is left to guess. An empty cell is '', and only a cell that a short row lacks is NULL.
FROM read_csv(
    {path}, columns = {{{columns}}}, delim = {delimiter}, quote = {quote}, escape = {quote}, new_line = '\n',
    header = false, auto_detect = false, comment = '', hive_partitioning = false, compression = 'none',
    nullstr = chr(1), null_padding = true, parallel = {parallel}, max_line_size = 30000000
)

-- name: table_rows
-- Blank rows, and headers repeated by files joined end to end, are not data.
SELECT {cells}
FROM ({csv})
WHERE CASE
    WHEN (c0 < '!' OR c0 >= '~') AND {blank} IS NULL THEN false
    WHEN {is_header} THEN false
    WHEN trim(concat({beyond})) <> ''
        THEN error(json_object('cell_fault', 'long_row', 'row', concat_ws({delimiter}, {all})))
    WHEN {too_short} THEN error(json_object('cell_fault', 'short_row', 'row', concat_ws({delimiter}, {all})))
    ELSE true
END

-- name: unrounded
-- A spreadsheet keeps 15 digits of a number, so longer keys or codes that differed may now be equal.
CASE
    WHEN regexp_matches({cell}, '(^|,)\d(\.\d+)?E\+\d\d(,|$)')
        THEN error(json_object('cell_fault', 'rounded_by_workbook', 'cell', {cell}))
    ELSE {cell}
END AS {cell}

-- name: basket_lines
-- Blank cells are padding, and no items.
SELECT list_filter(CASE
    WHEN {is_comment} THEN error(json_object('cell_fault', 'late_comment', 'line', c0))
    WHEN contains(c0, '"') THEN list_transform(
        regexp_extract_all({line} || {delimiter}, {cell}, 1),
        lambda cell: CASE
            WHEN regexp_full_match(cell, ' *"([^"]|"")*" *') THEN replace(trim(cell)[2:-2], '""', '"')
            WHEN regexp_full_match(cell, ' *"([^"]|"")*')
                THEN error(json_object('cell_fault', 'open_quote', 'line', c0))
            ELSE cell
        END
    )
    ELSE string_split({line}, {delimiter})
END, lambda cell: (cell >= '!' OR trim(cell) <> '') {padding})
FROM ({csv})
WHERE NOT regexp_full_match(replace(c0, {delimiter}, ''), '[\s\pZ"]*')

-- name: spmf_lines
SELECT CASE
    WHEN regexp_full_match(c0, '[\d\s]+') THEN regexp_extract_all(c0, '\d+')
    ELSE error(json_object('cell_fault', 'not_spmf', 'line', c0))
END
FROM ({csv})
WHERE NOT regexp_matches(c0, '^\s*([@#%]|$)')

-- name: spmf_names
SELECT regexp_extract(c0, '=\s*(\d+)\s*=', 1) AS item, min(nullif(trim(regexp_extract(c0, '=\s*\d+\s*=(.*)', 1)), '')) AS label
FROM ({csv})
WHERE regexp_matches(c0, '^\s*@ITEM\s*=')
GROUP BY item
