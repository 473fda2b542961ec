-- A cell's value as the text of an item.

-- name: trimmed
-- Most values start and end with a visible ASCII character, and need no pattern.
CASE
    WHEN ascii({value}) BETWEEN 33 AND 126 AND ascii(({value})[-1]) BETWEEN 33 AND 126 THEN {value}
    ELSE nullif(regexp_replace({value}, '^[\s\pZ\x{{200B}}\x{{FEFF}}]+|[\s\pZ\x{{200B}}\x{{FEFF}}]+$', '', 'g'), '')
END

-- name: number
CASE
    WHEN isnan({value}) THEN NULL
    WHEN {value} = trunc({value}) AND abs({value}) < 1e30 THEN CAST(CAST({value} AS HUGEINT) AS VARCHAR)
    ELSE CAST({value} AS VARCHAR)
END

-- name: json
CASE json_type({value})
    WHEN 'DOUBLE' THEN {number}
    WHEN 'ARRAY' THEN error(json_object('cell_fault', 'list_for_value', 'cell', ({value})::VARCHAR))
    WHEN 'OBJECT' THEN error(json_object('cell_fault', 'object_for_value', 'cell', ({value})::VARCHAR))
    ELSE {value} ->> '$'
END

-- name: uncollated
{value} COLLATE "binary"

-- name: uncollated_list
-- A list takes no COLLATE, but text that has been bytes has lost its collation.
list_transform({value}, lambda text: decode(encode(text)))
